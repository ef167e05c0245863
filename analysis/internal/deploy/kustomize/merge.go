package kustomize

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// merged returns two fresh layers as Kustomize merges them. A null in the upper one takes its key out of
// both, so that it never reaches Helm. The lower one, which may be nil, loses the keys that have no text.
func merged(lower, upper *release.Layer) []*release.Layer {
	upper.DroppedNulls = removeEntries(upper.Root, func(n *values.Node) bool { return n.Value == nil })
	upper.WhyDropped, upper.KeepsNull = "Kustomize drops a null when it merges valuesInline", "additionalValuesFiles"
	if lower == nil {
		return []*release.Layer{upper}
	}
	removeEntries(lower.Root, func(n *values.Node) bool {
		isDeleted := slices.ContainsFunc(upper.DroppedNulls, func(null *values.Node) bool { return null.Path().Equal(n.Path()) })
		return isDeleted || (n.Value == nil && n.Range.Empty())
	})
	return []*release.Layer{lower, upper}
}

// removeEntries takes the matching entries out of a map and the maps in it, and returns them.
func removeEntries(table *values.Node, matches func(*values.Node) bool) (removed []*values.Node) {
	if !tool.Is(table, values.Object) {
		return nil
	}
	table.Children = slices.DeleteFunc(table.Children, func(n *values.Node) bool {
		if matches(n) {
			removed = append(removed, n)
			return true
		}
		below := removeEntries(n, matches)
		removed = append(removed, below...)
		return len(below) > 0 && len(n.Children) == 0 // It would pass for a map that the user has written empty.
	})
	if table.Parent == nil {
		release.UpdateValues(table)
	}
	return removed
}
