package tool

import (
	"bytes"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Edits turns changes, with paths from base, into edits of the file. They change nothing
// outside base. Every comment stays, unless the changes only remove entries.
func (d *Doc) Edits(base *values.Node, changes ...values.Change) (source.Edits, error) {
	writes := slices.ContainsFunc(changes, func(c values.Change) bool { return c.Op != values.Remove })
	return d.edits(base, changes, writes)
}

// EditsKeepingComments is like [Doc.Edits], for the removal of entries that are written again elsewhere.
func (d *Doc) EditsKeepingComments(base *values.Node, changes ...values.Change) (source.Edits, error) {
	return d.edits(base, changes, true)
}

func (d *Doc) edits(base *values.Node, changes []values.Change, keepComments bool) (source.Edits, error) {
	edits, err := d.YAML.Edits(base, changes...)
	if err != nil {
		return nil, err
	}
	if keepComments && slices.ContainsFunc(d.YAML.Comments, func(c yamldoc.Comment) bool { return touches(edits, c.Range) }) {
		text, ok := embedded.ApplyKeepingComments(d.YAML.Text, edits, yamlComments)
		if !ok {
			return nil, release.ErrNotEditable
		}
		edits = embedded.Diff(d.YAML.Text, text)
	}
	touchesTemplate := slices.ContainsFunc(d.templatedLines, func(line source.Range) bool { return touches(edits, line) })
	if touchesTemplate || d.changesOutside(base, edits) {
		return nil, release.ErrNotEditable
	}
	return d.Text.Edits(edits...)
}

func touches(edits []source.Edit, r source.Range) bool {
	return slices.ContainsFunc(edits, func(e source.Edit) bool { return r.Start < e.End && e.Start < r.End })
}

func yamlComments(text []byte) []string {
	var comments []string
	if file := yamldoc.Parse(text); file.Err == nil {
		for _, c := range file.Comments {
			comments = append(comments, "#"+c.Text)
		}
	}
	return comments
}

// changesOutside reports whether edits reach, through an anchor, a field that is not like base:
//
//	spec:
//	  maxHistory: *kept
//	  values:
//	    history: &kept 3
//
// The values of other releases may change along, as every release of a file is checked.
func (d *Doc) changesOutside(base *values.Node, edits []source.Edit) bool {
	if base == nil || base.Parent == nil || !bytes.ContainsRune(d.YAML.Text, '&') {
		return false
	}
	text, err := source.Apply(d.YAML.Text, edits)
	if err != nil {
		return true
	}
	root := base
	for root.Parent != nil {
		root = root.Parent
	}
	edited := yamldoc.Parse(text).Documents
	i := slices.IndexFunc(d.YAML.Documents, func(doc yamldoc.Document) bool { return doc.Root == root })
	return i < 0 || i >= len(edited) || differsOutside(base, root, edited[i].Root)
}

func differsOutside(base, before, after *values.Node) bool {
	switch {
	case before.Range == base.Range || isSameField(before.Path(), base.Path()):
		return false
	case after == nil || len(before.Children) != len(after.Children):
		return true
	case len(before.Children) == 0:
		return !values.Equal(before.Value, after.Value)
	}
	return slices.ContainsFunc(before.Children, func(child *values.Node) bool { return differsOutside(base, child, after.Child(child.Step)) })
}

// isSameField reports whether two paths differ only in their indexes.
func isSameField(a, b values.Path) bool {
	return slices.EqualFunc(a, b, func(x, y any) bool { return x == y || (values.IsIndex(x) && values.IsIndex(y)) })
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
