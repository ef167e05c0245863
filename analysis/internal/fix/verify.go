package fix

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
)

// verify makes the edits of some fixes together, and checks every release that reads the file, or another that they edit, again.
func verify(ctx context.Context, s *check.Snapshot, path string, fixes ...Fix) (Verdict, error) {
	edited, err := s.With(allEdits(fixes))
	if err != nil {
		return Harmful, nil //nolint:nilerr // edits that overlap are no fix
	}
	defer edited.Forget()
	verdict, err := verifyFile(ctx, s, edited, path, fixes)
	for other := range allEdits(fixes) {
		if other != path && verdict != Harmful && err == nil {
			var there Verdict
			there, err = verifyFile(ctx, s, edited, other, fixes)
			verdict = min(verdict, there)
		}
	}
	return verdict, err
}

func verifyFile(ctx context.Context, s, edited *check.Snapshot, path string, fixes []Fix) (Verdict, error) {
	untouched, err := untouchedChildren(ctx, s, path, fixes)
	if err != nil {
		return Harmful, err
	}
	after, err := edited.CheckExcept(ctx, path, untouched.has)
	if err != nil {
		return Harmful, err
	}
	isSkipped := untouched.among(after.Releases)
	before, err := s.CheckExcept(ctx, path, isSkipped)
	if err != nil {
		return Harmful, err
	}
	pairs, complete := pairUp(before.Releases, after.Releases)
	if !complete {
		return Harmful, nil
	}
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return isSkipped(p.after.Release) })
	t := newTrial(fixes)
	verdict := t.compare(before.Own, after.Own)
	for _, p := range pairs {
		verdict = min(verdict, t.compare(p.before.Findings, p.after.Findings))
	}
	if verdict != Safe {
		return verdict, nil
	}
	if safe, err := (comparison{fixes, side{s, before}, side{edited, after}, pairs, t.fixed}).isSafe(ctx); !safe {
		return Unsafe, err
	}
	return Safe, nil
}
