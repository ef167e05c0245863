package argocd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// selected returns the rows that a label selector, which may be nil, does not rule out.
func (g generator) selected(rows []row, selector *values.Node, labelsOf func(row) *rendered.Data) (kept []row) {
	if selector == nil {
		return rows
	}
	for _, r := range rows {
		if matches, known := g.matches(selector, labelsOf(r)); matches {
			r.mayNotExist = r.mayNotExist || !known
			kept = append(kept, r)
		}
	}
	return kept
}

// requirement is one condition of a label selector.
type requirement struct {
	key, operator string
	values        []*values.Node
}

func (g generator) requirements(selector *values.Node) (all []requirement) {
	if labels := selector.Child("matchLabels"); labels != nil {
		for _, n := range labels.Children {
			all = append(all, requirement{n.KeyText, "In", []*values.Node{n}})
		}
	}
	for _, n := range tool.Items(selector, "matchExpressions") {
		all = append(all, requirement{g.doc.String(n, "key"), g.doc.String(n, "operator"), tool.Items(n, "values")})
	}
	return all
}

// matches reports whether labels may match a selector, and whether that is certain.
func (g generator) matches(selector *values.Node, labels *rendered.Data) (matches, known bool) {
	known = true
	for _, r := range g.requirements(selector) {
		label := labels.At(r.key)
		isUnknown := func(n *values.Node) bool { return g.doc.IsUnknown(n.Text) }
		isKeyKnown := r.key != "" && !strings.Contains(r.key, "{{") && !g.doc.IsUnknown(r.key)
		if label.Cause() != nil || !isKeyKnown || slices.ContainsFunc(r.values, isUnknown) {
			known = false
			continue
		}
		isIn := label != nil && slices.ContainsFunc(r.values, func(n *values.Node) bool { return g.doc.String(n) == fmt.Sprint(label.Value()) })
		if holds := map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": label != nil, "DoesNotExist": label == nil}; !holds[r.operator] {
			return false, true
		}
	}
	return true, known
}
