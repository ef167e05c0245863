package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Violation is a fault with the part of the schema that states the rule.
type Violation struct {
	values.Violation
	Address string  // for [Schema.Locate]
	Syntax  *Syntax // for a BadQuantity
}

// Validate returns the violations in document, in the order of their paths.
func (s *Schema) Validate(document values.Map) []Violation {
	var failure *jsonschema.ValidationError
	if !errors.As(s.root.Validate(document), &failure) {
		return nil
	}
	found := s.reduce(failure, document)
	slices.SortStableFunc(found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.CompactFunc(found, func(a, b Violation) bool { return a.Path.Equal(b.Path) })
}

func (s *Schema) reduce(e *jsonschema.ValidationError, document values.Map) []Violation {
	at := pathIn(document, e.InstanceLocation)
	violation := func(kind values.ViolationKind, path values.Path, detail string) Violation {
		got, _ := values.Get(document, path)
		return Violation{Violation: values.Violation{Kind: kind, Path: path, Got: got, Detail: detail}, Address: e.SchemaURL}
	}
	each := func(kind values.ViolationKind, keys []string) (found []Violation) {
		for _, key := range keys {
			v := violation(kind, at.Child(key), "")
			v.Fields = s.Describe(at).Keys
			found = append(found, v)
		}
		return found
	}
	v := violation(values.Invalid, at, "")
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var found []Violation
		for _, cause := range e.Causes {
			found = append(found, s.reduce(cause, document)...)
		}
		return found
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return s.closestBranch(at, e.Causes, document)
		}
		v.Kind, v.Detail = values.Conflict, "must match only one of its alternatives"
	case *kind.Required:
		return each(values.Missing, k.Missing)
	case *kind.Dependency:
		return each(values.Missing, k.Missing)
	case *kind.DependentRequired:
		return each(values.Missing, k.Missing)
	case *kind.AdditionalProperties:
		return each(values.UnknownField, k.Properties)
	case *kind.PropertyNames:
		return each(values.UnknownField, []string{k.Property})
	case *kind.FalseSchema:
		v.Kind, v.Fields = values.UnknownField, s.Describe(at.Parent()).Keys
	case *kind.Type:
		item := s.Describe(at.Child(0))
		v.Kind, v.Want, v.ItemFields = values.WrongType, typesOf(k.Want), item.Keys
		if len(item.Types) == 1 {
			v.Item = item.Types[0]
		}
	case *kind.Enum:
		v.Kind, v.Choices = values.NotAChoice, plainList(k.Want)
	case *kind.Const:
		v.Kind, v.Choices = values.NotAChoice, plainList([]any{k.Want})
	case syntaxError:
		v.Kind, v.Quantity, v.Bytes, v.Syntax = values.BadQuantity, true, k.Bytes, k.Syntax
	default:
		if v.Detail = constraint(k); values.TypeOf(v.Got).Collection() {
			v.Kind = values.Conflict
		}
	}
	return []Violation{v}
}

// closestBranch explains a failed anyOf or oneOf by the alternative that the user most likely meant.
func (s *Schema) closestBranch(at values.Path, branches []*jsonschema.ValidationError, document values.Map) []Violation {
	var (
		outright   []Violation   // of alternatives that want another type or constant here
		candidates [][]Violation // of the others
	)
	for _, branch := range branches {
		found := s.reduce(branch, document)
		if i := slices.IndexFunc(found, func(v Violation) bool {
			return v.Path.Equal(at) && (v.Kind == values.WrongType || v.Kind == values.NotAChoice)
		}); i >= 0 {
			outright = append(outright, found[i])
		} else if len(found) > 0 {
			candidates = append(candidates, found)
		}
	}
	if len(candidates) == 0 {
		return combine(outright)
	}
	slices.SortStableFunc(candidates, func(a, b []Violation) int { return cmp.Compare(distance(a), distance(b)) })
	best := candidates[0]
	if len(best) != 1 {
		return best
	}
	// Alternatives that each fail on one point are equally close: say what any of them would take.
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

// distance is larger the less an alternative fits. A wrong constant marks another variant altogether.
func distance(found []Violation) (d int) {
	for _, v := range found {
		if d += 2; v.Kind == values.NotAChoice && len(v.Choices) == 1 {
			d += 10
		} else if v.Kind == values.UnknownField || v.Kind == values.Missing {
			d++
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

func constraint(k jsonschema.ErrorKind) string {
	number := func(r *big.Rat) string {
		f, _ := r.Float64()
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	switch k := k.(type) {
	case *kind.Minimum:
		return "must be at least " + number(k.Want)
	case *kind.Maximum:
		return "must be at most " + number(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + number(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + number(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + number(k.Want)
	case *kind.MinLength:
		if k.Want == 1 {
			return "must not be empty"
		}
		return fmt.Sprintf("must have at least %d characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have at most %d characters", k.Want)
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must be a valid " + k.Want
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d of its items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have no more than %d of its items", k.Want)
	case *kind.MinProperties:
		return fmt.Sprintf("must have at least %d of its keys", k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("must have no more than %d of its keys", k.Want)
	case *kind.UniqueItems:
		return fmt.Sprintf("must not repeat an item, as items %d and %d do", k.Duplicates[0]+1, k.Duplicates[1]+1)
	case *kind.Not:
		return "must not be set this way"
	}
	return fmt.Sprintf("must satisfy the keyword %q", strings.Join(k.KeywordPath(), "/"))
}

// pathIn tells list indexes from map keys, which the library reports alike.
func pathIn(document any, steps []string) (path values.Path) {
	for _, key := range steps {
		var step any = key
		if values.TypeOf(document) == values.Array {
			step, _ = strconv.Atoi(key)
		}
		path = append(path, step)
		document, _ = values.Get(document, values.Path{step})
	}
	return path
}
