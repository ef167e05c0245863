package argocd

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// dropNulls takes the nulls out of the layer of a valuesObject, as they are lost on the way to Helm, and keeps fixes from writing any.
func dropNulls(l *release.Layer) *release.Layer {
	var drop func(table *values.Node)
	drop = func(table *values.Node) {
		table.Children = slices.DeleteFunc(table.Children, func(n *values.Node) bool {
			if n.Value == nil {
				l.DroppedNulls = append(l.DroppedNulls, n)
				return true
			}
			if !tool.Is(n, values.Object) || len(n.Children) == 0 {
				return false
			}
			drop(n)
			return len(n.Children) == 0 // It would pass for a map that the user has written empty.
		})
	}
	drop(l.Root)
	l.WhyDropped, l.KeepsNull = "Argo CD drops a null in valuesObject", "a values string or a values file"
	release.UpdateValues(l.Root)
	if edit := l.Editor; edit != nil {
		l.Editor = func(changes ...values.Change) (source.Edits, error) {
			if slices.ContainsFunc(changes, writesNull) {
				return nil, release.ErrNotEditable
			}
			return edit(changes...)
		}
	}
	return l
}

func writesNull(c values.Change) bool {
	if c.Op != values.Set {
		return false
	}
	for _, value := range values.All(values.Map{"": c.Value}) {
		if value == nil {
			return true
		}
	}
	return false
}
