package terraform

import (
	"bytes"
	"slices"
	"sort"

	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// textLayer returns the layer of a string of YAML, of which something must be known.
func (c *configuration) textLayer(v *value, name string) *release.Layer {
	var l *release.Layer
	switch {
	case v.template != nil:
		return c.templateLayer(v.template, name)
	case v.file != nil:
		l = tool.ParseDoc(c.files[v.file.path].Text, tool.Dialect{}).Layer(name)
	default:
		l = tool.ParseDoc(c.textOf(v), tool.Dialect{}).Layer(name)
	}
	l.Sensitive = l.Sensitive || v.secret
	return l
}

// templateLayer returns the layer of a template, in which each value that is interpolated stands where it was written.
func (c *configuration) templateLayer(t *template, name string) *release.Layer {
	w := t.write()
	doc := tool.ParseDoc(w.Text, tool.Dialect{})
	l := doc.Layer(name)
	holdsSecret := slices.ContainsFunc(w.interpolations, func(i interpolation) bool { return i.secret })
	hasUntracedParts := l.Syntax != nil || len(l.Later) > 0
	mayHoldUntracedSecret := holdsSecret && hasUntracedParts
	l.Sensitive = l.Sensitive || t.secret || mayHoldUntracedSecret
	if l.Syntax != nil && t.hasDirectives {
		l.Syntax.Repair = nil // It might take in a directive.
		if w.hasJoinedLineAt(t.file, doc.YAML.Err) {
			l.Syntax.Message = "a ~ strips the line break after this text, so that the next line is joined to it and the YAML is broken: write %{ without the ~"
		}
	}
	if l.Editor == nil {
		return l
	}
	f := &originFinder{configuration: c, writtenTemplate: w}
	f.visit(l.Root, doc.Root())
	inText := l.Editor
	l.Editor = func(changes ...values.Change) (source.Edits, error) {
		edits, err := inText(changes...)
		if isHarmful := t.hasDirectives && touchesDirective(t.file, edits); err == nil && !isHarmful {
			return edits, nil
		}
		return f.editOrigin(changes)
	}
	return l
}

// strippingDirective matches the end of a line whose line break the next line strips.
var strippingDirective = lazyregexp.New(`^\r?\n%\{~`)

// hasJoinedLineAt reports whether the line of a syntax error, which may be nil, goes on with another line of the file:
//
//	enabled: true
//	%{~ if large ~}
//	size: 100Gi
func (w writtenTemplate) hasJoinedLineAt(f *file, err *yamldoc.SyntaxError) bool {
	if err == nil {
		return false
	}
	joined := w.Range(source.LineAt(w.Bytes, err.Range.Start))
	first := source.LineAt(f.Bytes, joined.Start)
	return joined.End > first.End && strippingDirective.Match(f.Bytes[first.End:])
}

func touchesDirective(f *file, edits source.Edits) bool {
	return slices.ContainsFunc(edits[f.File], func(e source.Edit) bool { return bytes.Contains(f.Bytes[e.Start:e.End], []byte("%{")) })
}

// originFinder moves the nodes that an interpolation gives to where their values were written.
type originFinder struct {
	*configuration
	writtenTemplate
	origins []origin
}

// origin is the value of an interpolation, and the path that it gives a value to.
type origin struct {
	path values.Path
	*value
}

// overlapping returns the interpolations that a range of the text has a part of.
func (f *originFinder) overlapping(r source.Range) []interpolation {
	all := f.interpolations
	first := sort.Search(len(all), func(i int) bool { return all[i].End > r.Start })
	last := sort.Search(len(all), func(i int) bool { return all[i].Start >= r.End })
	return all[first:max(first, last)]
}

// around returns the interpolation that holds all of a range, or nil.
func (f *originFinder) around(r source.Range) *interpolation {
	if found := f.overlapping(r); len(found) == 1 && found[0].Start <= r.Start && r.End <= found[0].End {
		return &found[0]
	}
	return nil
}

// visit goes through a node of the layer, and its twin whose ranges lie in the text.
func (f *originFinder) visit(n, inText *values.Node) {
	if inText == nil {
		return
	}
	isScalar := !values.TypeOf(n.Value).Collection()
	content := inText.Range
	if inText.Style == values.SingleQuoted || inText.Style == values.DoubleQuoted {
		content = source.Range{Start: content.Start + 1, End: content.End - 1}
	}
	f.markSecret(n, inText)
	if i := f.around(inText.KeyRange); i != nil {
		// The entry is one of those in ${yamlencode(...)}.
		if it, found := structureOf(i.value).child(n.Step); found {
			f.adopt(n, it.value)
			setKeySpan(n, it.key.at)
			f.origins = append(f.origins, origin{n.Path().Parent(), structureOf(i.value)})
			return
		}
	}
	if i := f.around(content); i != nil && !n.IsUnknown() && n.Parent != nil {
		isWholeScalar := content == i.Range || inText.Range == i.Range
		switch v := i.unspaced(); {
		case v.encodes != nil && (!isScalar || isWholeScalar):
			f.adopt(n, v.encodes)
			f.origins = append(f.origins, origin{n.Path(), v.encodes})
			return
		case isScalar && content == i.Range:
			// The quotes around the interpolation, or their lack, decide the type.
			n.TypedAt = n.Span()
			moveTo(n, i.at)
			f.origins = append(f.origins, origin{n.Path(), i.value})
		}
	}
	twins := make(map[any]*values.Node, len(inText.Children))
	for _, twin := range inText.Children {
		twins[twin.Step] = twin
	}
	for _, child := range n.Children {
		f.visit(child, twins[child.Step])
	}
}

func (f *originFinder) markSecret(n, inText *values.Node) {
	n.Sensitive = len(n.Children) == 0 && slices.ContainsFunc(f.overlapping(inText.Range), func(i interpolation) bool { return i.secret })
}

// structureOf returns the value that a text encodes, or else the text.
func structureOf(v *value) *value {
	if encoded := v.unspaced().encodes; encoded != nil {
		return encoded
	}
	return v
}

// adopt gives n and all below it the places of v.
func (f *originFinder) adopt(n *values.Node, v *value) {
	moveTo(n, v.at)
	n.Style, n.Sensitive = values.Typed, v.secret && len(n.Children) == 0
	for _, child := range n.Children {
		if it, found := v.child(child.Step); !found {
			f.adopt(child, computed(cty.DynamicVal, v.at, v))
		} else if f.adopt(child, it.value); it.key != nil {
			child.KeyStyle = values.Typed
			setKeySpan(child, it.key.at)
		}
	}
}

// moveTo changes where the value of n stands, and leaves its key.
func moveTo(n *values.Node, at source.Span) {
	key := n.KeySpan()
	n.File, n.Range = at.File, at.Range
	setKeySpan(n, key)
}

// editOrigin makes changes that all lie within the value of one interpolation.
func (f *originFinder) editOrigin(changes []values.Change) (source.Edits, error) {
	for _, o := range slices.Backward(f.origins) {
		if inner, ok := within(o.path, changes); ok {
			return f.editValue(o.value, inner)
		}
	}
	return nil, release.ErrNotEditable
}

// within returns changes with their paths starting below prefix. It reports false if one lies elsewhere.
func within(prefix values.Path, changes []values.Change) ([]values.Change, bool) {
	inner := make([]values.Change, len(changes))
	for i, c := range changes {
		if !c.Path.HasPrefix(prefix) || (c.Op == values.Move && !c.To.HasPrefix(prefix)) {
			return nil, false
		}
		if c.Path = c.Path[len(prefix):]; c.Op == values.Move {
			c.To = c.To[len(prefix):]
		}
		inner[i] = c
	}
	return inner, true
}
