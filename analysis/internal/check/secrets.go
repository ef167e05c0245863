package check

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// isHarmless reports whether the finding may repeat its value.
func (d *Draft) isHarmless() bool {
	return d.value.Node != nil && !d.landsInSecret() && !holdsSecret(d.value)
}

func (d *Draft) landsInSecret() bool { return d.field != nil && d.field.IsSecret() }

func holdsSecret(v Value) bool {
	if len(v.Children) == 0 {
		return v.Instance.IsSecret(v.Path)
	}
	for _, child := range v.Children {
		if holdsSecret(v.Entry(child)) {
			return true
		}
	}
	return false
}

// mayShowSecret reports whether an excerpt of the finding's line, or of its fix, could show a secret.
func (p *Pass) mayShowSecret(d *Draft) bool {
	if d.value.Node == nil {
		return false
	}
	if !d.isHarmless() {
		return true
	}
	// Other values share the line in a flow map: {user: 7, password: ...}
	top, line := d.value.Node, source.LineAt(p.Text(d.finding.File), d.finding.Start)
	for top.Parent != nil && top.Parent.Style == values.Flow {
		top = top.Parent
	}
	for node := range top.All() {
		if line.Contains(node.Range.Start) && len(node.Children) == 0 && p.IsSecret(node.Path()) {
			return true
		}
	}
	return false
}
