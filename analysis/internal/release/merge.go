package release

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Values merges the layers as the deploy tool and Helm do. An unknown node gives
// [values.Unknown], which hides what lower layers set there.
func (r *Release) Values(helm Helm) values.Map {
	merged := values.Map{}
	for _, l := range r.Layers {
		if l.Assigns != nil {
			path := l.replacedPath()
			merged = values.Apply(merged, values.SetTo(path, l.Root.Find(path).Value))
			continue
		}
		for _, root := range l.roots(helm) {
			table, _ := root.Value.(values.Map)
			merged = values.Merge(merged, table)
		}
	}
	return merged
}

// replacedPath returns where a set entry leaves nothing of the lower layers.
func (l *Layer) replacedPath() values.Path {
	if l.ReplacesList {
		return l.Assigns[:slices.IndexFunc(l.Assigns, values.IsIndex)]
	}
	return l.Assigns
}

// roots returns the documents that Helm reads.
func (l *Layer) roots(helm Helm) []*values.Node {
	roots := []*values.Node{l.Root}
	if helm == Helm4 {
		for _, d := range l.Later {
			roots = append(roots, d.Root)
		}
	}
	return roots
}

// Origin returns the topmost layer and node that supply the merged value at path, or nils.
func (r *Release) Origin(path values.Path, helm Helm) (*Layer, *values.Node) {
	for _, l := range slices.Backward(r.Layers) {
		for _, root := range slices.Backward(l.roots(helm)) {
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

// replaces reports whether n, the layer's deepest node on the way to path, hides what lower layers have there.
func (l *Layer) replaces(n *values.Node, depth int, path values.Path) bool {
	if l.Assigns != nil {
		return depth >= len(l.replacedPath())
	}
	return depth > 0 && (values.TypeOf(n.Value) != values.Object || path[:depth].InList())
}

// HasOpaqueLayer reports whether a layer may set keys that cannot be seen.
func (r *Release) HasOpaqueLayer() bool {
	return slices.ContainsFunc(r.Layers, func(l *Layer) bool { return l.Opaque })
}

// UnknownPaths lists the unknown nodes of every layer. Unlike the merged values,
// it includes those that a higher layer writes over. Here, db may have more keys than port:
//
//	db: ${database}    # the lower layer
//	db: {port: 5432}   # the higher layer
func (r *Release) UnknownPaths() []values.Path {
	var paths []values.Path
	for _, l := range r.Layers {
		for _, root := range l.roots(Helm4) {
			for n := range root.All() {
				if n.IsUnknown() {
					paths = append(paths, n.Path())
				}
			}
		}
	}
	return paths
}

// UpdateValues computes the Value of each map and list at or below n from its
// children, after some were added, dropped or found to be unknown.
func UpdateValues(n *values.Node) {
	for _, inner := range slices.Concat(n.Children, n.Replaced) {
		UpdateValues(inner)
	}
	switch n.Value.(type) {
	case values.Unknown:
		n.Text, n.Children = "", nil
	case values.Map:
		table := make(values.Map, len(n.Children))
		for _, child := range n.Children {
			table[child.Step.(string)] = child.Value
		}
		n.Value = table
	case []any:
		list := make([]any, 0, len(n.Children))
		for _, child := range n.Children {
			// The entry a[2]=x has no nodes for the items before its own.
			list = append(list, make([]any, child.Step.(int)-len(list))...)
			list = append(list, child.Value)
		}
		n.Value = list
	}
}
