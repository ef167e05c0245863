package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var extraDocument = &check.Rule{
	Code:     "extra-document",
	Severity: finding.Warning,
	Summary:  "Helm 3 ignores a second document.",
	Doc: "Helm 4 merges all documents, so this is not reported for it. Both versions also stop reading, without a word, at " +
		"a line that is indented less than the first key.",
	Release: func(p *check.Pass) {
		for _, layer := range p.Release.Layers {
			if len(layer.Later) == 0 {
				checkIndentedStart(p, layer)
			} else if p.Target.Helm != release.Helm4 {
				checkLaterDocuments(p, layer)
			}
		}
	},
}

func checkLaterDocuments(p *check.Pass, layer *release.Layer) {
	for _, later := range layer.Later {
		if values.TypeOf(later.Root.Value) != values.Object || len(later.Root.Children) == 0 {
			continue
		}
		at := later.Marker
		if at.Empty() {
			at = later.Root.Children[0].KeyRange
		}
		p.ReportLayer(layer, at, "Helm 3 reads only the first document of a values file, so nothing from here on is deployed").
			Suggest(fix.Change("Merge the documents into one", values.Change{Op: values.MergeDocuments}))
		return
	}
}

var (
	indentedStart = lazyregexp.New(`\A\x{feff}?(?:\s*#.*\n|---.*\n|\s*\n)*( +)\z`)
	contentLine   = lazyregexp.New(`(?m)^( *)(?:[^\s#.-]|-[^-])`)
)

// checkIndentedStart reports the line at which Helm takes a file to end:
//
//	  region: south
//	replicaCount: 2
func checkIndentedStart(p *check.Pass, layer *release.Layer) {
	root := layer.Root
	text := p.Text(root.File)
	if layer.Syntax != nil || len(root.Children) == 0 || root.Children[0].KeyRange.Start > len(text) {
		return
	}
	start := indentedStart.FindSubmatch(text[:root.Children[0].KeyRange.Start])
	if start == nil {
		return
	}
	var unindent []source.Edit
	for _, line := range contentLine.FindAllSubmatchIndex(text, -1) {
		if width := len(start[1]); line[3]-line[2] >= width {
			unindent = append(unindent, source.Edit{Range: source.Range{Start: line[2], End: line[2] + width}})
		} else if line[0] > root.Range.End {
			p.ReportLayer(layer, source.LineAt(text, line[0]), "the first key of the file is indented further than this one, so Helm stops reading here").
				Suggest(fix.Edit("Unindent the lines above", root.File, unindent...))
			return
		}
	}
}
