package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Cause is a problem with the value behind it.
type Cause struct {
	Problem
	// Path is the user's value without which the problem goes, or nil if none was found.
	Path values.Path
	// Direct reports that the value itself is refused, rather than what it turns on.
	Direct bool
	// Remedy is the index of the first proposal that cleared the problem, or -1.
	Remedy int
	// Others lists further values that must go with Path, if no single one explains the problem.
	Others []values.Path
	// Requires is the path that a failing "required" asks for, if that is known.
	Requires values.Path
	// InDefaults reports, where Path is nil, that the problem was seen with the chart's defaults alone.
	InDefaults bool
	// NeedsCluster reports a failure that a real cluster's answer to lookup might avert.
	NeedsCluster bool
}

// Proposer suggests ways to mend the value at a path, the likeliest first.
type Proposer func(Problem, values.Path) [][]values.Change

// NoProposals is the [Proposer] for a caller that only wants the mistakes out of the way.
func NoProposals(Problem, values.Path) [][]values.Change { return nil }

// Bounds on the renders that one problem may take.
const (
	maxPrimeSuspects = 4
	maxProposals     = 6
	maxSingleReverts = 24
)

// inquiry is the search for the cause of one problem.
type inquiry struct {
	*Lab
	problem Problem
	before  tally
	propose Proposer
}

func (q *inquiry) blame(ctx context.Context) (Cause, error) {
	all := q.suspects(q.problem)
	prime := all[:min(len(all), maxPrimeSuspects)]
	if i := slices.IndexFunc(prime, func(s suspect) bool { return s.score < implicated }); i >= 0 {
		prime = prime[:i]
	}
	if f := q.problem.Failure; f != nil && (f.Kind == render.Runaway || f.Kind == render.TimedOut) {
		// Each wrong guess costs as long as the limit allows.
		return q.confirm(ctx, prime[:min(len(prime), 1)])
	}
	// A remedy that works convicts a value more surely than its absence does.
	for _, s := range prime {
		path := q.widen(s.path)
		if remedy, err := q.findRemedy(ctx, path); err != nil || remedy >= 0 {
			return Cause{Problem: q.problem, Path: path, Direct: true, Remedy: remedy}, err
		}
	}
	if cause, err := q.confirm(ctx, prime); err != nil || cause.Path != nil || q.OwnDefaults {
		return cause, err
	}
	cause, err := q.bisect(ctx, slices.DeleteFunc(all, func(s suspect) bool { return !s.leaf() }))
	if err == nil && cause.Path != nil {
		cause.Remedy, err = q.findRemedy(ctx, cause.Path)
	}
	return cause, err
}

func (q *inquiry) unexplained() Cause { return Cause{Problem: q.problem, Remedy: -1} }

func (q *inquiry) convict(s suspect) Cause {
	path := q.widen(s.path)
	if q.problem.Fault.Kind == values.Conflict && s.score < implicated {
		path = q.rival(path)
	}
	return Cause{Problem: q.problem, Path: path, Direct: s.score >= implicated || len(path) < len(s.path), Remedy: -1}
}

// rival moves from a value to the block around it that stands beside the refused field.
func (q *inquiry) rival(path values.Path) values.Path {
	for n := len(path); n > 0; n-- {
		ours, _ := values.Get(q.Values, path[:n])
		if theirs, ok := values.Get(q.problem.Object.Value, q.problem.Fault.Path.Parent().Child(path[n-1])); ok && values.Equal(ours, theirs) {
			return path[:n:n]
		}
	}
	return path
}

// confirm reverts each suspect alone, and convicts the first that takes the problem with it.
func (q *inquiry) confirm(ctx context.Context, suspects []suspect) (Cause, error) {
	for _, s := range suspects {
		if f, _, err := q.test(ctx, q.revert(s.path)); err != nil || f == gone {
			return q.convict(s), err
		}
	}
	return q.unexplained(), nil
}

// bisect finds the fewest of the likeliest suspects that must be reverted. The last of them is a cause.
func (q *inquiry) bisect(ctx context.Context, suspects []suspect) (Cause, error) {
	low, high := 0, -1 // reverting the first low leaves the problem; reverting the first high removes it
	for n := 1; low < len(suspects) && high != low+1; {
		var changes []values.Change
		for _, s := range suspects[:n] {
			changes = append(changes, q.revert(s.path))
		}
		f, _, err := q.test(ctx, changes...)
		switch {
		case err != nil:
			return q.unexplained(), err
		case f == hidden:
			return q.confirm(ctx, suspects[low:min(len(suspects), low+maxSingleReverts)])
		case f == gone:
			high = n
		default:
			low = n
		}
		if n = (low + high) / 2; high < 0 {
			n = min(4*low, len(suspects))
		}
	}
	if high < 0 {
		return q.unexplained(), nil
	}
	culprit := suspects[low]
	// The value may share the blame with its siblings, as the entries of a misplaced map do.
	family := []suspect{culprit}
	if parent := culprit.path.Parent(); len(parent) > 0 {
		family = append(family, suspect{path: parent, score: culprit.score})
	}
	cause, err := q.confirm(ctx, family)
	if err == nil && cause.Path == nil {
		cause = q.convict(culprit)
		for _, s := range suspects[:min(low, maxPrimeSuspects)] {
			cause.Others = append(cause.Others, s.path)
		}
	}
	return cause, err
}

