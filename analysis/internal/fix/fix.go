package fix

import (
	"context"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Fix is a suggestion as edits of text, with the verdict on them.
type Fix struct {
	Diagnostic check.Diagnostic
	Suggestion finding.Suggestion
	Edits      source.Edits
	Verdict    Verdict
}

// Verdict says how far a fix can be trusted.
type Verdict uint8

// The verdicts, from the worst.
const (
	Harmful Verdict = iota // the finding stays, or the edits cause an error
	Unsafe                 // it clears the finding, but the user must agree to what it deploys
	Safe                   // it may be applied unasked
)

// newFix turns a suggestion into edits. It fails where the layer's syntax cannot express them.
func newFix(d check.Diagnostic, s finding.Suggestion) (Fix, bool) {
	f := Fix{Diagnostic: d, Suggestion: s, Edits: s.Edits}
	if s.Edits != nil {
		return f, true
	}
	edits, err := d.Layer.Edits(s.Changes...)
	f.Edits = edits
	return f, err == nil && len(edits) > 0
}

// RevealsValue reports whether the edits repeat text of the user's that is not known to be harmless.
func (x *Fixer) RevealsValue(f Fix) bool {
	for file, edits := range f.Edits {
		text, _ := x.snapshot.Text(file) // it has just been edited
		if x.snapshot.ChartOfTemplate(file) == "" && f.Diagnostic.Reveals(f.Suggestion, file, text, edits) {
			return true
		}
	}
	return false
}

func allEdits(fixes []Fix) source.Edits {
	edits := source.Edits{}
	for _, f := range fixes {
		for path, own := range f.Edits {
			edits[path] = append(edits[path], own...)
		}
	}
	return edits
}

// Fixer verifies the fixes for the diagnostics of one snapshot. It is safe for concurrent use.
type Fixer struct {
	snapshot *check.Snapshot
	bulks    sync.Map // of *bulk, by fixClass
}

// NewFixer returns the fixer of a snapshot.
func NewFixer(s *check.Snapshot) *Fixer { return &Fixer{snapshot: s} }

// Fixes returns the fixes that work for a diagnostic, the likeliest first. among is the number of diagnostics in its file.
func (x *Fixer) Fixes(ctx context.Context, d check.Diagnostic, among int) (fixes []Fix, err error) {
	if len(d.Suggestions) > 0 && among > maxSingly {
		return x.fixesInBulk(ctx, d)
	}
	for _, suggestion := range d.Suggestions {
		f, ok := newFix(d, suggestion)
		if !ok {
			continue
		}
		if f.Verdict, err = verify(ctx, x.snapshot, d.File, f); err != nil {
			return nil, err
		}
		if f.Verdict != Harmful {
			fixes = append(fixes, f)
		}
	}
	return fixes, nil
}
