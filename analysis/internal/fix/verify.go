package fix

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/trace"
)

// verify makes the edits of some fixes together, and checks every release that reads the file again.
func verify(ctx context.Context, s *check.Snapshot, path string, fixes ...Fix) (Verdict, error) {
	edited, err := s.With(allEdits(fixes))
	if err != nil {
		return Harmful, nil //nolint:nilerr // edits that overlap are no fix
	}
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
	if slices.ContainsFunc(fixes, func(f Fix) bool { return !f.Suggestion.SameValue }) {
		return Unsafe, nil
	}
	if t.clearsErrorsIn(before.Own) {
		return Safe, nil
	}
	if len(before.Releases) == 0 {
		return Unsafe, nil // nothing was rendered, so nothing is known to be the same
	}
	for i, was := range before.Releases {
		if t.clearsErrorsIn(was.Findings) {
			continue
		}
		same, err := sameManifests(ctx, s.Tracer(),
			s.Load(before.Links, was.Release, instance.AllowStale),
			edited.Load(after.Links, after.Releases[i].Release, instance.AllowStale))
		if !same {
			return Unsafe, err
		}
	}
	return Safe, nil
}

func sameManifests(ctx context.Context, tracer *trace.Tracer, before, after *instance.Instance) (bool, error) {
	if before.Chart == nil || after.Chart == nil {
		return false, nil
	}
	was, err := tracer.Render(ctx, before)
	if err != nil {
		return false, err
	}
	now, err := tracer.Render(ctx, after)
	return err == nil && was.SameAs(now.Outcome), err
}

// clearsErrorsIn reports whether every fix is for one of the errors among the findings.
func (t *trial) clearsErrorsIn(findings []finding.Finding) bool {
	errors := map[findingKey]bool{}
	for _, f := range findings {
		if f.Severity == finding.Error {
			errors[keyOf(f)] = true
		}
	}
	return !slices.ContainsFunc(t.fixes, func(f Fix) bool { return !errors[keyOf(f.Diagnostic.Finding)] })
}
