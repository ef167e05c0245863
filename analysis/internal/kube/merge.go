package kube

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxErrors bounds the work of comparing the errors of one object with each other.
const maxErrors = 1000

// withValidationErrors adds validation errors to the violations of decoding, so that each mistake gives one violation.
func withValidationErrors(decoding []values.Violation, obj values.Map, s *shape, errs field.ErrorList) []values.Violation {
	l := locator{obj: obj, root: s, seen: map[string]int{}}
	var refusals []refusal
	for _, err := range errs[:min(len(errs), maxErrors)] {
		if err.Type != field.ErrorTypeInternal {
			refusals = append(refusals, l.classify(err))
		}
	}
	if rejects(decoding) || slices.ContainsFunc(refusals, func(r refusal) bool { return !r.echo }) {
		refusals = slices.DeleteFunc(refusals, func(r refusal) bool { return r.echo })
	}
	refusals = slices.DeleteFunc(refusals, func(r refusal) bool {
		return slices.ContainsFunc(decoding, func(f values.Violation) bool { return !f.Harmless && f.Path.Overlaps(r.Path) })
	})
	merged := merge(refusals)
	decoding = slices.DeleteFunc(decoding, func(f values.Violation) bool {
		return slices.ContainsFunc(merged, func(m values.Violation) bool { return m.Path.Equal(f.Path) })
	})
	return append(decoding, merged...)
}

var bySpecificity = []values.ViolationKind{
	values.WrongType, values.UnknownField, values.NotAChoice, values.Missing, values.Invalid, values.Conflict,
}

// merge keeps the most specific violation of each value, and none for the parents of a faulty value.
func merge(refusals []refusal) []values.Violation {
	slices.SortFunc(refusals, func(a, b refusal) int {
		return cmp.Or(
			len(b.Path)-len(a.Path),
			slices.Index(bySpecificity, a.Kind)-slices.Index(bySpecificity, b.Kind),
			strings.Compare(a.Detail, b.Detail), // errors come in the order of Go maps
		)
	})
	var violations []values.Violation
	for _, r := range refusals {
		i := slices.IndexFunc(violations, func(f values.Violation) bool { return f.Path.HasPrefix(r.Path) })
		switch {
		case i < 0 && !slices.ContainsFunc(refusals, r.followsFrom):
			violations = append(violations, r.Violation)
		case i >= 0 && r.Kind == values.Invalid && violations[i].Kind == r.Kind && violations[i].Path.Equal(r.Path):
			violations[i].Detail = joinDetails(violations[i].Detail, r.Detail)
		}
	}
	return violations
}

// followsFrom reports whether r is a conflict with a nearby field that is itself refused.
func (r refusal) followsFrom(cause refusal) bool {
	if r.Kind != values.Conflict || cause.Kind == values.Conflict || values.SharedPrefix(r.Path, cause.Path) < len(cause.Path)-2 {
		return false
	}
	words := strings.FieldsFunc(r.Detail, func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.Contains(words, cause.Path.Key())
}
