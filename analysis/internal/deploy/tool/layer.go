package tool

import (
	"cmp"
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Layer returns all of d as a layer.
func (d *Doc) Layer(name string) *release.Layer {
	l := d.Inline(d.Root(), name)
	l.Syntax = d.Syntax()
	for _, later := range d.YAML.Documents[1:] {
		root, gaps := d.tree(later.Root)
		l.Opaque, l.Gaps = l.Opaque || len(gaps) > 0, append(l.Gaps, gaps...)
		l.Later = append(l.Later, yamldoc.Document{Root: root, Marker: d.Text.Range(later.Marker)})
	}
	t := values.TypeOf(d.Root().Value)
	isMap := t == values.Object || t == values.Null
	whole := source.Span{File: d.Text.File, Range: d.Text.Extent()}
	switch {
	case d.YAML.Err != nil && l.Syntax == nil: // A template is to blame.
		return release.UnreadLayer(whole, name, cmp.Or(d.WhyIncomplete(d.Root()), release.SyntaxError))
	case !isMap && d.IsUnknown(d.Root().Text):
		return release.UnreadLayer(whole, name, d.WhyUnknown(d.Root().Text))
	case isEncryptedAsBinary(d.Root()):
		return release.UnreadLayer(whole, name, SOPS)
	}
	if !isMap {
		if l.Syntax == nil {
			l.Syntax = d.notAMap(t)
		}
		l.Root, l.Editor = &values.Node{Value: values.Map{}, File: d.Text.File}, nil
	}
	if d.Text.Branches && !l.Opaque && d.Text.HasHole() {
		// A condition within a line may still write further lines.
		l.Hides(whole, d.Text.FirstCause())
	}
	if IsEncrypted(d.Root()) {
		// Any edit would break the file's checksum.
		l.Sensitive, l.Editor = true, nil
	}
	return l
}

// isEncryptedAsBinary reports whether SOPS has wrapped a whole file, as it does where it does not know the extension:
//
//	{"data": "ENC[...]", "sops": {...}}
func isEncryptedAsBinary(root *values.Node) bool {
	isWrapper := root.Style == values.Flow && len(root.Children) == 2
	return isWrapper && IsEncrypted(root) && Is(root.Child("data"), values.String)
}

func (d *Doc) notAMap(t values.Type) *yamldoc.SyntaxError {
	what := "a single value"
	if t == values.Array {
		what = "a list"
	}
	at := d.Root().Range
	at.End = min(at.End, source.LineAt(d.Text.Bytes, at.Start).End)
	return &yamldoc.SyntaxError{
		Range:   d.Text.Range(at),
		Message: fmt.Sprintf(`values must be a map of "key: value" entries, but this is %s`, what),
	}
}

// Inline returns the map at base as a layer.
func (d *Doc) Inline(base *values.Node, name string) *release.Layer {
	root, gaps := d.tree(base)
	return &release.Layer{
		Name: name, Root: root, Opaque: len(gaps) > 0, Gaps: gaps,
		Editor: func(changes ...values.Change) (source.Edits, error) { return d.Edits(base, changes...) },
		Cursor: func(file string, offset int) (yamldoc.Cursor, bool) { return d.cursor(base, file, offset) },
	}
}

// Map returns the layer of an attribute that must be a map. It is opaque if the attribute is anything else but null.
func (d *Doc) Map(n *values.Node, name string) *release.Layer {
	if Is(n, values.Object) || Is(n, values.Null) {
		return d.Inline(n, name)
	}
	return release.UnreadLayer(d.Span(n), name, cmp.Or(d.WhyUnknown(n.Text), WrongShape))
}

// Embedded returns the YAML in a string of d.
func (d *Doc) Embedded(n *values.Node) *Doc {
	inner := d.Dialect
	if inner.Render != nil {
		inner.Render, inner.Templated = nil, false // The string is rendered once, and as a whole.
	}
	return ParseDoc(d.Mask(d.Text.Scalar(n)), inner)
}

func (d *Doc) cursor(base *values.Node, file string, inFile int) (yamldoc.Cursor, bool) {
	offset, inText := d.Text.Offset(inFile)
	if !inText || file != d.Text.File {
		return yamldoc.Cursor{}, false
	}
	c, ok := yamldoc.CursorAt(d.YAML.Text, offset)
	prefix := base.Path()
	if !ok || !c.Parent.HasPrefix(prefix) {
		return yamldoc.Cursor{}, false
	}
	// Each document of a file can have its own spec.values.
	if base.Parent != nil && !d.holds(c.Document, base) {
		return yamldoc.Cursor{}, false
	}
	c.Parent, c.Word = c.Parent[len(prefix):], d.Text.Range(c.Word)
	return c, true
}

func (d *Doc) holds(document int, n *values.Node) bool {
	return document < len(d.YAML.Documents) && d.YAML.Documents[document].Root.Find(n.Path()) == n
}
