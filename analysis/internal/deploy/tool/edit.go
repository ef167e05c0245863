package tool

import (
	"bytes"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Edits turns changes, with paths from base, into edits of the file. They leave templated lines alone.
func (d *Doc) Edits(base *values.Node, changes ...values.Change) (source.Edits, error) {
	edits, err := d.YAML.Edits(base, changes...)
	if err != nil {
		return nil, err
	}
	for _, e := range edits {
		if slices.ContainsFunc(d.templatedLines, func(line source.Range) bool { return line.Start < e.End && e.Start < line.End }) {
			return nil, release.ErrNotEditable
		}
	}
	if d.Render != nil && !keepsActions(d.Text.Bytes, edits) {
		return nil, release.ErrNotEditable
	}
	return d.Text.Edits(edits...)
}

// keepsActions reports whether edits leave each {{ }} of a text as it is. They may move it.
func keepsActions(text []byte, edits []source.Edit) bool {
	sorted := func(text []byte) []string {
		return slices.Sorted(slices.Values(embedded.GoTemplate.Actions(string(text))))
	}
	edited, err := source.Apply(text, edits)
	return err == nil && slices.Equal(sorted(text), sorted(edited))
}

// BlockToMap returns the edit of d.Text that turns "key: |" and the YAML below it into a map with the given key.
func (d *Doc) BlockToMap(n *values.Node, key string) (source.Edit, bool) {
	inner := d.Embedded(n)
	isOwnBlock := n.Style == values.Block && n.Origin == nil
	holdsBareMap := inner.YAML.Err == nil && Is(inner.Root(), values.Object) && inner.YAML.Documents[0].Marker.Empty()
	if !isOwnBlock || !holdsBareMap {
		return source.Edit{}, false
	}
	rest := bytes.TrimLeft(d.Text.Bytes[n.Range.Start:], "|>+-0123456789")
	return source.Edit{Range: source.Range{Start: n.KeyRange.Start, End: len(d.Text.Bytes) - len(rest)}, Text: key + ":"}, true
}
