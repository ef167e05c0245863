package terraform

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// layers returns the layers of e, an element of the list of values. A nil e gives an opaque layer.
func (r resource) layers(e, list expression) []*release.Layer {
	var after []*release.Layer
	unread := func(cause *values.Cause) []*release.Layer {
		return []*release.Layer{release.UnreadLayer(spanOf(list.Range()), r.Label("values"), cause)}
	}
	cause := r.causeOf(cmp.Or(e, list))
	sensitive := false
	for range maxSteps {
		e = r.follow(e)
		if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && isCall(call, "sensitive", "nonsensitive", "chomp", "trimspace") {
			e, sensitive = call.Args[0], sensitive || call.Name == "sensitive"
		} else if condition, ok := e.(*hclsyntax.ConditionalExpr); ok {
			e, after = r.branch(condition), unread(otherBranch) // Other inputs take the other branch.
		} else {
			break
		}
	}
	layers, ok := r.document(e)
	if !ok {
		return unread(cause)
	}
	for _, l := range layers {
		l.Sensitive = l.Sensitive || sensitive
	}
	return append(layers, after...)
}

// document returns the layers of an expression that gives YAML.
func (r resource) document(e expression) ([]*release.Layer, bool) {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil, true
	case *hclsyntax.TemplateExpr:
		return []*release.Layer{tool.ParseDoc(r.textOf(e), tool.Dialect{}).Layer(valuesLabel(e))}, true
	case *hclsyntax.FunctionCallExpr:
		if isCall(e, "yamlencode", "jsonencode") {
			return r.objects(e.Args[0]), true
		}
		if path := r.textOf(r.follow(firstArgument(e, "file", "templatefile"))); path != nil {
			file := tool.ValuesFile{Path: release.Resolve(r.Dir(), path.String()), At: spanOf(e.Args[0].Range()), Absence: r.absence(e.Args[0])}
			if e.Name == "templatefile" {
				file.Template = maskTemplate
			}
			return []*release.Layer{r.Load(file)}, true
		}
	}
	return nil, false
}

// firstArgument returns the first argument of a call to one of the named functions, or nil.
func firstArgument(e expression, names ...string) expression {
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && isCall(call, names...) {
		return call.Args[0]
	}
	return nil
}

func valuesLabel(e expression) string { return "values in " + filepath.Base(e.Range().Filename) }

// objects returns the layers of what yamlencode is given: one for each argument of a merge().
func (r resource) objects(e expression) []*release.Layer {
	e = r.follow(e)
	parts := []expression{e}
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && isCall(call, "merge") {
		parts = call.Args
	}
	var layers []*release.Layer
	for _, part := range parts {
		l := r.object(r.follow(part))
		// merge() replaces whole keys, where Helm would merge what they hold.
		for _, lower := range layers {
			lower.Root.Children = slices.DeleteFunc(lower.Root.Children, func(n *values.Node) bool { return l.Root.Child(n.Step) != nil })
			release.UpdateValues(lower.Root)
		}
		layers = append(layers, l)
	}
	return layers
}

func (r resource) object(e expression) *release.Layer {
	b := builder{module: r.module}
	root := b.node(e)
	if !tool.Is(root, values.Object) {
		return release.UnreadLayer(spanOf(e.Range()), valuesLabel(e), r.causeOf(e))
	}
	release.UpdateValues(root)
	l := &release.Layer{Name: valuesLabel(e), Root: root, Opaque: len(b.gaps) > 0, Gaps: b.gaps}
	if object, ok := e.(*hclsyntax.ObjectConsExpr); ok {
		l.Editor = func(changes ...values.Change) (source.Edits, error) {
			f := r.fileOf(e)
			edit, err := f.editObject(object, root, changes)
			if err != nil {
				return nil, err
			}
			return f.editBlock(edit)
		}
		l.Cursor = func(file string, offset int) (yamldoc.Cursor, bool) { return keyAt(root, file, offset) }
	}
	return l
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

var hasFraction = regexp.MustCompile(`^(0|[1-9]\d*)\.\d+$`)

// builder makes the nodes of an HCL value.
type builder struct {
	*module
	gaps []release.Gap // the unknown keys
}

func (b *builder) node(e expression) *values.Node {
	n := &values.Node{File: e.Range().Filename, Range: rangeOf(e.Range()), Style: values.Flow}
	switch e := e.(type) {
	case *hclsyntax.ObjectConsExpr:
		n.Value = values.Map{}
		for _, item := range e.Items {
			b.addItem(n, item)
		}
		if len(n.Children) == 0 && len(e.Items) > 0 {
			n.SetUnknown(b.causeOf(e))
		}
	case *hclsyntax.TupleConsExpr:
		n.Value = []any{}
		for i, item := range e.Exprs {
			addChild(n, i, b.node(item))
		}
	default:
		value := b.eval(e)
		n = computed(value, n.Span())
		if !value.IsWhollyKnown() {
			setCause(n, b.causeOf(e))
		}
		// As in YAML, 1.10 is the number 1.1.
		if _, literal := e.(*hclsyntax.LiteralValueExpr); literal && values.TypeOf(n.Value).Numeric() && hasFraction.MatchString(b.source(e)) {
			n.Text, n.Style = b.source(e), values.Plain
		}
	}
	return n
}

func (b *builder) addItem(object *values.Node, item hclsyntax.ObjectConsItem) {
	key, known := text(b.eval(item.KeyExpr))
	if !known {
		b.gaps = append(b.gaps, release.Gap{Span: spanOf(item.KeyExpr.Range()), Cause: b.causeOf(item.KeyExpr)})
		return
	}
	n := b.node(item.ValueExpr)
	if earlier := object.Child(key); earlier != nil {
		n.Replaced = append(slices.Clone(earlier.Replaced), earlier)
		earlier.Replaced = nil
		object.Children = slices.DeleteFunc(object.Children, func(child *values.Node) bool { return child == earlier })
	}
	addChild(object, key, n)
	n.KeyRange = rangeOf(item.KeyExpr.Range())
}

// setCause gives the cause to each unknown value at or below n.
func setCause(n *values.Node, cause *values.Cause) {
	if n.IsUnknown() {
		n.Cause = cause
	}
	for _, child := range n.Children {
		setCause(child, cause)
	}
}

func addChild(parent *values.Node, step any, n *values.Node) {
	n.Parent, n.Step = parent, step
	if key, ok := step.(string); ok {
		n.KeyText, n.KeyStyle, n.KeyRange = key, values.Typed, n.Range
	}
	parent.Children = append(parent.Children, n)
}

// computed returns the nodes of a value, all on the expression that gives it.
func computed(v cty.Value, at source.Span) *values.Node {
	n := &values.Node{File: at.File, Range: at.Range, Style: values.Typed}
	n.Text, _ = text(v)
	switch t := v.Type(); {
	case !v.IsKnown():
		n.Value = values.Unknown{}
	case v.IsNull():
		n.Text = "null"
	case t == cty.String:
		n.Value = n.Text
	case t == cty.Bool:
		n.Value = v.True()
	case t == cty.Number:
		n.Value, _ = v.AsBigFloat().Float64()
	case t.IsObjectType() || t.IsMapType():
		n.Value = values.Map{}
		for key, item := range v.Elements() {
			addChild(n, key.AsString(), computed(item, at))
		}
	default:
		n.Value = []any{}
		for i, item := range v.AsValueSlice() {
			addChild(n, i, computed(item, at))
		}
	}
	return n
}
