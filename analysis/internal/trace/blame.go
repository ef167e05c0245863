package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Bounds on the renders that one problem may take.
const (
	maxLikely        = 4
	maxSuggestions   = 6
	maxSingleReverts = 24
)

// blameSearch looks for the value that causes one problem.
type blameSearch struct {
	*Baseline
	problem Problem
	before  counts
	suggest Suggester
	tests   int // so far
}

// run tries to fix the likeliest values, then to revert or replace each of them, and then bisects all the others.
func (s *blameSearch) run(ctx context.Context) (Cause, error) {
	all := s.candidates(s.problem)
	likely := all[:min(len(all), maxLikely)]
	if i := slices.IndexFunc(likely, func(c candidate) bool { return !c.isTied() }); i >= 0 {
		likely = likely[:i]
	}
	if s.problem.PassedLimit() {
		// Each wrong guess takes as long as the limit allows.
		return s.revertEach(ctx, likely[:min(len(likely), 1)])
	}
	// A fix that works is better evidence against a value than its removal is.
	for _, c := range likely {
		path := s.widen(c.path)
		if working, err := s.workingSuggestions(ctx, path); err != nil || working != nil {
			return Cause{Problem: s.problem, Path: path, Direct: true, Suggestions: working}, err
		}
	}
	if cause, err := s.revertEach(ctx, likely); err != nil || cause.Path != nil {
		return cause, err
	}
	if cause, err := s.replaceEach(ctx, likely); err != nil || cause.Path != nil {
		return cause, err
	}
	// Emptying a chart's defaults by the dozen breaks its templates, and proves nothing.
	overrides := slices.DeleteFunc(all, func(c candidate) bool { return !c.isLeaf() || s.instance.IsChartDefault(c.path) })
	if s.problem.Violation.Harmless {
		// A field that is only dropped is the chart's slip, unless the value itself is what is dropped.
		overrides = slices.DeleteFunc(overrides, func(c candidate) bool { return !c.isTied() })
	}
	cause, err := s.bisect(ctx, overrides)
	if err == nil && cause.Path != nil {
		cause.Suggestions, err = s.workingSuggestions(ctx, cause.Path)
	}
	return cause, err
}

// revertEach reverts each candidate alone, and blames the first that takes the problem with it.
func (s *blameSearch) revertEach(ctx context.Context, candidates []candidate) (Cause, error) {
	for _, c := range candidates {
		if result, _, err := s.test(ctx, s.revert(c.path)); err != nil || result == gone {
			return s.attribute(c), err
		}
	}
	return Cause{Problem: s.problem}, nil
}

// replaceEach puts a marker in the place of each scalar that the rejected field seems to hold, and blames the first that changes it.
// It finds a value that cannot be reverted, because the chart does not render without it:
//
//	host: {{ required "a host is needed" .Values.host }}
func (s *blameSearch) replaceEach(ctx context.Context, candidates []candidate) (Cause, error) {
	if !s.problem.IsViolation() {
		return Cause{Problem: s.problem}, nil
	}
	rejectsMarker := func(other Problem) bool {
		return other.Violation.Path.Equal(s.problem.Violation.Path) && mentions(fmt.Sprint(other.Violation.Got), Marker)
	}
	for _, c := range candidates {
		isInField := s.problem.Rejects(c.value) || mentions(fmt.Sprint(s.problem.Violation.Got), c.value)
		if !isInField || values.TypeOf(c.value).Collection() {
			continue
		}
		result, after, err := s.test(ctx, values.SetTo(c.path, Marker))
		if err != nil {
			return Cause{}, err
		}
		if changesField := result == gone || slices.ContainsFunc(after.Problems, rejectsMarker); changesField {
			return s.attribute(c), nil
		}
	}
	return Cause{Problem: s.problem}, nil
}

// bisect finds the fewest of the likeliest candidates that must be reverted. The last of them is a cause.
func (s *blameSearch) bisect(ctx context.Context, candidates []candidate) (Cause, error) {
	const notFound = -1
	low, high := 0, notFound // reverting the first low leaves the problem, and reverting the first high removes it
	for n := 1; low < len(candidates) && high != low+1; {
		var changes []values.Change
		for _, c := range candidates[:n] {
			changes = append(changes, s.revert(c.path))
		}
		result, _, err := s.test(ctx, changes...)
		switch {
		case err != nil:
			return Cause{}, err
		case result == hidden:
			return s.revertEach(ctx, candidates[low:min(len(candidates), low+maxSingleReverts)])
		case result == gone:
			high = n
		default:
			low = n
		}
		if high == notFound {
			n = min(4*low, len(candidates))
		} else {
			n = (low + high) / 2
		}
	}
	if high == notFound {
		return Cause{Problem: s.problem}, nil
	}
	return s.attributeLast(ctx, candidates[:high])
}

