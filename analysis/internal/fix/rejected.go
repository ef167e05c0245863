package fix

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// ForProblem suggests what might clear a problem that v causes, the likeliest first.
func ForProblem(p trace.Problem, v instance.Value) []finding.Suggestion {
	if p.IsViolation() {
		return forViolation(p, v)
	}
	return forTemplate(p, v)
}

func forViolation(p trace.Problem, v instance.Value) []finding.Suggestion {
	// What is rejected may be something that a template made of the value.
	if !p.Rejects(v.Value) {
		if p.InObject() && v.HasOtherShape() {
			return toTypes(v, []values.Type{values.TypeOf(v.Default())}, values.Violation{})
		}
		if off := switchOff(v); off != nil {
			return off
		}
	}
	if p.Violation.Kind == values.UnknownField {
		return forUnknownField(p, v)
	}
	suggestions := ToNull(v)
	if v.Value == nil {
		suggestions = append(suggestions, Remove(v))
	}
	return append(suggestions, forKind(p, v)...)
}

func forKind(p trace.Problem, v instance.Value) []finding.Suggestion {
	switch p.Violation.Kind {
	case values.WrongType:
		return forWrongType(p, v)
	case values.BadQuantity, values.OddQuantity:
		return toQuantity(p, v)
	case values.NotAChoice:
		return toChoice(v, p.Violation.Choices)
	case values.Conflict:
		return deleteDefault(p, v)
	case values.Missing, values.Unserved, values.Gated, values.RepeatedItem, values.RepeatedKey:
		return nil
	}
	var octal []finding.Suggestion
	if p.InObject() {
		octal = ToOctal(v, p.Field())
	}
	return slices.Concat(octal, unquoteKey(v), toNumber(v, values.Integer, p.Violation.Path), addSuffix(v), addUnit(v), toName(v))
}

func forWrongType(p trace.Problem, v instance.Value) []finding.Suggestion {
	violation := p.Violation
	if p.InObject() && len(violation.ItemFields) == 0 {
		field, _ := p.Field().Describe()
		violation.ItemFields = field.Fields
	}
	suggestions := toTypes(v, violation.Want, violation)
	if !slices.Contains(violation.Want, values.String) {
		return suggestions
	}
	if p.InObject() {
		suggestions = append(suggestions, QuoteInside(v)...)
	}
	return append(suggestions, addUnit(v)...)
}

// forTemplate suggests what might get a value through a template. A template
// states no type, so this goes by the error, the chart's default and the value's looks.
func forTemplate(p trace.Problem, v instance.Value) []finding.Suggestion {
	message := ""
	if p.Failure != nil {
		if failsInTpl := p.Failure.Template != ""; failsInTpl {
			return Escape(v)
		}
		message = p.Failure.Message
	}
	if off := switchOff(v); off != nil && !strings.Contains(message, "bool") {
		return off
	}
	if p.FailsWith(render.Refused) {
		return forRefusal(v, message)
	}
	suggestions := ToNull(v)
	if v.Value == nil && v.Default() != nil {
		keep := Remove(v)
		keep.Kind = finding.KeepDefault
		suggestions = append(suggestions, keep)
	}
	if failsOnKind := strings.Contains(message, "int") || strings.Contains(message, "comparison"); failsOnKind && p.FailsWith(render.Crashed) {
		suggestions = append(suggestions, OtherNumberKind(v)...)
	}
	if p.InvalidYAML != nil && v.Type() == values.String && !values.TypeOf(v.Default()).Collection() {
		suggestions = append(suggestions, QuoteInside(v)...)
	}
	return append(suggestions, toTypes(v, plausibleTypes(p, v), values.Violation{})...)
}

// defaultType returns the type of the default that the value overrides, if there is one.
func defaultType(v instance.Value) []values.Type {
	if v.Default() == nil || v.IsChartDefault() {
		return nil
	}
	return []values.Type{values.TypeOf(v.Default())}
}

func plausibleTypes(p trace.Problem, v instance.Value) []values.Type {
	types := defaultType(v)
	shapeIsOpen := types == nil || v.Default() == ""
	if p.FailsWith(render.Crashed) {
		types = append(types, values.String, values.Number, values.Boolean)
	}
	if shapeIsOpen {
		types = append(types, values.Array, values.Object)
	}
	if v.Type().Collection() {
		types = append(types, v.Type(), values.String) // its items may be what is wrong
	}
	return types
}

var word = lazyregexp.New(`[\w-]+`)

// forRefusal answers a chart's own "fail". The chart has its reasons, so only what is plainly the same value is tried.
func forRefusal(v instance.Value, message string) []finding.Suggestion {
	suggestions := slices.DeleteFunc(toTypes(v, defaultType(v), values.Violation{}), func(s finding.Suggestion) bool { return !s.SameValue })
	// "mode must be standalone or cluster" names the right spelling of Cluster.
	for _, w := range word.FindAllString(message, -1) {
		if isRecased(v, w) {
			suggestions = append(suggestions, Set(v, w))
		}
	}
	return suggestions
}

// toTypes suggests the user's value as each of the given types in turn.
func toTypes(v instance.Value, types []values.Type, violation values.Violation) (suggestions []finding.Suggestion) {
	numeric := values.Integer
	if slices.Contains(types, values.Number) {
		numeric = values.Number
	}
	var tried []values.Type
	for _, t := range types {
		if t.Numeric() {
			t = numeric
		}
		if slices.Contains(tried, t) {
			continue
		}
		tried = append(tried, t)
		switch {
		case t.Collection(), v.Type().Collection():
			suggestions = append(suggestions, reshape(v, t, violation)...)
		case t == values.String:
			suggestions = slices.Concat(suggestions, Quote(v), addSuffix(v))
		case t == values.Boolean:
			suggestions = append(suggestions, toBoolean(v)...)
		case t.Numeric():
			suggestions = append(suggestions, toNumber(v, t, violation.Path)...)
		}
	}
	return suggestions
}
