package argocd

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// inline returns the values and valuesObject of a source, each nil unless it is set.
func inline(o resource.Object) (text, table *values.Node) {
	set := func(n *values.Node) *values.Node {
		if n == nil || (n.Value == nil && !o.HasTemplatedLines(n)) {
			return nil
		}
		return n
	}
	return set(o.At("helm", "values")), set(o.At("helm", "valuesObject"))
}

// inlineValues returns the layers of valuesObject, which the parts of a source merge, or else that of the topmost values.
func (a application) inlineValues(from resource.Stack) (layers []*release.Layer) {
	if a.LinksOnly() {
		return nil
	}
	var withText resource.Object
	for _, o := range from {
		text, table := inline(o)
		if text != nil {
			withText = o
		}
		if table == nil {
			continue
		}
		if tool.Is(text, values.String) && len(o.Embedded(text).Root().Children) > 0 {
			a.Report(ignoredValues(o, text, table))
		}
		if o.Node.Parent == a.generatorSpec {
			layers = nil
		}
		layers = append(layers, dropNulls(a.doc(o).Trace(a.Map(o.Doc, table), table)))
	}
	if len(layers) > 0 || withText.Node == nil {
		return layers
	}
	return []*release.Layer{a.valuesText(withText)}
}

func (a application) valuesText(o resource.Object) *release.Layer {
	text, _ := inline(o)
	if tool.Is(text, values.String) {
		doc := a.doc(o).Embedded(text)
		doc.ReportBroken(a.Reader.Reader)
		return doc.Layer(o.Label("values"))
	}
	if tool.Is(text, values.Object) {
		found := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: o.KeySpan(text), Message: "Argo CD takes values as a string, and refuses a map: name it valuesObject"}
		tool.Suggest(&found, finding.Suggestion{Title: "Rename to valuesObject", SameValue: true}, func() (source.Edits, error) {
			return o.Edits(text.Parent, values.MoveTo(values.Keys("values"), values.Keys("valuesObject")))
		})
		a.Report(found)
	}
	return a.doc(o).Map(text, o.Label("values"))
}

func ignoredValues(o resource.Object, text, table *values.Node) finding.Finding {
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: o.KeySpan(text), Severity: finding.Warning,
		Message: "Argo CD ignores values when valuesObject is set, and does not merge the two: move these keys into valuesObject",
	}
	tool.Suggest(&found, finding.Suggestion{Title: "Merge values into valuesObject"}, func() (source.Edits, error) { return mergeInline(o, text, table) })
	tool.Suggest(&found, finding.Suggestion{Title: "Remove the ignored values"}, func() (source.Edits, error) {
		if o.IsUnknown(text.Text) {
			return nil, release.ErrNotEditable
		}
		return o.Edits(text.Parent, values.Removal(values.Keys("values")))
	})
	return found
}

// mergeInline makes a second valuesObject of the text and merges the two, which keeps comments and quoting.
func mergeInline(o resource.Object, text, table *values.Node) (source.Edits, error) {
	toMap, ok := o.BlockToMap(text, table.KeyText)
	upper, isMap := table.Value.(values.Map)
	if !ok || !isMap {
		return nil, release.ErrNotEditable
	}
	twice, err := source.Apply(o.Text.Bytes, []source.Edit{toMap})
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
	// Where both set a key, the value that is deployed today must win.
	result, _ := yamldoc.Parse(merged).Documents[document].Root.Find(table.Path()).Value.(values.Map)
	if !values.Equal(values.Merge(result, upper), result) {
		return nil, release.ErrNotEditable
	}
	return o.Text.Edits(embedded.Diff(o.Text.Bytes, merged)...)
}