// attributeLast blames the last of the candidates that must be reverted together.
func (s *blameSearch) attributeLast(ctx context.Context, needed []candidate) (Cause, error) {
	last, others := needed[len(needed)-1], needed[:len(needed)-1]
	// The value may share the blame with its siblings, as the entries of a misplaced map do.
	family := []candidate{last}
	if parent := last.path.Parent(); len(parent) > 0 {
		family = append(family, candidate{path: parent, score: last.score})
	}
	cause, err := s.revertEach(ctx, family)
	if err != nil || cause.Path != nil {
		return cause, err
	}
	cause = s.attribute(last)
	for _, other := range others[:min(len(others), maxLikely)] {
		cause.Others = append(cause.Others, other.path)
	}
	return cause, nil
}

func (s *blameSearch) attribute(c candidate) Cause {
	path := s.widen(c.path)
	if s.problem.Violation.Kind == values.Conflict && !c.isTied() {
		path = s.conflictingBlock(path)
	}
	return Cause{Problem: s.problem, Path: path, Direct: c.isTied() || len(path) < len(c.path)}
}

// conflictingBlock moves from a value to the block around it that stands beside the
// rejected field. Here that is tcpSocket, when the default httpGet is rejected:
//
//	readinessProbe:
//	  tcpSocket:
//	    port: 5000
func (s *blameSearch) conflictingBlock(path values.Path) values.Path {
	for n := len(path); n > 0; n-- {
		ours, _ := values.Get(s.instance.Values, path[:n])
		if rendered, ok := s.problem.Field().Parent().Child(path[n-1]).Get(); ok && values.Equal(ours, rendered) {
			return path[:n:n]
		}
	}
	return path
}

// widen moves from a value to the enclosing one that has another shape than its
// default. Here that is env, if its default is a list:
//
//	env:
//	  LOG_FORMAT: json
func (s *blameSearch) widen(path values.Path) values.Path {
	if s.reachesItsField(path) {
		return path
	}
	for n := 1; n < len(path); n++ {
		def, _ := values.Get(s.instance.Defaults.All, path[:n])
		value, _ := values.Get(s.instance.Values, path[:n])
		if def != "" && changesShape(def, value) && !s.takesSeveralShapes(path[:n], value) {
			return path[:n:n]
		}
	}
	return path
}

// reachesItsField reports whether a scalar is rejected for its type in a field of its own name.
// The blocks around it then have the right shape, whatever their defaults look like.
func (s *blameSearch) reachesItsField(path values.Path) bool {
	value, _ := values.Get(s.instance.Values, path)
	v := s.problem.Violation
	isScalarField := v.Kind == values.WrongType && !slices.ContainsFunc(v.Want, values.Type.Collection)
	isRejectedScalar := isScalarField && !values.TypeOf(value).Collection() && s.problem.Rejects(value)
	return isRejectedScalar && path.InList() && path.Key() == v.Path.Key()
}

// takesSeveralShapes reports whether the templates look at the type of a map or list, as with kindIs.
func (s *blameSearch) takesSeveralShapes(path values.Path, value any) bool {
	asksType := func(function string) bool {
		return strings.HasPrefix(function, "kind") || strings.HasPrefix(function, "type")
	}
	return values.TypeOf(value).Collection() && slices.ContainsFunc(s.instance.OwnReads(path), func(r tmplindex.Read) bool {
		return slices.ContainsFunc(r.Pipeline, asksType)
	})
}

// revert returns the change that undoes the user's value at path.
func (s setup) revert(path values.Path) values.Change {
	if !s.instance.IsChartDefault(path) || path.InList() {
		return values.Removal(path)
	}
	// The templates count on the keys of their own defaults, so these are only emptied.
	value, _ := values.Get(s.instance.Values, path)
	if values.TypeOf(value) == values.Object {
		return values.SetTo(path, values.Map{})
	}
	return values.SetTo(path, nil)
}
