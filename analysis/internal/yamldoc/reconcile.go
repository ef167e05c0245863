package yamldoc

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// matchesHelm reports whether n is one of the ways in which Helm reads its text.
// Of these two entries Helm keeps either by chance, while n always has the later:
//
//	1: a
//	"1": b
func matchesHelm(n *values.Node, want any) bool {
	if values.Equal(n.Value, want) {
		return true
	}
	for _, earlier := range n.Replaced {
		if earlier.KeyStyle != n.KeyStyle && matchesHelm(earlier, want) {
			return true
		}
	}
	table, _ := want.(values.Map)
	list, _ := want.([]any)
	if len(n.Children) == 0 || len(n.Children) != len(table)+len(list) {
		return false
	}
	return !slices.ContainsFunc(n.Children, func(child *values.Node) bool {
		item, ok := values.Get(want, values.Path{child.Step})
		return !ok || !matchesHelm(child, item)
	})
}

// reconcile makes n hold Helm's value. What the lexer missed gets an empty
// range at the start of its parent, rather than a wrong one.
func reconcile(n *values.Node, want any) {
	if values.Equal(n.Value, want) {
		return
	}
	found := make(map[any]*values.Node, len(n.Children))
	for _, child := range n.Children {
		found[child.Step] = child
	}
	if !values.TypeOf(want).Collection() || values.TypeOf(want) != values.TypeOf(n.Value) {
		n.Range.End, n.Text, n.Style, found = n.Range.Start, "", values.Typed, nil
	}
	list, isList := want.([]any)
	if isList && len(list) != len(found) {
		found = nil // the indexes cannot be trusted
	}
	written := n.Children
	n.Value, n.Children = want, nil
	for _, child := range written {
		if item, ok := values.Get(want, values.Path{child.Step}); ok && found != nil {
			reconcile(child, item)
			n.Children = append(n.Children, child)
		}
	}
	for step, item := range members(want) {
		if found[step] == nil {
			here := span(n.Range.Start, n.Range.Start)
			child := &values.Node{Parent: n, Step: step, KeyRange: here, Range: here}
			child.KeyText, _ = step.(string)
			reconcile(child, item)
			n.Children = append(n.Children, child)
		}
	}
}
