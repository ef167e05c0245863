package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// closestBranch explains a failed anyOf or oneOf by the alternative that the user most likely meant.
func (s *Schema) closestBranch(at values.Path, branches []*jsonschema.ValidationError, document values.Map) []Violation {
	var (
		mismatches []Violation   // of alternatives that want another type or constant here
		candidates [][]Violation // of the others
	)
	isMismatch := func(v Violation) bool {
		return v.Path.Equal(at) && (v.Kind == values.WrongType || v.Kind == values.NotAChoice)
	}
	for _, branch := range branches {
		found := s.violations(branch, document)
		if i := slices.IndexFunc(found, isMismatch); i >= 0 {
			mismatches = append(mismatches, found[i])
		} else if len(found) > 0 {
			candidates = append(candidates, found)
		}
	}
	if len(candidates) == 0 {
		return combine(mismatches)
	}
	slices.SortStableFunc(candidates, func(a, b []Violation) int { return cmp.Compare(distance(a), distance(b)) })
	best := candidates[0]
	if len(best) != 1 {
		return best
	}
	// Alternatives that each fail on one point are equally close: say what any of them would take.
	//
	//	anyOf: [{required: [password]}, {required: [existingSecret]}]
	same, names := []Violation{best[0]}, []string{best[0].Path.Key()}
	for _, other := range candidates[1:] {
		switch {
		case len(other) != 1 || other[0].Kind != best[0].Kind:
		case other[0].Path.Equal(best[0].Path):
			same = append(same, other[0])
		case other[0].Kind == values.Missing:
			names = append(names, other[0].Path.Key())
		}
	}
	if len(names) > 1 {
		same[0].Detail = "one of " + strings.Join(names, ", ")
	}
	return combine(same)
}

// distance is larger the less an alternative fits.
func distance(found []Violation) (d int) {
	for _, v := range found {
		switch {
		case v.Kind == values.NotAChoice && len(v.Choices) == 1:
			d += 12 // a wrong constant, such as "type: s3", marks another variant altogether
		case v.Kind == values.UnknownField || v.Kind == values.Missing:
			d += 3
		default:
			d += 2
		}
	}
	return d
}

// combine joins violations at one path into one that lists all that would do.
func combine(same []Violation) []Violation {
	if len(same) == 0 {
		return nil
	}
	joined := same[max(slices.IndexFunc(same, func(v Violation) bool { return v.Kind == values.NotAChoice }), 0)]
	joined.Want, joined.Choices = nil, nil
	for _, v := range same {
		for _, t := range v.Want {
			if !slices.Contains(joined.Want, t) {
				joined.Want = append(joined.Want, t)
			}
		}
		joined.Choices = append(joined.Choices, v.Choices...)
	}
	return []Violation{joined}
}
