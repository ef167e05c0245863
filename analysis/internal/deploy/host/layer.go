package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/excerpt"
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
		root, _ := d.tree(later.Root)
		l.Later = append(l.Later, yamldoc.Document{Root: root, Marker: d.Text.Range(later.Marker)})
	}
	switch t := values.TypeOf(d.Root().Value); {
	case d.YAML.Err != nil && l.Syntax == nil, t != values.Object && t != values.Null && d.IsUnknown(d.Root().Text):
		return release.OpaqueLayer(source.Span{File: d.Text.File, Range: d.Text.Extent()}, name)
	case t != values.Object && t != values.Null:
		if l.Syntax == nil {
			l.Syntax = d.notAMap(t)
		}
		l.Root, l.Editor = &values.Node{Value: values.Map{}, File: d.Text.File}, nil
	}
	l.Opaque = l.Opaque || d.Text.Branches
	if IsEncrypted(d.Root()) {
		// Any edit would break the file's checksum.
		l.Sensitive, l.Editor = true, nil
	}
	return l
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
	root, opaque := d.tree(base)
	return &release.Layer{
		Name: name, Root: root, Opaque: opaque,
		Editor: func(changes ...values.Change) (source.Edits, error) { return d.Edits(base, changes...) },
		Cursor: func(file string, offset int) (yamldoc.Cursor, bool) { return d.cursor(base, file, offset) },
	}
}

// Map returns the layer of an attribute that must be a map. It is opaque if the attribute is anything else but null.
func (d *Doc) Map(n *values.Node, name string) *release.Layer {
	if Is(n, values.Object) || Is(n, values.Null) {
		return d.Inline(n, name)
	}
	return release.OpaqueLayer(d.Place(n), name)
}

// Embedded returns the YAML in a string of d.
func (d *Doc) Embedded(n *values.Node) *Doc { return ParseDoc(d.Mask(d.Text.Scalar(n)), d.Dialect) }

func (d *Doc) cursor(base *values.Node, file string, inFile int) (yamldoc.Cursor, bool) {
	offset, inText := d.Text.Offset(inFile)
	if !inText || file != d.Text.File {
		return yamldoc.Cursor{}, false
	}
	c, ok := yamldoc.CursorAt(d.YAML.Text, offset)
	prefix := base.Path()
	if !ok || !c.Parent.HasPrefix(prefix) || base.Parent != nil && !d.holds(c.Document, base) {
		return yamldoc.Cursor{}, false
	}
	c.Parent, c.Word = c.Parent[len(prefix):], d.Text.Range(c.Word)
	return c, true
}

func (d *Doc) holds(document int, n *values.Node) bool {
	return document < len(d.YAML.Documents) && d.YAML.Documents[document].Root.Find(n.Path()) == n
}

// tree returns base as the root of values, with ranges in the file and
// placeholders marked. It reports whether some keys cannot be seen.
func (d *Doc) tree(base *values.Node) (root *values.Node, opaque bool) {
	if d.needsNoCopy(base) {
		return base, false
	}
	c := copier{Doc: d, copies: map[*values.Node]*values.Node{}}
	root = c.copy(base, nil)
	root.Step, root.KeyText, root.KeyRange, root.Replaced = nil, "", source.Range{}, nil
	if root.IsUnknown() {
		root.Value = base.Value // A layer with unknown keys is opaque instead.
	}
	for _, n := range c.copies {
		if origin, ok := c.copies[n.Origin]; ok {
			n.Origin = origin
		}
	}
	for _, gap := range d.gapsIn(base) {
		c.opaque = true
		if n := c.copies[filledBy(base, gap)]; n != nil && n != root {
			n.Value = values.Unknown{}
		}
	}
	release.UpdateValues(root)
	return root, c.opaque
}

// needsNoCopy reports whether base is a document of a file that Helm reads as it stands.
func (d *Doc) needsNoCopy(base *values.Node) bool {
	isWholeDocument := base.Parent == nil && base.File != "" && d.Text.IsWhole()
	return isWholeDocument && d.Dialect == Dialect{} && !IsEncrypted(base)
}

// filledBy returns the list, block string or empty value that a gap may continue, or nil.
func filledBy(n *values.Node, gap source.Range) *values.Node {
	for Is(n, values.Object) {
		var last *values.Node
		for _, child := range n.Children {
			if !child.Merged && startOf(child) < gap.Start {
				last = child
			}
		}
		n = last
	}
	if n != nil && (Is(n, values.Array) || n.Style == values.Block || n.Range.Empty()) {
		return n
	}
	return nil
}

type copier struct {
	*Doc
	copies map[*values.Node]*values.Node
	opaque bool
}

func (c *copier) copy(original, parent *values.Node) *values.Node {
	n := new(*original)
	c.copies[original] = n
	n.Parent, n.Children, n.Replaced = parent, nil, nil
	n.File = c.Text.File
	n.Range, n.KeyRange, n.MergeKey = c.Text.Range(n.Range), c.optional(n.KeyRange), c.optional(n.MergeKey)
	c.retype(n)
	for _, replaced := range original.Replaced {
		n.Replaced = append(n.Replaced, c.copy(replaced, parent))
	}
	for _, child := range original.Children {
		switch {
		case child.KeyText == "sops" && IsEncrypted(original):
		case c.IsUnknown(child.KeyText), c.Patch && strings.HasPrefix(child.KeyText, "$patch"):
			c.opaque = true
			// A map that lost its only keys would pass for an empty one.
			if !slices.ContainsFunc(original.Children, c.hasKnownKey) {
				n.Value = values.Unknown{}
			}
		default:
			n.Children = append(n.Children, c.copy(child, n))
		}
	}
	return n
}

func (c *copier) hasKnownKey(n *values.Node) bool { return !c.IsUnknown(n.KeyText) }

// optional maps a range that is zero where there is no such text.
func (c *copier) optional(r source.Range) source.Range {
	if r.Empty() {
		return source.Range{}
	}
	return c.Text.Range(r)
}

func (c *copier) retype(n *values.Node) {
	text, isString := n.Value.(string)
	encrypted := strings.HasPrefix(text, "ENC[AES256_GCM,")
	if isString && (encrypted || c.IsUnknown(text)) || c.Patch && n.Value == nil {
		n.Value = values.Unknown{}
	}
	if excerpt.HasHole(n.Comment + n.LineComment) {
		n.Comment, n.LineComment = "", ""
	}
	if !c.YAML12 {
		return
	}
	if _, isBool := n.Value.(bool); isBool && n.Style == values.Plain && isWord(n.Text) {
		n.Value = n.Text
	}
	if n.KeyStyle == values.Plain && (n.Step == "true" || n.Step == "false") && isWord(n.KeyText) {
		n.Step = n.KeyText
	}
}

// isWord reports whether a boolean of YAML 1.1 is a mere word to YAML 1.2.
func isWord(text string) bool {
	return !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
}
