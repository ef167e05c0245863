package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// refusal is a fault that a schema, a CRD or Kubernetes finds, with the user's value behind it.
type refusal struct {
	values.Violation
	site    site
	judge   string         // who refuses it
	field   *probe.Field   // where it lands; nil if a schema judges the value itself
	syntax  *schema.Syntax // the application's own, for a quantity
	related []Related
}

// asWritten reports whether the refused value is the user's, and not something that a template made of it.
func (r refusal) asWritten() bool { return probe.SameText(r.site.Value, r.Got) }

// demand finishes a sentence that starts with the judge.
func (r refusal) demand() string {
	switch r.Kind {
	case values.WrongType:
		return "wants " + typeList(r.Want)
	case values.NotAChoice:
		return "takes only " + choiceList(r.Choices)
	case values.BadQuantity:
		switch {
		case r.syntax != nil:
			return "takes only a number, or one with the suffix " + list(slices.DeleteFunc(r.syntax.Ordered(), func(s string) bool { return s == "" }), "or")
		case r.Bytes:
			return "wants a size such as 512Mi or 2G"
		}
		return "wants a quantity such as 500m or 2"
	case values.UnknownField:
		return "has no such field"
	case values.Missing:
		return "requires it"
	}
	return "says that it " + r.Detail
}

