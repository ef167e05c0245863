package fix

import (
	"context"

	"github.com/valuesls/valuesls/analysis/internal/check"
)

// verify makes the edits of some fixes together, and checks every release that reads the file, or another that they edit, again.
func verify(ctx context.Context, s *check.Snapshot, path string, fixes ...Fix) (Verdict, error) {
	edited, err := s.With(allEdits(fixes))
	if err != nil {
		return Harmful, nil //nolint:nilerr // edits that overlap are no fix
	}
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
	before, err := s.Check(ctx, path)
	if err != nil {
		return Harmful, err
	}
	after, err := edited.Check(ctx, path)
	if err != nil {
		return Harmful, err
	}
	// There may be more releases, since a file that did not parse declares them only now.
	if len(after.Releases) < len(before.Releases) {
		return Harmful, nil
	}
	t := newTrial(fixes)
	verdict := t.compare(before.Own, after.Own)
	for i, was := range before.Releases {
		verdict = min(verdict, t.compare(was.Findings, after.Releases[i].Findings))
	}
	if verdict != Safe {
		return verdict, nil
	}
	if safe, err := (comparison{fixes, side{s, before}, side{edited, after}}).isSafe(ctx); !safe {
		return Unsafe, err
	}
	return Safe, nil
}
