package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/releases"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (e *exam) syntax() {
	for _, layer := range e.Release.Layers {
		broken := layer.Syntax
		if broken == nil || broken.Document > 0 && e.Target.Helm < 4 {
			continue
		}
		f := Finding{
			Place: releases.Place{File: layer.File, Range: broken.Range}, Layer: layer,
			Rule: YAMLSyntax, Severity: Error, Message: broken.Message,
			Sensitive: layer.Sensitive,
		}
		if broken.Limit {
			f.Rule, f.Severity, f.Partial = LimitReached, Warning, true
		}
		if broken.Repair != nil {
			f.Proposals = []Proposal{{Title: broken.Title, Edits: map[string][]source.Edit{layer.File: broken.Repair}}}
		}
		e.findings = append(e.findings, f)
	}
}

func (e *exam) duplicateKeys() {
	for s := range e.written() {
		for _, earlier := range s.Replaced {
			if s.Merged || earlier.Merged || s.Origin != nil && s.Parent.Origin != nil {
				continue
			}
			f := Finding{
				Rule: duplicateKey, Severity: Warning,
				Related:   []Related{{releases.Place{File: s.layer.File, Range: earlier.KeyRange}, "the earlier one"}},
				Proposals: []Proposal{{Title: "Keep only the later one", Changes: []values.Change{{Op: values.MergeDuplicates, Path: s.path}}}},
			}
			lost := dropped(earlier.Value, s.Value)
			switch {
			case len(earlier.Children) > 0 && values.TypeOf(s.Value) == values.Object && len(lost) > 0:
				f.Message = fmt.Sprintf("%s appears twice, and Helm keeps only this block: it drops the earlier %s", s.KeyText, keyList(lost))
				f.Proposals[0].Title = "Merge the two blocks"
			case values.Equal(earlier.Value, s.Value) || !values.Truthy(earlier.Value) && values.TypeOf(s.Value).Collection():
				f.Severity, f.Message = Hint, s.KeyText+" appears twice; the earlier one adds nothing"
			default:
				f.Message = s.KeyText + " appears twice, and Helm keeps only this value"
			}
			if e.Index != nil && !e.Index.IsRead(s.path) {
				f.Severity = Hint
			}
			e.reportKey(s, f)
		}
	}
}

// reportKey records a finding on a key, which leaves its value open to others.
func (e *exam) reportKey(s site, f Finding) {
	was := e.reported[s.Node]
	e.report(s, s.keyRange(), f)
	e.reported[s.Node] = was
}

// dropped lists the outermost paths that lower has and upper lacks.
func dropped(lower, upper any) (lost []values.Path) {
	for path := range values.All(lower) {
		parent, _ := values.Get(upper, path.Parent())
		if _, kept := values.Get(upper, path); !kept && !path.InList() && values.TypeOf(parent) == values.Object {
			lost = append(lost, path)
		}
	}
	return lost
}

func keyList(paths []values.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = dotted(path)
	}
	return list(names, "and")
}

func (e *exam) extraDocuments() {
	for _, layer := range e.Release.Layers {
		for _, later := range layer.Later {
			if e.Target.Helm >= 4 || values.TypeOf(later.Root.Value) != values.Object || len(later.Root.Children) == 0 {
				continue
			}
			at := later.Marker
			if at.Empty() {
				at = later.Root.Children[0].KeyRange
			}
			e.findings = append(e.findings, Finding{
				Place: releases.Place{File: layer.File, Range: at}, Layer: layer, Rule: extraDocument, Severity: Warning,
				Message:   "Helm 3 reads only the first document of a values file, so nothing from here on is deployed",
				Proposals: []Proposal{{Title: "Merge the documents into one", Changes: []values.Change{{Op: values.MergeDocuments}}}},
				Sensitive: layer.Sensitive,
			})
			break
		}
	}
}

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
		Related: []Related{{releases.Place{File: s.layer.File, Range: s.Parent.MergeKey}, "the merge key"}},
	}
	if text, err := e.Files.Read(s.layer.File); err == nil && s.Parent.Style != values.Flow {
		merge, above := source.LineAt(text, s.Parent.MergeKey.Start), source.LineAt(text, loser.KeyRange.Start)
		previous := source.LineAt(text, merge.Start-1)
		lineEnd := string(text[previous.End:merge.Start])
		f.Proposals = []Proposal{{Title: "Move << above this key", Edits: map[string][]source.Edit{s.layer.File: {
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
		Related:   []Related{{releases.Place{File: s.layer.File, Range: offered.KeyRange}, "the anchored map"}},
		Proposals: []Proposal{{Title: "Repeat " + keyList(lost) + " here", Changes: restore}},
	})
}
