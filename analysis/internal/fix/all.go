package fix

import (
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// maxRounds bounds the fixes that uncover further fixes.
const maxRounds = 100

// All returns the edits that apply to a file every preferred fix whose verdict is at least
// least, until none is left. It also returns the diagnostics that they clear, in the file as it is.
func (x *Fixer) All(ctx context.Context, path string, least Verdict) (edits []source.Edit, cleared []check.Diagnostic, err error) {
	var (
		c       = chooser{path: path, least: least, tried: map[triedKey]bool{}}
		current = x.snapshot
		rounds  [][]source.Edit
	)
	for range maxRounds {
		chosen, err := c.next(ctx, current)
		if err != nil {
			return nil, nil, err
		}
		if len(chosen) == 0 {
			break
		}
		if current, err = current.With(allEdits(chosen)); err != nil {
			return nil, nil, err
		}
		cleared = append(cleared, diagnosticsBefore(rounds, chosen)...)
		rounds = append(rounds, allEdits(chosen)[path])
	}
	if len(rounds) <= 1 {
		return slices.Concat(rounds...), cleared, nil
	}
	edits, err = editsBetween(x.snapshot, current, path)
	return edits, cleared, err
}

// diagnosticsBefore returns the diagnostics of some fixes, moved to where they were before the earlier rounds.
func diagnosticsBefore(rounds [][]source.Edit, fixes []Fix) (diagnostics []check.Diagnostic) {
	for _, f := range fixes {
		diagnostics = append(diagnostics, f.Diagnostic)
	}
	for _, round := range slices.Backward(rounds) {
		undo := source.Inverse(round)
		for i, d := range diagnostics {
			diagnostics[i].Range = source.Range{Start: source.Shift(d.Start, undo), End: source.Shift(d.End, undo)}
		}
	}
	return diagnostics
}

func editsBetween(before, after *check.Snapshot, path string) (edits []source.Edit, err error) {
	was, err := before.Text(path)
	if err != nil {
		return nil, err
	}
	now, err := after.Text(path)
	for _, e := range udiff.Strings(string(was), string(now)) {
		edits = append(edits, source.Edit{Range: source.Range{Start: e.Start, End: e.End}, Text: e.New})
	}
	return edits, err
}

// chooser picks the fixes of each round.
type chooser struct {
	path  string
	least Verdict
	// tried keeps two fixes that undo each other from going round in circles.
	tried map[triedKey]bool
}

type triedKey struct{ code, path string }

func triedKeyOf(d check.Diagnostic) triedKey { return triedKey{d.Code, d.Path.String()} }

// next returns fixes that were verified together, or none when the file is settled.
func (c *chooser) next(ctx context.Context, s *check.Snapshot) ([]Fix, error) {
	result, err := s.Check(ctx, c.path)
	if err != nil {
		return nil, err
	}
	diagnostics := result.Diagnostics()
	if c.least == Safe && slices.ContainsFunc(diagnostics, func(d check.Diagnostic) bool { return d.Code == finding.YAMLSyntax }) {
		return nil, nil
	}
	// Errors go first: whether another fix leaves the manifests alone shows only once there are some.
	var forErrors, forOthers [][]Fix
	for _, d := range diagnostics {
		switch fixes := c.candidates(d); {
		case len(fixes) == 0:
		case d.Severity == finding.Error:
			forErrors = append(forErrors, fixes)
		default:
			forOthers = append(forOthers, fixes)
		}
	}
	chosen, err := c.choose(ctx, s, forErrors)
	if err == nil && len(chosen) == 0 {
		chosen, err = c.choose(ctx, s, forOthers)
	}
	for _, f := range chosen {
		// Findings without a path share a key, so one that was fixed says nothing of the next.
		c.tried[triedKeyOf(f.Diagnostic)] = len(f.Diagnostic.Path) > 0
	}
	return chosen, err
}

// candidates returns the fixes for a diagnostic that may become its preferred one.
func (c *chooser) candidates(d check.Diagnostic) (fixes []Fix) {
	if d.Configured == finding.Hint || c.tried[triedKeyOf(d)] {
		return nil
	}
	for _, s := range d.Suggestions {
		if s.LastResort || (c.least == Safe && !s.SameValue) {
			break
		}
		if f, ok := newFix(d, s); ok && len(f.Edits) == 1 && f.Edits[c.path] != nil {
			fixes = append(fixes, f)
		}
	}
	return fixes
}

// choose tries the first candidate for every diagnostic at once, and failing that each half of them.
func (c *chooser) choose(ctx context.Context, s *check.Snapshot, candidates [][]Fix) ([]Fix, error) {
	switch len(candidates) {
	case 0:
		return nil, nil
	case 1:
		return c.chooseOne(ctx, s, candidates[0])
	}
	var firsts []Fix
	for _, fixes := range candidates {
		firsts = append(firsts, fixes[0])
	}
	if verdict, err := verify(ctx, s, c.path, firsts...); err != nil || verdict >= c.least {
		return firsts, err
	}
	half := len(candidates) / 2
	if chosen, err := c.choose(ctx, s, candidates[:half]); err != nil || len(chosen) > 0 {
		return chosen, err
	}
	return c.choose(ctx, s, candidates[half:])
}

// chooseOne returns the preferred fix of one diagnostic, if its verdict is good enough.
func (c *chooser) chooseOne(ctx context.Context, s *check.Snapshot, fixes []Fix) ([]Fix, error) {
	for _, f := range fixes {
		verdict, err := verify(ctx, s, c.path, f)
		if err != nil || verdict >= c.least {
			return []Fix{f}, err
		}
		if verdict != Harmful {
			break
		}
	}
	c.tried[triedKeyOf(fixes[0].Diagnostic)] = true
	return nil, nil
}
