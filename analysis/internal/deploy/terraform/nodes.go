package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// objectLayer returns the layer of what yamlencode or jsonencode is given.
func (c *configuration) objectLayer(v *value, name string) *release.Layer {
	b := builder{configuration: c}
	root := b.node(v)
	release.UpdateValues(root)
	return &release.Layer{
		Name: name, Root: root, Opaque: len(b.gaps) > 0, Gaps: b.gaps,
		Editor: func(changes ...values.Change) (source.Edits, error) { return c.editValue(v, changes) },
		Cursor: func(file string, offset int) (yamldoc.Cursor, bool) { return keyAt(root, file, offset) },
	}
}

// builder makes the nodes of a value.
type builder struct {
	*configuration
	gaps []release.Gap // the unknown keys
}

func (b *builder) node(v *value) *values.Node {
	n := &values.Node{File: v.at.File, Range: v.at.Range, Style: values.Typed}
	switch {
	case v.isMap():
		n.Value = values.Map{}
		for _, it := range v.items {
			b.addEntry(n, it)
		}
	case !v.IsKnown():
		n.SetUnknown(v.cause)
	case v.isList():
		n.Value = []any{}
		for i, it := range v.items {
			child := b.item(it)
			child.Parent, child.Step = n, i
			n.Children = append(n.Children, child)
		}
	default:
		b.setScalar(n, v)
	}
	switch v.expr.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		n.Style = values.Flow
	}
	return n
}

func (b *builder) item(it item) *values.Node {
	n := b.node(it.value)
	if use := it.use(); it.typed && use != nil && use != it.expr {
		n.TypedAt = spanOf(use.Range())
	}
	return n
}

func (b *builder) addEntry(parent *values.Node, it item) {
	if it.spread {
		b.gaps = append(b.gaps, release.Gap{Span: it.at, Cause: it.cause})
		return
	}
	entry := func(it item) *values.Node {
		n := b.item(it)
		n.Parent, n.Step, n.KeyText, n.KeyStyle = parent, it.name(), it.name(), values.Typed
		setKeySpan(n, it.key.at)
		return n
	}
	n := entry(it)
	for _, earlier := range it.replaced {
		n.Replaced = append(n.Replaced, entry(earlier))
	}
	parent.Children = append(parent.Children, n)
}

func setKeySpan(n *values.Node, at source.Span) {
	if n.KeyFile, n.KeyRange = at.File, at.Range; at.File == n.File {
		n.KeyFile = ""
	}
}

var hasFraction = lazyregexp.New(`^(0|[1-9]\d*)\.\d+$`)

func (b *builder) setScalar(n *values.Node, v *value) {
	n.Text, _ = text(v.Value)
	n.Sensitive = v.secret
	switch t := v.Type(); {
	case v.IsNull():
		n.Text = "null"
	case t == cty.String:
		n.Value = n.Text
	case t == cty.Bool:
		n.Value = v.True()
	case t == cty.Number:
		n.Value, _ = v.AsBigFloat().Float64()
		// As in YAML, 1.10 is the number 1.1.
		if own := b.files[v.at.File].Bytes[v.at.Start:v.at.End]; hasFraction.Match(own) {
			n.Text, n.Style = string(own), values.Plain
		}
	}
}

// use returns the expression that gives an item its value in an object or list, or nil.
func (it item) use() expression {
	if name, isKey := it.step.(string); isKey {
		return field(it.in, name)
	}
	if list, ok := it.in.(*hclsyntax.TupleConsExpr); ok {
		return list.Exprs[it.step.(int)]
	}
	return nil
}

// keyAt finds the key of an object that is being typed. HCL gives no tree until its "=" and value are there.
func keyAt(root *values.Node, file string, offset int) (yamldoc.Cursor, bool) {
	for n := range root.All() {
		if n.KeySpan().File != file || !n.KeyRange.Contains(offset) || !hasBareKey(n) {
			continue
		}
		c := yamldoc.Cursor{Parent: n.Parent.Path(), Word: n.KeyRange, HasColon: true}
		for _, sibling := range n.Parent.Children {
			if sibling != n {
				c.Siblings = append(c.Siblings, sibling.KeyText)
			}
		}
		return c, true
	}
	return yamldoc.Cursor{}, false
}

// hasBareKey reports whether the key is written as just its text, and is neither quoted nor computed.
func hasBareKey(n *values.Node) bool {
	return n.KeyText != "" && n.KeyRange.End-n.KeyRange.Start == len(n.KeyText) && n.KeyRange != n.Range
}