func choiceList(choices []any) string {
	var words []string
	for _, choice := range choices {
		if word := yamldoc.Scalar(choice); choice != nil && !values.TypeOf(choice).Collection() && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return list(words, "or")
}

// reason says who refuses the value, where, and what they want.
func (r refusal) reason() string {
	if r.field == nil {
		if r.Kind == values.WrongType {
			return fmt.Sprintf("%s %s for %s", r.judge, r.demand(), dotted(r.Path))
		}
		return r.judge + " " + r.demand()
	}
	arrival := ""
	if r.Kind == values.WrongType && values.TypeOf(r.Got) != values.TypeOf(r.site.Value) {
		arrival = " as " + typeOf(r.Got)
	}
	return fmt.Sprintf("it lands in %s%s, where %s %s", fieldName(*r.field), arrival, r.judge, r.demand())
}

// reportRefusal words a refusal. The first proposal, if there is one, is known to clear it.
func (e *exam) reportRefusal(r refusal, proposals []Proposal) {
	s, proposals := r.site, offered(proposals)
	r.Detail = e.Scrub(r.Detail)
	f := Finding{Severity: Error, Related: r.related, Proposals: proposals, Sensitive: r.field != nil && r.field.Secret()}
	if r.Harmless && (r.Kind != values.UnknownField || e.Target.Helm < 4) {
		f.Severity = Warning // Helm 4 applies on the server, which refuses unknown fields
	}
	shown, at := e.show(s), e.valueRange(s)
	if f.Sensitive {
		shown, f.Proposals = name(s.path), discreet(proposals)
	}
	var best Proposal
	if len(proposals) > 0 {
		best = f.Proposals[0]
	}
	switch def, _ := e.Default(s.path); {
	case best.lead != "":
		f.Rule, f.Message = best.rule, best.sentence(shown, r.reason())
		if best.rule == WrongShape && r.field != nil && !r.asWritten() {
			f.Message = best.sentence(shown, r.spill())
		}
	case r.field != nil && !r.asWritten() && values.TypeOf(s.Value).Collection() && def != "" && otherShape(def, s.Value):
		f.Rule, f.Message = WrongShape, fmt.Sprintf("%s must be %s, as the chart's default is: %s", shown, typeOf(def), r.spill())
	default:
		f.Rule, f.Message = r.wording(shown)
		f.Message += best.advice()
	}
	if f.Rule == UnknownField || f.Rule == Conflict && len(s.Children) > 0 || len(best.Changes) > 0 && best.Changes[0].Op == values.Move {
		at = s.keyRange()
	}
	e.report(s, at, f)
}

// spill tells what a value of the wrong shape does to the object.
func (r refusal) spill() string {
	if r.Kind == values.UnknownField {
		return fmt.Sprintf("as written it gives %s, which does not exist", fieldName(*r.field))
	}
	return fmt.Sprintf("as written it gives %s a value that %s refuses", fieldName(*r.field), r.judge)
}

func (r refusal) wording(shown string) (rule, message string) {
	key := name(r.site.path)
	switch r.Kind {
	case values.WrongType:
		return typeRule(r.Want, r.site.Value), fmt.Sprintf("%s is %s, but %s", shown, typeOf(r.site.Value), r.reason())
	case values.BadQuantity:
		if r.syntax != nil {
			return invalidQuantity, fmt.Sprintf("%s will be refused: %s", shown, r.reason())
		}
		return invalidQuantity, fmt.Sprintf("%s is not a quantity: %s", shown, r.reason())
	case values.OddQuantity:
		return oddQuantity, fmt.Sprintf("%s %s: it lands in %s", shown, r.Detail, fieldName(*r.field))
	case values.NotAChoice:
		return invalidChoice, fmt.Sprintf("%s is not allowed: %s", shown, r.reason())
	case values.UnknownField:
		if r.field == nil {
			return UnknownField, fmt.Sprintf("%s is not a key that %s allows here", key, r.judge)
		}
		fate := "drops"
		if !r.Harmless {
			fate = "refuses"
		}
		parent := probe.Field{Object: r.field.Object, Path: r.field.Path.Parent()}
		return UnknownField, fmt.Sprintf("%s is not a field of %s, so the API server %s it", r.field.Path.Key(), fieldName(parent), fate)
	case values.Missing:
		return MissingValue, fmt.Sprintf("%s leaves %s empty, but %s requires it", key, fieldName(*r.field), r.judge)
	}
	rule = invalidValue
	if r.Kind == values.Conflict {
		rule = Conflict
	}
	if r.field == nil {
		return rule, fmt.Sprintf("%s %s, says %s", shown, r.Detail, r.judge)
	}
	if !r.asWritten() {
		return rule, fmt.Sprintf("%s makes %s refuse %s: it %s", key, r.judge, fieldName(*r.field), r.Detail)
	}
	if values.TypeOf(r.Got).Collection() {
		return rule, fmt.Sprintf("%s is refused in %s: it %s", shown, fieldName(probe.Field{Object: r.field.Object, Path: r.Path.Parent()}), r.Detail)
	}
	return rule, fmt.Sprintf("%s %s: it lands in %s", shown, r.Detail, fieldName(*r.field))
}

func typeRule(want []values.Type, got any) string {
	switch {
	case values.TypeOf(got).Collection():
		return WrongShape
	case slices.Contains(want, values.Number):
		return needsNumber
	case slices.Contains(want, values.Integer):
		return needsInteger
	case slices.Contains(want, values.String):
		return needsString
	case slices.Contains(want, values.Boolean):
		return needsBoolean
	}
	return WrongShape
}

// discreet takes values out of titles.
func discreet(proposals []Proposal) []Proposal {
	proposals = slices.Clone(proposals)
	for i, p := range proposals {
		if len(p.Changes) > 0 && p.Changes[0].Op == values.Set && p.Changes[0].Value != nil {
			proposals[i].Title = "Write it as " + typeOf(p.Changes[0].Value)
		}
	}
	return proposals
}

func (e *exam) objectRefusal(p probe.Problem, s site) refusal {
	r := refusal{Violation: p.Fault, site: s, judge: "Kubernetes", field: &probe.Field{Object: p.Object, Path: p.Fault.Path}}
	r.related = e.readBy(s.path, p.File)
	if p.CRD != nil {
		r.judge = "its CRD"
		r.related = append(r.related, Related{source.Span{File: p.CRD.Source}, "the CRD of " + p.CRD.Kind})
	}
	return r
}
