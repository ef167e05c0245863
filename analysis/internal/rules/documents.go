package rules

import (
	"regexp"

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
			Span: source.Span{File: layer.Span().File, Range: broken.Range}, Layer: layer,
			Rule: YAMLSyntax, Severity: Error, Message: broken.Message,
			Sensitive: layer.Sensitive,
		}
		if broken.Limit {
			f.Rule, f.Severity, f.Partial = LimitReached, Warning, true
		}
		if broken.Repair != nil {
			f.Proposals = []Proposal{{Title: broken.Title, Edits: map[string][]source.Edit{layer.Span().File: broken.Repair}}}
		}
		e.findings = append(e.findings, f)
	}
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
				Span: source.Span{File: layer.Span().File, Range: at}, Layer: layer, Rule: extraDocument, Severity: Warning,
				Message:   "Helm 3 reads only the first document of a values file, so nothing from here on is deployed",
				Proposals: []Proposal{{Title: "Merge the documents into one", Changes: []values.Change{{Op: values.MergeDocuments}}}},
				Sensitive: layer.Sensitive,
			})
			break
		}
	}
}

var (
	indentedStart = regexp.MustCompile(`\A\x{feff}?(?:\s*#.*\n|---.*\n|\s*\n)*( +)[^\s#{\[]`)
	contentLine   = regexp.MustCompile(`(?m)^( *)(?:[^\s#.-]|-[^-])`)
)

// indentedStarts reports a file whose first key is indented. Helm takes the first line that is not for its end.
func (e *exam) indentedStarts() {
	for _, layer := range e.Release.Layers {
		text := e.textOf(layer)
		if text == nil || layer.Syntax != nil || len(layer.Later) > 0 || len(layer.Root.Children) == 0 {
			continue
		}
		start := indentedStart.FindSubmatchIndex(text[:min(layer.Root.Children[0].KeyRange.Start+1, len(text))])
		if start == nil || start[3] != layer.Root.Children[0].KeyRange.Start {
			continue
		}
		var dedent []source.Edit
		for _, line := range contentLine.FindAllSubmatchIndex(text, -1) {
			if width := start[3] - start[2]; line[3]-line[2] >= width {
				dedent = append(dedent, source.Edit{Range: source.Range{Start: line[2], End: line[2] + width}})
			} else if line[0] > layer.Root.Range.End {
				e.findings = append(e.findings, Finding{
					Span: source.Span{File: layer.Span().File, Range: source.LineAt(text, line[0])}, Layer: layer, Rule: extraDocument, Severity: Warning,
					Message:   "the first key of the file is indented further than this one, so Helm stops reading here",
					Proposals: []Proposal{{Title: "Unindent the lines above", Edits: map[string][]source.Edit{layer.Span().File: dedent}}},
				})
				break
			}
		}
	}
}
