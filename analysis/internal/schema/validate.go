package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Violation is a [values.Violation] with the part of the schema that states the rule.
type Violation struct {
	values.Violation
	Address string  // for [Schema.Locate]
	Syntax  *Syntax // for a BadQuantity
}

// Validate returns the violations in document, in the order of their paths. After an error
// nothing is known of document. It is [ErrLimit], that of ctx, or a failure of the library.
func (s *Schema) Validate(ctx context.Context, document values.Map) ([]Violation, error) {
	var found []Violation
	overBudget, err := timelimit.Run(ctx, &s.guard, maxTime, func(ctx context.Context) error {
		s.validating.Lock()
		defer s.validating.Unlock()
		return s.budget.within(ctx, func() { found = s.validate(document) })
	})
	if err := cmp.Or(limitedError(err), overBudget); err != nil {
		return nil, err
	}
	return found, nil
}

func (s *Schema) validate(document values.Map) []Violation {
	var failure *jsonschema.ValidationError
	if !errors.As(s.root.Validate(document), &failure) {
		return nil
	}
	found := s.violations(failure, document)
	slices.SortStableFunc(found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.CompactFunc(found, func(a, b Violation) bool { return a.Path.Equal(b.Path) })
}

// violations flattens the library's tree of errors.
func (s *Schema) violations(e *jsonschema.ValidationError, document values.Map) []Violation {
	s.budget.spend(1)
	at := pathIn(document, e.InstanceLocation)
	violation := func(kind values.ViolationKind, path values.Path, detail string) Violation {
		got, _ := values.Get(document, path)
		return Violation{Violation: values.Violation{Kind: kind, Path: path, Got: got, Detail: detail}, Address: e.SchemaURL}
	}
	forKeys := func(kind values.ViolationKind, keys []string) (found []Violation) {
		fields := s.Describe(at).Keys
		for _, key := range keys {
			v := violation(kind, at.Child(key), "")
			v.Fields = fields
			found = append(found, v)
		}
		return found
	}
	v := violation(values.Invalid, at, "")
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var found []Violation
		for _, cause := range e.Causes {
			found = append(found, s.violations(cause, document)...)
		}
		return found
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return s.closestBranch(at, e.Causes, document)
		}
		v.Kind, v.Detail = values.Conflict, "must match only one of its alternatives"
	case *kind.Required:
		return forKeys(values.Missing, k.Missing)
	case *kind.Dependency:
		return forKeys(values.Missing, k.Missing)
	case *kind.DependentRequired:
		return forKeys(values.Missing, k.Missing)
	case *kind.AdditionalProperties:
		return forKeys(values.UnknownField, k.Properties)
	case *kind.PropertyNames:
		return forKeys(values.UnknownField, []string{k.Property})
	case *kind.FalseSchema:
		v.Kind, v.Fields = values.UnknownField, s.Describe(at.Parent()).Keys
	case *kind.Type:
		item := s.Describe(at.Child(0))
		v.Kind, v.Want, v.ItemFields = values.WrongType, typesOf(k.Want), item.Keys
		if len(item.Types) == 1 {
			v.Item = item.Types[0]
		}
	case *kind.Enum:
		v.Kind, v.Choices = values.NotAChoice, withFloats(k.Want)
	case *kind.Const:
		v.Kind, v.Choices = values.NotAChoice, withFloats([]any{k.Want})
	case syntaxError:
		v.Kind, v.Quantity, v.Bytes, v.Syntax = values.BadQuantity, true, k.Bytes, k.Syntax
	default:
		v.Detail = constraintDetail(k)
		if values.TypeOf(v.Got).Collection() { // no single member is wrong
			v.Kind = values.Conflict
		}
	}
	return []Violation{v}
}

// constraintDetail says what a keyword such as minimum or pattern demands.
func constraintDetail(k jsonschema.ErrorKind) string {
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
