package gitops

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/excerpt"
	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// inline returns the values and valuesObject of a source, each nil unless it is set.
func (o object) inline() (text, table *values.Node) {
	set := func(n *values.Node) *values.Node {
		if n == nil || n.Value == nil && !o.HasGap(n) {
			return nil
		}
		return n
	}
	return set(o.at("helm", "values")), set(o.at("helm", "valuesObject"))
}

func (r reader) inlineValues(o object) []*release.Layer {
	switch text, table := o.inline(); {
	case table != nil:
		if host.Is(text, values.String) && len(o.Embedded(text).Root().Children) > 0 {
			r.Report(o.droppedValues(text, table))
		}
		return []*release.Layer{r.Map(o.Doc, table)}
	case host.Is(text, values.String):
		return []*release.Layer{o.Embedded(text).Layer(o.label("values"))}
	case host.Is(text, values.Object):
		note := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: o.KeyPlace(text), Message: "Argo CD takes values as a string, and refuses a map: name it valuesObject"}
		host.Suggest(&note, finding.Suggestion{Title: "Rename to valuesObject", SameValue: true}, func() (source.Edits, error) {
			return o.Edits(text.Parent, values.MoveTo(values.Keys("values"), values.Keys("valuesObject")))
		})
		r.Report(note)
		fallthrough
	case text != nil:
		return []*release.Layer{o.Map(text, o.label("values"))}
	}
	return nil
}

func (o object) droppedValues(text, table *values.Node) finding.Finding {
	note := finding.Finding{
		Code: finding.IgnoredValues, Span: o.KeyPlace(text), Severity: finding.Warning,
		Message: "Argo CD ignores values when valuesObject is set, and does not merge the two: move these keys into valuesObject",
	}
	host.Suggest(&note, finding.Suggestion{Title: "Merge values into valuesObject"}, func() (source.Edits, error) { return o.mergeInline(text, table) })
	host.Suggest(&note, finding.Suggestion{Title: "Remove the ignored values"}, func() (source.Edits, error) {
		return o.Edits(text.Parent, values.Removal(values.Keys("values")))
	})
	return note
}

// mergeInline makes a second valuesObject of the text and merges the two, which keeps comments and spelling.
func (o object) mergeInline(text, table *values.Node) (source.Edits, error) {
	unblock, ok := o.Unblock(text, table.KeyText)
	upper, isMap := table.Value.(values.Map)
	if !ok || !isMap {
		return nil, release.ErrNotEditable
	}
	twice, err := source.Apply(o.Text.Bytes, []source.Edit{unblock})
	if err != nil {
		return nil, err
	}
	document := slices.IndexFunc(o.YAML.Documents, func(d yamldoc.Document) bool { return d.Root.Find(table.Path()) == table })
	draft := yamldoc.Parse(twice)
	if draft.Err != nil || document < 0 {
		return nil, release.ErrNotEditable
	}
	edits, err := draft.Edits(draft.Documents[document].Root, values.Change{Op: values.MergeDuplicates, Path: table.Path()})
	if err != nil {
		return nil, err
	}
	merged, err := source.Apply(twice, edits)
	if err != nil {
		return nil, err
	}
	// What is deployed today must win every clash.
	result, _ := yamldoc.Parse(merged).Documents[document].Root.Find(table.Path()).Value.(values.Map)
	if !values.Equal(values.Merge(result, upper), result) {
		return nil, release.ErrNotEditable
	}
	return o.Text.Edits(excerpt.Diff(o.Text.Bytes, merged)...)
}
