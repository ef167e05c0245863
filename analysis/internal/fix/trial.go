package fix

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// trial compares the findings before and after some fixes.
type trial struct {
	fixed map[findingKey]int // how many of the fixes are for each
	// changed holds the paths that the fixes set, and written the text that they put in, by file.
	changed map[string]bool
	written map[string][]source.Range

	repairsSyntax, reshapes bool
}

func newTrial(fixes []Fix) *trial {
	t := &trial{fixed: map[findingKey]int{}, changed: map[string]bool{}, written: map[string][]source.Range{}}
	for _, f := range fixes {
		t.fixed[keyOf(f.Diagnostic.Finding)]++
		t.repairsSyntax = t.repairsSyntax || f.Diagnostic.Code == finding.YAMLSyntax
		t.reshapes = t.reshapes || f.Diagnostic.Code == finding.WrongShape
		for _, change := range f.Suggestion.Changes {
			if change.Op == values.Move {
				change.Path = change.To
			}
			t.changed[change.Path.String()] = true
		}
	}
	for file, edits := range allEdits(fixes) {
		for _, undo := range source.Inverse(edits) {
			t.written[file] = append(t.written[file], undo.Range)
		}
	}
	return t
}

// findingKey identifies a finding across edits, which move it.
type findingKey struct{ code, file, about string }

func keyOf(f finding.Finding) findingKey {
	if f.Path == nil {
		return findingKey{f.Code, f.File, f.Message}
	}
	return findingKey{f.Code, f.File, f.Path.String()}
}

// compare returns the best verdict that the findings allow.
func (t *trial) compare(before, after []finding.Finding) Verdict {
	expected := map[findingKey]int{}
	for _, f := range before {
		expected[keyOf(f)]++
	}
	for key, count := range expected {
		expected[key] = max(count-t.fixed[key], 0)
	}
	verdict := Safe
	for _, f := range after {
		left, wasThere := expected[keyOf(f)]
		if left > 0 {
			expected[keyOf(f)]--
			continue
		}
		verdict = min(verdict, t.weigh(f, wasThere, before))
	}
	return verdict
}

// weigh says what a finding means that is new, or that should have gone.
func (t *trial) weigh(f finding.Finding, wasThere bool, before []finding.Finding) Verdict {
	touched := t.touches(f)
	had := func(matches func(finding.Finding) bool) bool { return slices.ContainsFunc(before, matches) }
	switch {
	case f.Code == finding.YAMLSyntax:
		// Helm stops at the first syntax error, so one further on was merely hidden.
		return harmfulIf(touched || !had(func(old finding.Finding) bool { return old.Code == finding.YAMLSyntax }))
	case t.repairsSyntax:
		return Safe // whatever shows now was hidden before
	case wasThere:
		return Harmful
	case f.Severity == finding.Error && !had(func(old finding.Finding) bool { return old.Severity == finding.Error }):
		return Harmful // no earlier error can have hidden it
	case !touched, f.Severity > finding.Warning:
		return Safe
	case f.Severity == finding.Error && f.Code != finding.ConflictingValues:
		return Harmful // but a request that can be read at last may turn out to be above its limit
	case t.reshapes && (f.Code == finding.UnknownField || f.Code == finding.WrongShape):
		return Harmful // the fix built a map or list, and answers for what is in it
	}
	return Unsafe
}

func harmfulIf(harmful bool) Verdict {
	if harmful {
		return Harmful
	}
	return Safe
}

// touches reports whether a finding lies in the edited text, or in a value that the edits changed.
func (t *trial) touches(f finding.Finding) bool {
	for n := range f.Path {
		if t.changed[f.Path[:n+1].String()] {
			return true
		}
	}
	return slices.ContainsFunc(t.written[f.File], func(r source.Range) bool { return f.Start <= r.End && r.Start <= f.End })
}
