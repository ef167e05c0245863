package analysis

import (
	"context"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Edit replaces the text at a location.
type Edit struct {
	Location
	Text string
}

// Fix is a way to clear a diagnostic, checked by analysing its result.
type Fix struct {
	Title string
	// Edits lie in the diagnostic's file, except for a fix that changes the chart's templates instead.
	Edits []Edit
	// Safe reports that it writes the same value another way, and changes nothing
	// in the manifests but what was refused, in every release that reads the file.
	Safe      bool
	Preferred bool // the likeliest one
	Ignore    bool // it only adds a comment that silences the diagnostic
	// Sensitive reports that the edits repeat a value which may be a secret, so that they do not belong in a log.
	Sensitive bool
}

// Fixes returns the fixes for a diagnostic of this snapshot, the likeliest first.
func (s *Snapshot) Fixes(ctx context.Context, d Diagnostic) ([]Fix, error) {
	verified, err := s.fixer.Fixes(ctx, d.found, d.among)
	if err != nil {
		return nil, err
	}
	var fixes []Fix
	preferred := slices.IndexFunc(verified, func(f fix.Fix) bool { return !f.Suggestion.LastResort })
	for i, f := range verified {
		fixes = append(fixes, Fix{
			Title: f.Suggestion.Title, Edits: editsOf(f.Edits), Safe: f.Verdict == fix.Safe, Preferred: i == preferred,
			Sensitive: d.Sensitive || s.fixer.RevealsValue(f),
		})
	}
	if edit, ok := s.fixer.Ignore(d.found); ok {
		fixes = append(fixes, Fix{Title: "Ignore " + d.Rule + " on this line", Edits: editsOf(source.Edits{d.Path: {edit}}), Ignore: true})
	}
	return fixes, nil
}

// FixAll returns the edits that apply every safe fix to a file, or with unsafe every
// preferred one, until none is left, and the diagnostics that they clear. Hints are left
// alone, and so is a file with a syntax error unless unsafe is set.
func (s *Snapshot) FixAll(ctx context.Context, path string, unsafe bool) ([]Edit, []Diagnostic, error) {
	s.workspace.scan()
	least := fix.Safe
	if unsafe {
		least = fix.Unsafe
	}
	edits, cleared, err := s.fixer.All(ctx, path, least)
	return editsOf(source.Edits{path: edits}), diagnosticsOf(cleared), err
}

func editsOf(byFile source.Edits) (edits []Edit) {
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		for _, edit := range source.Sorted(byFile[path]) {
			edits = append(edits, Edit{locate(path, edit.Range), edit.Text})
		}
	}
	return edits
}
