package manifest

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// judge is all that a verdict on an object depends on.
type judge struct {
	server kube.Server
	crd    *kube.CRD
}

// maxVerdicts bounds what a document remembers, as each edit of a CRD gives another judge.
const maxVerdicts = 4

func (d *document) validate(v *kube.Validator) kube.Verdict {
	if render.IsNeverApplied(d.object) {
		return kube.Verdict{}
	}
	key := judge{v.Server, v.CRDFor(d.object)}
	d.mu.Lock()
	defer d.mu.Unlock()
	verdict, known := d.verdicts[key]
	if !known {
		if d.verdicts == nil || len(d.verdicts) == maxVerdicts {
			d.verdicts = map[judge]kube.Verdict{}
		}
		verdict = validateKnown(v, d.object)
		d.verdicts[key] = verdict
	}
	return verdict
}

// validateKnown judges all of an object but its stand-ins. One of the wrong type would
// keep Kubernetes from looking any further, and so hide the mistakes beside it.
func validateKnown(v *kube.Validator, object values.Map) kube.Verdict {
	ctx := context.Background() // the verdict is shared, so no caller may cancel it
	verdict, _ := v.Validate(ctx, object)
	blanks := blanksFor(verdict)
	if blanks != nil {
		verdict, _ = v.Validate(ctx, values.Apply(object, blanks...))
	}
	verdict.Violations = slices.DeleteFunc(verdict.Violations, func(violation values.Violation) bool {
		return RestsOnStandIn(violation) || slices.ContainsFunc(blanks, func(blank values.Change) bool { return mayBeDueTo(violation, blank.Path) })
	})
	return verdict
}

// blanksFor returns the changes that blank the stand-ins which Kubernetes cannot decode.
func blanksFor(verdict kube.Verdict) (blanks []values.Change) {
	for _, violation := range verdict.Violations {
		isUndecodable := violation.Kind == values.WrongType || violation.Kind == values.BadQuantity
		if isUndecodable && RestsOnStandIn(violation) {
			blanks = append(blanks, values.SetTo(violation.Path, nil))
		}
	}
	return blanks
}

// mayBeDueTo reports whether a violation may come from a field having been blanked.
func mayBeDueTo(violation values.Violation, blank values.Path) bool {
	switch violation.Kind {
	case values.UnknownField, values.WrongType, values.BadQuantity, values.NotAChoice:
		return violation.Path.HasPrefix(blank)
	case values.Missing, values.Conflict:
		return violation.Path.Overlaps(blank.Parent().Parent()) // requests.cpu is compared with limits.cpu
	}
	return violation.Path.Overlaps(blank) || violation.Path.Parent().Equal(blank.Parent())
}

// RestsOnStandIn reports whether a violation is about the stand-in for an unknown or random value.
// The key above such a value, and the shape of a map or list that holds one, are known all the same.
func RestsOnStandIn(v values.Violation) bool {
	switch {
	case v.Kind == values.UnknownField:
		return render.HoldsStandIn(v.Path.Key())
	case v.Kind == values.WrongType && values.TypeOf(v.Got).Collection():
		return false
	}
	return render.HoldsStandIn(v.Got)
}
