package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (e *exam) mergeKeys() {
	for s := range e.effective() {
		for _, loser := range s.Replaced {
			switch {
			case s.Parent.Origin != nil:
			case s.Merged && !loser.Merged:
				e.strongMerge(s, loser)
			case !s.Merged && loser.Merged:
				e.shallowMerge(s, loser)
			}
		}
	}
}

// strongMerge reports a key that a merge key further down overwrites, which Helm does against the YAML specification.
func (e *exam) strongMerge(s site, loser *values.Node) {
	if !e.wins(s) || len(e.effect(values.SetTo(s.path, loser.Value)).Shifts) == 0 {
		return
	}
	f := Finding{
		Rule: mergeKey, Severity: Warning,
		Message: fmt.Sprintf("the << further down overwrites %s: in Helm, a merge key beats the keys above it", loser.KeyText),
		Related: []Related{{source.Span{File: s.layer.Span().File, Range: s.Parent.MergeKey}, "the merge key"}},
	}
	if text := e.textOf(s.layer); text != nil && s.Parent.Style != values.Flow {
		merge, above := source.LineAt(text, s.Parent.MergeKey.Start), source.LineAt(text, loser.KeyRange.Start)
		previous := source.LineAt(text, merge.Start-1)
		lineEnd := string(text[previous.End:merge.Start])
		f.Proposals = []Proposal{{Title: "Move << above this key", Edits: map[string][]source.Edit{s.layer.Span().File: {
			{Range: source.Range{Start: above.Start, End: above.Start}, Text: string(text[merge.Start:merge.End]) + lineEnd},
			{Range: source.Range{Start: previous.End, End: merge.End}},
		}}}}
	}
	e.report(s, loser.KeyRange, f)
}

// shallowMerge reports a map that replaces the one that a merge key offers, where the user seems to extend it.
func (e *exam) shallowMerge(s site, offered *values.Node) {
	lost := dropped(offered.Value, s.Value)
	if len(s.Children) == 0 || len(lost) == 0 || !e.wins(s) {
		return
	}
	var restore []values.Change
	for _, path := range lost {
		value, _ := values.Get(offered.Value, path)
		restore = append(restore, values.SetTo(slices.Concat(s.path, path), value))
	}
	if effect := e.effect(restore...); effect.Refused || len(effect.Shifts) == 0 {
		return
	}
	e.reportKey(s, Finding{
		Rule: mergeKey, Severity: Warning,
		Message:   fmt.Sprintf("<< merges only one level, so this %s replaces the anchored one and loses its %s", s.KeyText, keyList(lost)),
		Related:   []Related{{source.Span{File: s.layer.Span().File, Range: offered.KeyRange}, "the anchored map"}},
		Proposals: []Proposal{{Title: "Repeat " + keyList(lost) + " here", Changes: restore}},
	})
}
