package overlay

import (
	"cmp"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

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
