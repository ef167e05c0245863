package rules

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var mergeKey = &check.Rule{
	Code:     "merge-key",
	Severity: finding.Warning,
	Summary:  "A merge key is shallower or stronger than it looks.",
	Doc:      "A map beside `<<` replaces the anchored map whole. In Helm, a `<<` also overwrites the keys above it.",
	Needs:    check.Manifests,
	Value: func(p *check.Pass, v check.Value) {
		if v.Parent.Origin != nil {
			return // it is reported at the anchor
		}
		for _, replaced := range v.Replaced {
			switch {
			case v.Merged && !replaced.Merged:
				checkOverwritten(p, v, replaced)
			case !v.Merged && replaced.Merged:
				checkShallowMerge(p, v, replaced)
			}
		}
	},
}

// checkOverwritten reports a key that a merge key further down overwrites, which Helm does against the YAML specification:
//
//	replicaCount: 3
//	<<: *base
func checkOverwritten(p *check.Pass, v check.Value, own *values.Node) {
	if !p.Try(values.SetTo(v.Path, own.Value)).Changed() {
		return
	}
	block := v.Parent
	d := p.Report(v, "the << further down overwrites %s: in Helm, a merge key beats the keys above it", phrase.Text(own.KeyText)).
		At(own.KeySpan()).See(source.Span{File: block.File, Range: block.MergeKey}, "the merge key")
	text := p.Text(block.File)
	if text == nil || block.Style == values.Flow {
		return
	}
	merge, above := source.LineAt(text, block.MergeKey.Start), source.LineAt(text, own.KeyRange.Start)
	previous := source.LineAt(text, merge.Start-1)
	lineEnd := string(text[previous.End:merge.Start])
	d.Suggest(fix.Edit("Move << above this key", block.File,
		source.Edit{Range: source.Range{Start: above.Start, End: above.Start}, Text: string(text[merge.Start:merge.End]) + lineEnd},
		source.Edit{Range: source.Range{Start: previous.End, End: merge.End}}))
}

// checkShallowMerge reports a map that replaces the anchored one, where the user seems to extend it:
//
//	<<: *small
//	limits: {memory: 2Gi}   # loses the cpu of *small
func checkShallowMerge(p *check.Pass, v check.Value, anchored *values.Node) {
	lost := lostKeys(anchored.Value, v.Value)
	if len(v.Children) == 0 || len(lost) == 0 {
		return
	}
	var restore []values.Change
	for _, path := range lost {
		value, _ := values.Get(anchored.Value, path)
		restore = append(restore, values.SetTo(v.Path.Child(path...), value))
	}
	if effect := p.Try(restore...); effect.Changed() && !effect.Rejected() {
		p.ReportKey(v, "<< merges only one level, so this %s replaces the anchored one and loses its %s", phrase.Text(v.KeyText), phrase.Paths(lost)).
			See(anchored.KeySpan(), "the anchored map").Suggest(fix.Change(fmt.Sprintf("Repeat %s here", phrase.Paths(lost)), restore...))
	}
}
