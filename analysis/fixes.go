package analysis

import (
	"context"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Edit replaces the text at a location.
type Edit struct {
	Location
	Text string
}

// Fix is a way to mend a diagnostic, checked by analysing its result.
type Fix struct {
	Title string
	// Edits lie in the diagnostic's file, except for a fix that mends the chart's templates instead.
	Edits []Edit
	// Safe reports that it clears an error by spelling the same value another way,
	// or leaves the manifests as they are, in every release that reads the file.
	Safe      bool
	Preferred bool // the likeliest one
	Ignore    bool // it only adds a comment that silences the diagnostic
}

// Fixes returns the fixes for a diagnostic of this snapshot, the likeliest first.
func (s *Snapshot) Fixes(ctx context.Context, d Diagnostic) ([]Fix, error) {
	judged, err := s.judged(ctx, d)
	if err != nil {
		return nil, err
	}
	var fixes []Fix
	for _, c := range judged {
		if c.verdict != harmful {
			fixes = append(fixes, Fix{
				Title: c.proposal.Title, Edits: publicEdits(c.edits), Safe: c.verdict == safe,
				Preferred: !c.proposal.LastResort && !slices.ContainsFunc(fixes, func(f Fix) bool { return f.Preferred }),
			})
		}
	}
	if fix, ok := ignoring(d); ok {
		fixes = append(fixes, fix)
	}
	return fixes, nil
}

func publicEdits(byFile map[string][]source.Edit) (edits []Edit) {
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		for _, edit := range source.Sorted(byFile[path]) {
			edits = append(edits, Edit{locate(path, edit.Range), edit.Text})
		}
	}
	return edits
}

// judged returns the candidates for a diagnostic with their verdicts.
func (s *Snapshot) judged(ctx context.Context, d Diagnostic) (candidates []candidate, err error) {
	if len(d.finding.Proposals) > 0 && d.among > maxSingly {
		return s.judgedInBulk(ctx, d)
	}
	for _, proposal := range d.finding.Proposals {
		if c, ok := candidateFor(d, proposal); ok {
			if c.verdict, err = s.verify(ctx, d.Path, c); err != nil {
				return nil, err
			}
			candidates = append(candidates, c)
		}
	}
	return candidates, nil
}