// widen moves from a value to the enclosing one that has another shape than its default.
func (l *Lab) widen(path values.Path) values.Path {
	for n := 1; n < len(path); n++ {
		def, _ := values.Get(l.Defaults.All, path[:n])
		if value, _ := values.Get(l.Values, path[:n]); def != nil && def != "" && !sameShape(def, value) && !l.takesShape(path[:n], value) {
			return path[:n:n]
		}
	}
	return path
}

// takesShape reports whether the templates look at a value's type, and so may take several shapes.
func (l *Lab) takesShape(path values.Path, value any) bool {
	return values.TypeOf(value).Collection() && slices.ContainsFunc(l.Index.Reads(path), func(r tmplindex.Read) bool {
		return len(r.Path) == len(path) && slices.ContainsFunc(r.Pipeline, func(f string) bool {
			return strings.HasPrefix(f, "kind") || strings.HasPrefix(f, "type")
		})
	})
}

// revert takes the user's word on a value back.
func (l *Lab) revert(path values.Path) values.Change {
	if !l.OwnDefaults || path.InList() {
		return values.Removal(path)
	}
	// The templates count on the keys of their own defaults.
	value, _ := values.Get(l.Values, path)
	if values.TypeOf(value) == values.Object {
		return values.SetTo(path, values.Map{})
	}
	return values.SetTo(path, nil)
}

func (q *inquiry) test(ctx context.Context, changes ...values.Change) (fate, *Outcome, error) {
	var files []string
	switch {
	case q.problem.File == "":
	case q.problem.Failure != nil || len(changes) > 2:
		files = q.filesFor(nil, q.problem.File)
	default:
		// If the change becomes part of the baseline, this render serves again.
		files = q.filesFor(changes, q.problem.File)
	}
	after, err := q.try(ctx, files, changes...)
	if err != nil {
		return hidden, nil, err
	}
	return fateOf(q.problem, q.before, after, tallyOf(after)), after, nil
}

func (q *inquiry) findRemedy(ctx context.Context, path values.Path) (int, error) {
	proposals := q.propose(q.problem, path)
	for i, changes := range proposals[:min(len(proposals), maxProposals)] {
		f, after, err := q.test(ctx, changes...)
		if err != nil || f == gone && !q.backfired(changes, after) {
			return i, err
		}
	}
	return -1, nil
}

// backfired reports whether a remedy only traded the problem for another, or made the value vanish.
func (q *inquiry) backfired(changes []values.Change, after *Outcome) bool {
	last := changes[len(changes)-1]
	if last.Op == values.Move && q.problem.IsFault() && !q.Index.IsNamed(last.To) &&
		!slices.ContainsFunc(after.Objects, func(o Object) bool { return holdsKey(o, last.To.Key()) }) {
		return true
	}
	return slices.ContainsFunc(after.Problems, func(other Problem) bool {
		switch {
		case q.before.kinds[other.kind()] > 0:
			return false
		case other.Failure != nil:
			return !q.problem.Failure.Before(other.Failure)
		case other.Garbled != nil:
			return q.problem.Garbled != nil && mentions(other.Garbled.Near, last.Value)
		case last.Op == values.Move:
			return slices.Contains(other.Fault.Path, last.To[len(last.To)-1]) && other.Fault.Kind == values.UnknownField
		case q.problem.IsFault():
			return other.File == q.problem.File && other.Fault.Path.HasPrefix(q.problem.Fault.Path) && other.Fault.Kind != values.Conflict
		}
		if values.TypeOf(last.Value).Collection() {
			return other.File == q.problem.File && (values.Equal(last.Value, other.Fault.Got) || mentions(fmt.Sprint(other.Fault.Got), last.Value))
		}
		return !other.Fault.Harmless && SameText(last.Value, other.Fault.Got) && other.Fault.Path.Key() == last.Path.Key()
	})
}

func holdsKey(o Object, key string) bool {
	for path := range values.All(o.Value) {
		if path.Key() == key {
			return true
		}
	}
	return false
}
