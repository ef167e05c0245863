package overlay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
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
	return p.pointer != nil && p.At("value") != nil && len(p.steps) > len(keys) && slices.Equal(p.steps[:len(keys)], keys)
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

// correction makes layers agree with Kustomize where a step does more than merge: it takes out
// what was deleted, and adds a layer with the lists that were changed and the values that were copied.
type correction struct {
	object *Object
	at     values.Path
	layers []*release.Layer
	// listItems are the layers of operations within a list. They only tell where its items come from.
	listItems []*release.Layer
	// origins maps the nodes of the added layer to the layers that they repeat.
	origins map[*values.Node]origin
}

type origin struct {
	layer *release.Layer
	path  values.Path
}

func (c *correction) apply(built values.Map) []*release.Layer {
	for _, l := range c.layers {
		keepOnly(l.Root, built)
		release.UpdateValues(l.Root)
	}
	c.origins = map[*values.Node]origin{}
	root := c.differences(nil, built, (&release.Release{Layers: c.layers}).Values(3))
	if root == nil {
		return c.layers
	}
	root.Step, root.KeyText, root.KeyRange = nil, "", source.Range{}
	release.UpdateValues(root)
	for _, l := range c.layers {
		removeOverridden(l.Root, root)
		release.UpdateValues(l.Root)
	}
	return append(c.layers, &release.Layer{Name: "patched values", Root: root, Editor: func(changes ...values.Change) (source.Edits, error) {
		return c.edit(root, changes)
	}})
}

// keepOnly takes the keys out of a layer that the built map lacks.
func keepOnly(n *values.Node, built values.Map) {
	if !tool.Is(n, values.Object) {
		return
	}
	n.Children = slices.DeleteFunc(n.Children, func(child *values.Node) bool {
		value, kept := built[child.Step.(string)]
		if inner, isMap := value.(values.Map); isMap {
			keepOnly(child, inner)
		}
		return !kept
	})
}

// removeOverridden takes the values out of a layer that the added one has, so that none is checked twice.
func removeOverridden(n, added *values.Node) {
	if !tool.Is(n, values.Object) {
		return
	}
	n.Children = slices.DeleteFunc(n.Children, func(child *values.Node) bool {
		other := added.Child(child.Step)
		if tool.Is(other, values.Object) {
			removeOverridden(child, other)
			return false
		}
		return other != nil
	})
}

// agrees reports whether a merged value is the built one, as far as it is known.
func agrees(merged, built any) bool {
	switch merged := merged.(type) {
	case values.Unknown:
		return true
	case values.Map:
		table, ok := built.(values.Map)
		return ok && maps.EqualFunc(merged, table, agrees)
	case []any:
		list, ok := built.([]any)
		return ok && slices.EqualFunc(merged, list, agrees)
	}
	return values.Equal(merged, built)
}

// differences returns a map with the entries of built that merged lacks or has otherwise, or nil.
func (c *correction) differences(path values.Path, built, merged values.Map) *values.Node {
	var children []*values.Node
	for _, key := range slices.Sorted(maps.Keys(built)) {
		have, found := merged[key]
		inner, isMap := built[key].(values.Map)
		below, wasMap := have.(values.Map)
		var child *values.Node
		switch {
		case embedded.HasHole(key): // The layer that has it is opaque.
		case isMap && wasMap:
			child = c.differences(path.Child(key), inner, below)
		case !found || !agrees(have, built[key]):
			child = c.trace(path.Child(key), built[key])
		}
		if child != nil {
			children = append(children, child)
		}
	}
	if children == nil {
		return nil
	}
	n := c.place(path, values.Map{})
	adopt(n, children...)
	return n
}

func adopt(parent *values.Node, children ...*values.Node) {
	for _, child := range children {
		child.Parent, parent.Children = parent, append(parent.Children, child)
	}
}

// trace returns the node of a built value, from the last layer that has it.
func (c *correction) trace(path values.Path, value any) *values.Node {
	for _, l := range slices.Backward(slices.Concat(c.layers, c.listItems)) {
		for _, n := range nodesAt(l.Root, path) {
			if agrees(n.Value, value) {
				repeated := c.repeat(l, n)
				repeated.Step = path[len(path)-1]
				return repeated
			}
		}
	}
	n := c.place(path, value)
	switch value := value.(type) {
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			adopt(n, c.trace(path.Child(key), value[key]))
		}
	case []any:
		for i, item := range value {
			adopt(n, c.trace(path.Child(i), item))
		}
	case string:
		n.Text = value
		if cause := c.object.Origin(c.at.Child(path...)).Text.CauseIn(value); cause != nil {
			n.SetUnknown(cause)
		}
	}
	return n
}

func (c *correction) repeat(l *release.Layer, original *values.Node) *values.Node {
	n := new(*original)
	n.Children, n.Replaced = nil, nil
	c.origins[n] = origin{l, original.Path()}
	for _, child := range original.Children {
		adopt(n, c.repeat(l, child))
	}
	return n
}

// place returns a node for a value that no layer has as it is, at the last part that writes there.
func (c *correction) place(path values.Path, value any) *values.Node {
	written := c.object.Origin(c.at.Child(path...))
	n := &values.Node{Value: value, File: written.Text.File, Range: written.Span(written.Node).Range}
	if !values.TypeOf(value).Collection() {
		n.Style = values.Typed
	}
	if len(path) > 0 {
		n.Step, n.KeyText = path[len(path)-1], path.Key()
	}
	if n.KeyText != "" {
		key := c.object.keyOrigin(c.at.Child(path...))
		n.KeyRange = key.Text.Range(cmp.Or(key.Node.KeyRange, key.Node.Range))
		if key.Text.File != n.File {
			n.KeyFile = key.Text.File
		}
	}
	return n
}

// edit passes new values on to the layer where the old ones are written.
func (c *correction) edit(root *values.Node, changes []values.Change) (source.Edits, error) {
	var layer *release.Layer
	changes = slices.Clone(changes)
	for i, change := range changes {
		from, ok := c.origins[root.Find(change.Path)]
		if layer = cmp.Or(layer, from.layer); !ok || change.Op != values.Set || from.layer != layer {
			return nil, release.ErrNotEditable
		}
		changes[i].Path = from.path
	}
	if layer == nil || layer.Editor == nil {
		return nil, release.ErrNotEditable
	}
	return layer.Editor(changes...)
}
