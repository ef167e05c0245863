package overlay

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Layers returns the map at the given keys as layers, one for each part that writes there.
// Merged, they give what Kustomize gives. Only the given placeholders are unknown in them.
func (o *Object) Layers(r resource.Reader, placeholders []tool.Placeholder, keys ...string) []*release.Layer {
	at := values.Keys(keys...)
	var layers, listItems []*release.Layer
	for _, p := range o.Written() {
		own := p.Dialect
		own.Placeholders = placeholders
		p.Doc = p.With(own)
		switch nodes := p.nodesAt(at); {
		case len(nodes) > 0:
			l := r.Map(p.Doc, nodes[0])
			l.Name = p.Label("values")
			layers = append(layers, l)
		case p.writesBelow(keys):
			l, inList := p.operationLayer(len(keys), o.Value)
			if inList {
				listItems = append(listItems, l)
			} else {
				layers = append(layers, l)
			}
		}
	}
	if !o.IsBuilt {
		return layers
	}
	built, _ := values.Get(o.Value, at)
	table, _ := built.(values.Map)
	return (&correction{object: o, at: at, layers: layers, listItems: listItems}).apply(table)
}

// writesBelow reports whether the part is an operation that writes a value below the given keys.
func (p Part) writesBelow(keys []string) bool {
	isWritingOperation := p.pointer != nil && p.At("value") != nil
	return isWritingOperation && len(p.steps) > len(keys) && slices.Equal(p.steps[:len(keys)], keys)
}

// operationLayer returns the layer of an operation, without the first steps of its path, and whether that leads into a list:
//
//   - op: add
//     path: /spec/values/image/tag
//     value: v2
func (p Part) operationLayer(skipped int, built values.Map) (l *release.Layer, inList bool) {
	l = p.Inline(p.Node, p.Label("patch"))
	leaf, pointer := l.Root.Child("value"), p.Text.Scalar(p.pointer)
	l.Root = &values.Node{File: leaf.File, Range: p.Span(p.pointer).Range}

	var whole values.Path
	parent, start := l.Root, 1
	for i, written := range strings.Split(pointer.String(), "/")[1:] {
		key := pointer.Range(source.Range{Start: start, End: start + len(written)})
		start += len(written) + 1
		n := &values.Node{File: leaf.File, Range: key}
		if i == len(p.steps)-1 {
			n = leaf
		}
		n.Parent, n.Step, n.KeyText, n.KeyRange = parent, p.steps[i], p.steps[i], key
		container, _ := values.Get(built, whole)
		if parent.Value = any(values.Map{}); isIndex(p.steps[i]) && values.TypeOf(container) != values.Object {
			parent.Value, n.Step, inList = []any{}, 0, true
		}
		if whole = whole.Child(n.Step); i >= skipped {
			parent.Children, parent = []*values.Node{n}, n
		}
	}
	release.UpdateValues(l.Root)

	path, value := whole[skipped:], p.At("value")
	l.Editor = func(changes ...values.Change) (source.Edits, error) { return p.editValue(path, changes) }
	cursor := p.Inline(value, "").Cursor
	l.Cursor = func(file string, offset int) (yamldoc.Cursor, bool) {
		c, ok := cursor(file, offset)
		c.Parent = path.Child(c.Parent...)
		return c, ok && p.Span(value).Contains(offset)
	}
	return l, inList
}

// editValue makes changes within the value of an operation, which lies at path. The operation's own path is left alone.
func (p Part) editValue(path values.Path, changes []values.Change) (source.Edits, error) {
	changes = slices.Clone(changes)
	isInside := func(other values.Path) bool { return len(other) > len(path) && other.HasPrefix(path) }
	if len(changes) == 1 && changes[0].Op == values.Set && changes[0].Path.Equal(path) {
		changes[0].Path = values.Keys("value")
		return p.Edits(p.Node, changes...)
	}
	for i, c := range changes {
		if !isInside(c.Path) || (c.Op == values.Move && !isInside(c.To)) {
			return nil, release.ErrNotEditable
		}
		if changes[i].Path = c.Path[len(path):]; c.Op == values.Move {
			changes[i].To = c.To[len(path):]
		}
	}
	return p.Edits(p.At("value"), changes...)
}
