package trace

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// SchemaCauses holds the merged values against the schemas. That needs no render, since a violation
// names its value. It also returns the schemas that could not be applied in time, each with its Err set.
func SchemaCauses(ctx context.Context, in *instance.Instance, suggest Suggester) ([]Cause, []instance.Schema) {
	c := &schemaCheck{ctx: ctx, in: in}
	causes := c.causes(suggest)
	return causes, c.stopped
}

type schemaCheck struct {
	ctx     context.Context
	in      *instance.Instance
	stopped []instance.Schema
}

func (sc *schemaCheck) causes(suggest Suggester) []Cause {
	var blamed, others []Cause
	in := sc.in
	for _, p := range sc.problems(in.SchemaValues()) {
		path := p.Violation.Path
		if _, written := in.Origin(path); written && p.Violation.Kind != values.Missing && !isLeftToUsers(in, p.Violation) {
			blamed = append(blamed, Cause{Problem: p, Path: path, Direct: true, Suggestions: suggest.at(in, p, path)})
		} else {
			others = append(others, Cause{Problem: p})
		}
	}
	if len(blamed) > 0 {
		// Fixing a misspelt key may supply a missing one.
		left := violatedPaths(sc.dropFailingSuggestions(blamed))
		others = slices.DeleteFunc(others, func(c Cause) bool { return !left[c.Violation.Path.String()] })
	}
	if len(others) == 0 {
		return blamed
	}
	inDefaults := violatedPaths(sc.problems(values.Map{}))
	for i, c := range others {
		path := c.Violation.Path
		others[i].InDefaults = inDefaults[path.String()]
		if v, written := in.Origin(path); written && v.Value == nil && in.HasOverrides() {
			// This null deletes a default that the schema requires.
			others[i].Path, others[i].Direct, others[i].Suggestions = path, true, suggest.at(in, c.Problem, path)
		}
	}
	return append(blamed, others...)
}

// SchemaFix returns the changes that get a violation of a schema out of the way of the render.
func (c Cause) SchemaFix(in *instance.Instance) []values.Change {
	v := c.Violation
	switch {
	case len(c.Suggestions) > 0:
		return c.Suggestions[0].Changes
	case c.Path == nil && len(v.Choices) > 0 && !values.Truthy(v.Got):
		return []values.Change{values.SetTo(v.Path, v.Choices[0])}
	case c.Path != nil && v.Kind != values.Conflict && !in.IsChartDefault(c.Path):
		return []values.Change{values.Removal(c.Path)}
	}
	return nil
}

// isLeftToUsers reports whether a chart's author has left a default for its users to fill in.
func isLeftToUsers(in *instance.Instance, v values.Violation) bool {
	if in.HasOverrides() || v.Kind == values.UnknownField {
		return false
	}
	return v.Got == nil || v.Got == "" || v.Kind == values.Conflict
}

// problems returns the violations with their paths from the top chart.
func (sc *schemaCheck) problems(user values.Map) (problems []Problem) {
	in := sc.in
	if !slices.ContainsFunc(in.Schemas(), in.Enforces) {
		return nil
	}
	merged, enabled, err := in.Merged(user)
	if err != nil {
		return nil // the render runs into it too, and finds the value
	}
	for _, s := range in.Schemas() {
		scope, _ := values.Get(merged, s.Part.Prefix)
		table, isMap := scope.(values.Map)
		if !isMap || !in.Enforces(s) || !enabled[s.Part.Name] {
			continue
		}
		for _, v := range sc.validate(s, table) {
			p := Problem{Violation: v.Violation, Schema: &SchemaEntry{s, v.Address, v.Syntax}}
			p.Violation.Path = slices.Concat(s.Part.Prefix, v.Path)
			if !p.restsOnStandIn() {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// validate applies a schema, unless it has passed its limit before.
func (sc *schemaCheck) validate(s instance.Schema, table values.Map) []schema.Violation {
	if slices.ContainsFunc(sc.stopped, func(other instance.Schema) bool { return other.Schema == s.Schema }) {
		return nil
	}
	violations, err := s.Validate(sc.ctx, table)
	if s.Err = err; err != nil {
		sc.stopped = append(sc.stopped, s)
	}
	return violations
}

func violatedPaths(problems []Problem) map[string]bool {
	paths := map[string]bool{}
	for _, p := range problems {
		paths[p.Violation.Path.String()] = true
	}
	return paths
}

// dropFailingSuggestions removes the leading suggestions that the schemas reject too.
// It tries one for every cause at a time, and returns the problems that are left in the end.
func (sc *schemaCheck) dropFailingSuggestions(causes []Cause) []Problem {
	for {
		left := sc.problems(values.Apply(sc.in.SchemaValues(), firstChanges(causes)...))
		rejected, settled := rejectedPaths(left), true
		for i, c := range causes {
			if len(c.Suggestions) == 0 {
				continue
			}
			target := c.Path
			if change := c.Suggestions[0].Changes[0]; change.Op == values.Move {
				target = change.To
			}
			if rejected[target.String()] {
				causes[i].Suggestions, settled = c.Suggestions[1:], false
			}
		}
		if settled {
			return left
		}
	}
}

// rejectedPaths returns the violated paths and the blocks around them. A block that only lacks a key is not rejected.
func rejectedPaths(problems []Problem) map[string]bool {
	paths := violatedPaths(problems)
	for _, p := range problems {
		if p.Violation.Kind == values.Missing {
			continue
		}
		for block := p.Violation.Path.Parent(); len(block) > 0; block = block.Parent() {
			paths[block.String()] = true
		}
	}
	return paths
}
