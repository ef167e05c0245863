package check

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Rejection is what a schema, a template, a CRD or Kubernetes objects to, with the value that causes it.
//
// The best evidence of what the mistake is, is a fix that clears it. Next comes a
// shape unlike the default's, and last the error itself. So exactly one of FixedBy,
// HasOtherShape, Violates, Fails and Breaks holds, and the rules need no order.
type Rejection struct {
	trace.Cause
	// Value is the blamed one. The Unblamed hook gets none.
	Value Value

	in *instance.Instance
}

func newRejection(in *instance.Instance, cause trace.Cause) Rejection {
	if len(cause.Suggestions) > 0 && cause.Suggestions[0].SameValue {
		cause.Suggestions = cause.Suggestions[:1:1] // an exact fix needs no alternative
	}
	return Rejection{cause, in.Nearest(cause.Path), in}
}

func (r Rejection) isBlamed() bool { return r.Value.Node != nil }

// isChartsOwnSlip reports a field that the API server drops from something which the user at most switched on.
func (r Rejection) isChartsOwnSlip() bool { return r.Violation.Harmless && !r.Direct }

// isLeftToReleases reports that a chart's bare defaults lack a value, while the workspace has
// releases of that chart. Each of them is checked with its own values, so there is nothing to say here.
func (r Rejection) isLeftToReleases(nesting nesting) bool {
	if r.in.HasOverrides() || r.isIndependentOfValues() {
		return false
	}
	lacksValue := !r.isBlamed() || r.Value.Value == nil || r.Value.Value == "" || r.IsLeftToUsers()
	return lacksValue && (nesting.chartIsDeployedAsChild || r.in.IsGivenValuesElsewhere())
}

// Fix returns the suggestion that is known to clear the rejection, or the zero one.
func (r Rejection) Fix() finding.Suggestion {
	if len(r.Suggestions) == 0 {
		return finding.Suggestion{}
	}
	return r.Suggestions[0]
}

// FixedBy reports whether a suggestion of that kind clears the rejection.
func (r Rejection) FixedBy(kind finding.Kind) bool { return r.Fix().Kind == kind }

// HasOtherShape reports whether the value is best explained as a map or list where the default is none, or the reverse.
func (r Rejection) HasOtherShape() bool {
	v := r.Value
	switch {
	case !r.FixedBy(finding.Other), !v.HasOtherShape():
		return false
	case r.IsViolation():
		// A default of "" often stands for "anything".
		return r.IsAboutOutput() && v.Type().Collection() && v.Default() != ""
	}
	return v.Value != nil && !r.statesItsReason()
}

func (r Rejection) statesItsReason() bool {
	return r.PassedLimit() || r.FailsWith(render.NotAMap, render.Refused)
}

func (r Rejection) hasOnlyItsError() bool { return r.FixedBy(finding.Other) && !r.HasOtherShape() }

// Violates reports whether a validator objects in that way, and nothing better is known.
func (r Rejection) Violates(kind values.ViolationKind) bool {
	return r.IsViolation() && r.Violation.Kind == kind && r.hasOnlyItsError()
}

// Fails reports whether the render stops in one of those ways, and nothing better is known.
func (r Rejection) Fails(kinds ...render.FailureKind) bool {
	return r.FailsWith(kinds...) && r.hasOnlyItsError()
}

// Breaks reports whether a template crashes or writes invalid YAML, and nothing better is known.
func (r Rejection) Breaks() bool {
	return !r.IsViolation() && !r.statesItsReason() && r.hasOnlyItsError()
}

// Needs reports whether a scalar has the wrong type, and t is the first choice among the right ones.
func (r Rejection) Needs(t values.Type) bool {
	return r.Violates(values.WrongType) && r.neededScalar() == t
}

// NeedsOtherShape reports whether a value has the wrong type, and it or the right type is a map or list.
func (r Rejection) NeedsOtherShape() bool {
	return r.Violates(values.WrongType) && r.neededScalar() == ""
}

func (r Rejection) neededScalar() values.Type {
	for _, t := range []values.Type{values.Number, values.Integer, values.String, values.Boolean} {
		if !r.Value.Type().Collection() && slices.Contains(r.Violation.Want, t) {
			return t
		}
	}
	return ""
}

// IsAboutOutput reports whether what is rejected is something that a template made of the value, and not the value itself.
func (r Rejection) IsAboutOutput() bool { return r.InObject() && !r.Rejects(r.Value.Value) }

// LacksValue reports whether a violation is that a value is missing or empty.
func (r Rejection) LacksValue() bool {
	return r.Violation.Kind == values.Missing || !values.Truthy(r.Violation.Got)
}

// IsLeftToUsers reports whether the render fails on a default that the chart's users are meant to replace:
//
//	# values.yaml of the chart
//	host: ""
func (r Rejection) IsLeftToUsers() bool {
	switch {
	case r.in.HasOverrides():
		return false
	case r.Fails(render.Refused):
		return true
	}
	failsOnNothing := r.Failure != nil && r.Failure.OnNothing()
	return r.Breaks() && (failsOnNothing || !values.Truthy(r.Value.Value))
}
