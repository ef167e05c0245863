package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// This file holds what a blame search learns from one change. blame.go chooses the changes.

// test returns what the changes do to the problem, with the outcome of as small a render as will show that.
func (s *blameSearch) test(ctx context.Context, changes ...values.Change) (status, *Outcome, error) {
	files := s.filesToTest(changes)
	if s.tests++; s.tests > directTests && len(files) > 1 {
		if alone, err := s.remainsAlone(ctx, changes); alone != nil || err != nil {
			return remains, alone, err
		}
	}
	after, err := s.try(ctx, files, changes...)
	if err != nil {
		return hidden, nil, err
	}
	return s.statusIn(after, changes), after, nil
}

// directTests is how many changes are expected to work. Most of the later ones fail, and one template can show that.
const directTests = 2

// remainsAlone renders only the problem's template, and returns the outcome if the problem is still there.
// It returns nil too for a template whose output depends on what others write.
func (s *blameSearch) remainsAlone(ctx context.Context, changes []values.Change) (*Outcome, error) {
	if s.problem.Failure != nil {
		return nil, nil
	}
	file := s.problem.File
	unchanged, err := s.tracer.render(ctx, s.instance.Chart, s.job([]string{file}), s.values())
	if err != nil || unchanged.Files[file] != s.Text[file] {
		return nil, err
	}
	after, err := s.try(ctx, []string{file}, changes...)
	if err != nil || s.statusIn(after, changes) != remains {
		return nil, err
	}
	return after, nil
}

func (s *blameSearch) filesToTest(changes []values.Change) []string {
	switch {
	case s.problem.File == "":
		return nil
	case s.problem.Failure != nil || len(changes) > 2:
		return filesFor(s.instance, nil, s.problem.File)
	}
	// If the change becomes part of the baseline, this render serves again.
	return filesFor(s.instance, changes, s.problem.File)
}

func (s *blameSearch) statusIn(after *Outcome, changes []values.Change) status {
	if s.failsForWantOf(after, changes) {
		return hidden
	}
	return s.problem.statusAfter(s.before, after)
}

// failsForWantOf reports whether removing a value has brought on another refusal within the same include. Helm gives
// both the position of the include, so the first may only be hidden. A refusal that wants another value is no such case.
func (s *blameSearch) failsForWantOf(after *Outcome, changes []values.Change) bool {
	was, now := s.problem.Failure, after.Failure
	failsInSamePlace := was != nil && now != nil && slices.Equal(was.Trail, now.Trail)
	if !failsInSamePlace || was.Message == now.Message {
		return false
	}
	reads := s.readsWhereItFails(Problem{Failure: now})
	return slices.ContainsFunc(changes, func(c values.Change) bool {
		isRead := slices.ContainsFunc(reads, func(read tmplindex.Read) bool { return read.Path.HasPrefix(c.Path) })
		return c.Op == values.Remove && (isRead || strings.Contains(now.Message, c.Path.String()))
	})
}

// workingSuggestions returns the suggestions for a value from the first that clears the problem, or nil.
func (s *blameSearch) workingSuggestions(ctx context.Context, path values.Path) ([]finding.Suggestion, error) {
	suggestions := s.suggest.at(s.instance, s.problem, path)
	for i, suggestion := range suggestions[:min(len(suggestions), maxSuggestions)] {
		result, after, err := s.test(ctx, suggestion.Changes...)
		if err != nil {
			return nil, err
		}
		last := suggestion.Changes[len(suggestion.Changes)-1]
		if result == gone && !s.losesValue(last, after) && !s.bringsNewProblem(last, after) {
			return suggestions[i:], nil
		}
	}
	return nil, nil
}

// losesValue reports whether a change cleared a violation only by moving the value to where nothing reads it.
func (s *blameSearch) losesValue(change values.Change, after *Outcome) bool {
	if change.Op != values.Move || !s.problem.IsViolation() || s.instance.Index().IsNamed(change.To) {
		return false
	}
	return !slices.ContainsFunc(after.Objects, func(o manifest.Object) bool { return holdsKey(o, change.To.Key()) })
}

func holdsKey(o manifest.Object, key string) bool {
	for path := range values.All(o.Value) {
		if path.Key() == key {
			return true
		}
	}
	return false
}

// bringsNewProblem reports whether a change only traded the problem for another.
// A new problem that is not about the changed value was merely hidden before.
func (s *blameSearch) bringsNewProblem(change values.Change, after *Outcome) bool {
	return slices.ContainsFunc(after.Problems, func(other Problem) bool {
		return !s.before.has(other) && s.isDueTo(other, change)
	})
}

func (s *blameSearch) isDueTo(other Problem, change values.Change) bool {
	old, violation := s.problem, other.Violation
	switch {
	case other.Failure != nil:
		return !old.Failure.Before(other.Failure)
	case other.InvalidYAML != nil:
		return old.InvalidYAML != nil && mentions(other.InvalidYAML.Near, change.Value)
	case change.Op == values.Move:
		return violation.Kind == values.UnknownField && slices.Contains(violation.Path, change.To[len(change.To)-1])
	case old.IsViolation():
		sameField := other.File == old.File && violation.Path.HasPrefix(old.Violation.Path)
		return sameField && violation.Kind != values.Conflict
	case values.TypeOf(change.Value).Collection():
		holdsIt := values.Equal(change.Value, violation.Got) || mentions(fmt.Sprint(violation.Got), change.Value)
		return other.File == old.File && holdsIt
	}
	// A number or boolean may be rejected elsewhere by chance.
	isTheSame := values.TypeOf(change.Value) == values.String || violation.Path.Key() == change.Path.Key()
	return !violation.Harmless && other.Rejects(change.Value) && isTheSame
}
