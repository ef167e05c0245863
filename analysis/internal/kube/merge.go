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

// withValidationErrors adds the errors of validation to the violations of decoding,
// so that each mistake gives one violation.
func withValidationErrors(decoding []values.Violation, obj values.Map, s *shape, errs field.ErrorList) []values.Violation {
	l := locator{obj: obj, root: s, seen: map[string]int{}}
	var found, secondary []values.Violation
	for _, err := range errs[:min(len(errs), maxErrors)] {
		if err.Type == field.ErrorTypeInternal {
			continue
		}
		if v, isSecondary := l.classify(err); isSecondary {
			secondary = append(secondary, v)
		} else {
			found = append(found, v)
		}
	}
	// Secondary violations count only if nothing else explains why the object is rejected.
	if len(found) == 0 && !rejects(decoding) {
		found = secondary
	}
	// A value that could not be decoded needs no second violation.
	found = slices.DeleteFunc(found, func(v values.Violation) bool {
		return slices.ContainsFunc(decoding, func(d values.Violation) bool { return !d.Harmless && d.Path.Overlaps(v.Path) })
	})
	found = mostSpecific(found)
	// What is rejected is no longer harmless.
	decoding = slices.DeleteFunc(decoding, func(d values.Violation) bool {
		return slices.ContainsFunc(found, func(v values.Violation) bool { return v.Path.Equal(d.Path) })
	})
	return append(decoding, found...)
}

var bySpecificity = []values.ViolationKind{
	values.WrongType, values.UnknownField, values.NotAChoice, values.Missing, values.Invalid, values.Conflict,
}

// mostSpecific keeps one violation for each value, and none for the parents of a value that has one.
func mostSpecific(all []values.Violation) []values.Violation {
	slices.SortFunc(all, func(a, b values.Violation) int {
		return cmp.Or(
			len(b.Path)-len(a.Path),
			slices.Index(bySpecificity, a.Kind)-slices.Index(bySpecificity, b.Kind),
			strings.Compare(a.Detail, b.Detail), // errors come in the order of Go maps
		)
	})
	var kept []values.Violation
	for _, v := range all {
		i := slices.IndexFunc(kept, func(k values.Violation) bool { return k.Path.HasPrefix(v.Path) })
		if i < 0 {
			if !slices.ContainsFunc(all, func(cause values.Violation) bool { return followsFrom(v, cause) }) {
				kept = append(kept, v)
			}
			continue
		}
		bothInvalid := v.Kind == values.Invalid && kept[i].Kind == values.Invalid
		if bothInvalid && kept[i].Path.Equal(v.Path) {
			kept[i].Detail = joinDetails(kept[i].Detail, v.Detail)
		}
	}
	return kept
}

// followsFrom reports whether v is a conflict with a nearby field that is itself
// rejected. Here the error of externalTrafficPolicy names type, which is the mistake:
//
//	type: Loadbalancer
//	externalTrafficPolicy: Local
func followsFrom(v, cause values.Violation) bool {
	if v.Kind != values.Conflict || cause.Kind == values.Conflict {
		return false
	}
	if nearby := values.SharedPrefix(v.Path, cause.Path) >= len(cause.Path)-2; !nearby {
		return false
	}
	words := strings.FieldsFunc(v.Detail, func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.Contains(words, cause.Path.Key())
}
