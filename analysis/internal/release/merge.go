package release

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Placeholder stands for an unknown value within a list, where leaving it out would shift or break the item.
const Placeholder = "valuesls-unknown"

// Values merges the layers as the host and Helm do. Unknown nodes are left
// out, and hide what lower layers set there.
func (r *Release) Values(helmVersion int) values.Map {
	merged := values.Map{}
	for _, l := range r.Layers {
		if l.Assigns != nil {
			merged = assign(merged, l.Assigns, l.Root.Find(l.Assigns))
			continue
		}
		for _, root := range l.roots(helmVersion) {
			table, _ := root.Value.(values.Map)
			merged = values.Merge(merged, table)
			for _, p := range unknowns(root) {
				if !p.InList() {
					merged = without(merged, p)
				}
			}
		}
	}
	return merged
}

func assign(root values.Map, p values.Path, leaf *values.Node) values.Map {
	if !leaf.Unknown {
		return values.Apply(root, values.SetTo(p, leaf.Value))
	}
	root = values.Apply(root, values.SetTo(p, Placeholder))
	if p.InList() {
		return root
	}
	return without(root, p)
}

// without removes the key at p, and keeps its parents.
func without(root values.Map, p values.Path) values.Map {
	key := p[:1].Key()
	root = maps.Clone(root)
	if len(p) == 1 {
		delete(root, key)
	} else if inner, ok := root[key].(values.Map); ok {
		root[key] = without(inner, p[1:])
	}
	return root
}

// roots returns the documents that Helm reads.
func (l *Layer) roots(helmVersion int) []*values.Node {
	roots := []*values.Node{l.Root}
	if helmVersion >= 4 {
		for _, d := range l.Later {
			roots = append(roots, d.Root)
		}
	}
	return roots
}

// Origin returns the topmost layer and node that supply the merged value at path, or nils.
func (r *Release) Origin(path values.Path, helmVersion int) (*Layer, *values.Node) {
	for _, l := range slices.Backward(r.Layers) {
		for _, root := range slices.Backward(l.roots(helmVersion)) {
			n, depth := root, 0
			for ; depth < len(path) && n.Child(path[depth]) != nil; depth++ {
				n = n.Child(path[depth])
			}
			if depth == len(path) {
				return l, n
			}
			if l.replaces(n, depth, path) {
				return nil, nil
			}
		}
	}
	return nil, nil
}

// replaces reports whether n, the layer's last node on the way to path, hides what lower layers have there.
func (l *Layer) replaces(n *values.Node, depth int, path values.Path) bool {
	if l.Assigns != nil {
		return depth >= len(l.Assigns)
	}
	return depth > 0 && (n.Unknown || values.TypeOf(n.Value) != values.Object || path[:depth].InList())
}

// Unknowns lists the paths of the unknown nodes, and reports whether any layer is opaque.
func (r *Release) Unknowns() (paths []values.Path, opaque bool) {
	for _, l := range r.Layers {
		opaque = opaque || l.Opaque
		for _, root := range l.roots(4) {
			paths = append(paths, unknowns(root)...)
		}
	}
	return paths, opaque
}

func unknowns(root *values.Node) []values.Path {
	var paths []values.Path
	for n := range root.All() {
		if n.Unknown {
			paths = append(paths, n.Path())
		}
	}
	return paths
}

// Settle computes the Value of each map and list below and at n from its
// children, after some were added, dropped or found to be unknown.
func Settle(n *values.Node) { settle(n, false) }

func settle(n *values.Node, inList bool) {
	if n.Unknown {
		n.Value, n.Text, n.Children = Placeholder, "", nil
		return
	}
	switch n.Value.(type) {
	case values.Map:
		table := make(values.Map, len(n.Children))
		for _, child := range n.Children {
			if settle(child, inList); inList || !child.Unknown {
				table[child.Step.(string)] = child.Value
			}
		}
		n.Value = table
	case []any:
		list := make([]any, 0, len(n.Children))
		for _, child := range n.Children {
			settle(child, true)
			list = append(list, make([]any, child.Step.(int)-len(list))...)
			list = append(list, child.Value)
		}
		n.Value = list
	}
}
