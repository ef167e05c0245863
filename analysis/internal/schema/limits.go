package schema

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/internal/panics"
)

const (
	// maxSteps bounds one validation, and with it the memory for its errors. A step applies one
	// subschema to one value. Forty definitions that each refer twice to the next would take 2^40.
	maxSteps = 1_000_000
	// maxTime bounds compiling, and the validation that steps do not count, such as that of a huge enum.
	maxTime = 10 * time.Second
)

// ErrLimit reports that a schema was not applied, so that nothing is known of the values.
var ErrLimit = fmt.Errorf("it takes more than the limit of %d steps or %d seconds", maxSteps, int(maxTime.Seconds()))

// budget is what one validation may still spend.
type budget struct {
	ctx   context.Context
	steps int
}

// spend panics once nothing is left, as the library has no other way to stop.
func (b *budget) spend(steps int) {
	if b.steps -= steps; b.steps < 0 || b.ctx.Err() != nil {
		panic(b)
	}
}

// within calls work, and returns ErrLimit if that uses up the budget.
func (b *budget) within(ctx context.Context, work func()) (err error) {
	*b = budget{ctx: ctx, steps: maxSteps}
	defer func() {
		if cause := recover(); cause == b {
			err = ErrLimit
		} else if cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

// charge makes every use of a subschema spend from b. It takes over the "format"
// keyword, the only hook that the library calls before it goes deeper.
func (b *budget) charge(s *jsonschema.Schema) {
	// An alternative that fails on its type never reaches its own hook, so it is counted here.
	steps, own := 1+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf), s.Format
	if own == nil {
		own = &jsonschema.Format{Validate: func(any) error { return nil }}
	}
	s.Format = &jsonschema.Format{Name: own.Name, Validate: func(v any) error {
		list, _ := v.([]any)
		table, _ := v.(map[string]any)
		b.spend(steps + len(list) + len(table))
		return own.Validate(v)
	}}
}

// limitedError rewords an error of [timelimit.Run] to finish "the schema is not applied:".
func limitedError(err error) error {
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		return fmt.Errorf("the validator failed on it (%s)", bug.Cause)
	}
	if errors.Is(err, timelimit.ErrPassed) {
		return ErrLimit
	}
	return err
}

// reachable returns root and every subschema that it can lead to.
func reachable(root *jsonschema.Schema) []*jsonschema.Schema {
	all, seen := []*jsonschema.Schema{root}, map[*jsonschema.Schema]bool{root: true}
	for i := 0; i < len(all); i++ {
		for _, next := range subschemas(all[i]) {
			if !seen[next] {
				all, seen[next] = append(all, next), true
			}
		}
	}
	return all
}

// subschemas returns the schemas that the keywords of s hold or refer to.
func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	found := slices.Concat([]*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.PropertyNames, s.UnevaluatedProperties,
		s.Contains, s.Items2020, s.UnevaluatedItems, s.ContentSchema,
	}, s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems)
	found = slices.AppendSeq(found, maps.Values(s.Properties))
	found = slices.AppendSeq(found, maps.Values(s.PatternProperties))
	found = slices.AppendSeq(found, maps.Values(s.DependentSchemas))
	if s.DynamicRef != nil {
		found = append(found, s.DynamicRef.Ref)
	}
	for _, keyword := range slices.AppendSeq([]any{s.AdditionalProperties, s.Items, s.AdditionalItems}, maps.Values(s.Dependencies)) {
		switch held := keyword.(type) {
		case *jsonschema.Schema:
			found = append(found, held)
		case []*jsonschema.Schema:
			found = append(found, held...)
		}
	}
	return slices.DeleteFunc(found, func(s *jsonschema.Schema) bool { return s == nil })
}
