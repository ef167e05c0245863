package trace

import (
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Cause is a problem with what has been found out about it.
type Cause struct {
	Problem
	// Path is the user's value without which the problem goes, or nil if there is none.
	Path values.Path
	// Direct reports that this value itself is rejected, rather than what it switches on.
	Direct bool
	// Others lists further values that must go with Path, if no single one explains the problem.
	Others []values.Path
	// Suggestions might fix the value. The first is known to clear the problem.
	Suggestions []finding.Suggestion

	// Requires is the path that a template's "required" asks for, if that is known.
	Requires values.Path
	// InDefaults reports, where Path is nil, that the chart's defaults alone give the problem.
	InDefaults bool
	// NeedsCluster reports a failure that a real cluster's answer to lookup might avert.
	NeedsCluster bool
}

// Suggester lists ways to fix a value that may cause a problem, the likeliest first.
type Suggester func(Problem, instance.Value) []finding.Suggestion

// at returns the suggestions for the value at path. s may be nil.
func (s Suggester) at(in *instance.Instance, p Problem, path values.Path) []finding.Suggestion {
	if v, written := in.Origin(path); written && s != nil {
		return s(p, v)
	}
	return nil
}
