package tool

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Doc is parsed YAML: a file, or text within one. The ranges of its nodes count bytes of Text.
type Doc struct {
	Text *embedded.Text
	YAML *yamldoc.File
	Dialect
	// templatedLines are the lines that a template fills with YAML, such as
	// "{{ toYaml .Values.env }}". The parser saw them blank.
	templatedLines []source.Range
	// extents holds the text of each document by its root, if there are templated lines.
	extents map[*values.Node]source.Range
}

// ParseDoc parses text that may have holes.
func ParseDoc(text *embedded.Text, dialect Dialect) *Doc {
	d := &Doc{Text: text, Dialect: dialect}
	parsed := text.Bytes
	if text.HasHole() {
		d.templatedLines, parsed = text.HoleLines(), bytes.Clone(parsed)
		for _, line := range d.templatedLines {
			copy(parsed[line.Start:], bytes.Repeat([]byte(" "), line.End-line.Start))
		}
	}
	d.YAML = parseYAML(nil, text.File, parsed)
	if len(d.templatedLines) > 0 {
		d.extents = documentExtents(d.YAML)
	}
	return d
}

func documentExtents(file *yamldoc.File) map[*values.Node]source.Range {
	extents, end := map[*values.Node]source.Range{}, len(file.Text)
	for i, doc := range slices.Backward(file.Documents) {
		start := 0
		if i > 0 {
			start = cmp.Or(doc.Marker.Start, doc.Root.Range.Start) // After "...", a document needs no marker.
		}
		extents[doc.Root], end = source.Range{Start: min(start, end), End: end}, min(start, end)
	}
	return extents
}

// With returns d in another dialect.
func (d *Doc) With(dialect Dialect) *Doc {
	other := *d
	other.Dialect = dialect
	return &other
}

// Root returns the first document.
func (d *Doc) Root() *values.Node { return d.YAML.Documents[0].Root }

// Span returns the span of a node's value in the file.
func (d *Doc) Span(n *values.Node) source.Span {
	return d.Text.Span(n.Range)
}

// KeySpan returns the span of a node's key in the file.
func (d *Doc) KeySpan(n *values.Node) source.Span {
	return d.Text.Span(n.KeyRange)
}

// IsUnknown reports whether text holds a placeholder.
func (d *Doc) IsUnknown(text string) bool { return d.WhyUnknown(text) != nil }

// WhyUnknown returns the cause of a placeholder in text, or nil if there is none.
func (d *Doc) WhyUnknown(text string) *values.Cause {
	return cmp.Or(d.Text.CauseIn(text), d.placeholderCause(text))
}

// WhyIncomplete returns the cause if a template or a syntax error may hide parts of n, and otherwise nil.
func (d *Doc) WhyIncomplete(n *values.Node) *values.Cause {
	if lines := d.templatedLinesIn(n); len(lines) > 0 {
		return d.causeOfLine(lines[0])
	}
	switch {
	case d.YAML.Err == nil:
		return nil
	case d.Text.FirstCause() != nil:
		return d.Text.FirstCause()
	}
	return release.SyntaxError
}

func (d *Doc) causeOfLine(line source.Range) *values.Cause {
	return d.Text.CauseIn(string(d.Text.Bytes[line.Start:line.End]))
}

// Lookup returns the text of the scalar at the given keys below n, or "" if
// there is none. It reports false if the scalar is there, but unknown.
func (d *Doc) Lookup(n *values.Node, keys ...string) (text string, known bool) {
	n = At(n, keys...)
	if n == nil || n.Value == nil {
		return "", true
	}
	text, isString := n.Value.(string)
	if !isString {
		text = n.Text
	}
	if n.IsUnknown() || values.TypeOf(n.Value).Collection() || d.IsUnknown(text) {
		return "", false
	}
	return d.rendered(text), true
}

// String is like [Doc.Lookup], with "" for a scalar that is unknown.
func (d *Doc) String(n *values.Node, keys ...string) string {
	text, _ := d.Lookup(n, keys...)
	return text
}

// Strings returns the items of the list at the given keys, without those that are empty or unknown.
func (d *Doc) Strings(n *values.Node, keys ...string) (texts []string) {
	for _, item := range Items(n, keys...) {
		if text := d.String(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// HasTemplatedLines reports whether a template may add lines to n.
func (d *Doc) HasTemplatedLines(n *values.Node) bool { return len(d.templatedLinesIn(n)) > 0 }

// templatedLinesIn returns those from the start of n to the next entry that is not part of it.
func (d *Doc) templatedLinesIn(n *values.Node) []source.Range {
	if len(d.templatedLines) == 0 {
		return nil
	}
	extent := d.extent(n)
	before := func(offset int) int {
		return sort.Search(len(d.templatedLines), func(i int) bool { return d.templatedLines[i].Start >= offset })
	}
	return d.templatedLines[before(extent.Start):before(extent.End+1)]
}

func (d *Doc) extent(n *values.Node) source.Range {
	root := n
	for root.Parent != nil {
		root = root.Parent
	}
	extent := d.extents[root]
	if n != root {
		extent.Start = min(startOf(n), extent.End)
	}
	for ; n.Parent != nil; n = n.Parent {
		for _, sibling := range n.Parent.Children {
			if start := startOf(sibling); start > extent.Start {
				extent.End = min(extent.End, start)
			}
		}
	}
	return extent
}

func startOf(n *values.Node) int {
	if n.KeyRange.Empty() {
		return n.Range.Start
	}
	return n.KeyRange.Start
}

// Syntax returns the document's syntax error with its ranges in the file, or nil.
// Where a template may be the cause, nothing is claimed.
func (d *Doc) Syntax() *yamldoc.SyntaxError {
	if d.YAML.Err == nil || len(d.templatedLines) > 0 || d.Text.Branches {
		return nil
	}
	err := *d.YAML.Err
	if d.holeMayExplain(source.LineAt(d.Text.Bytes, err.Range.Start)) || embedded.HasHole(err.Message+err.Title) {
		return nil
	}
	err.Range = d.Text.Range(err.Range)
	// A repair that cannot be written is left out.
	repair, _ := d.Text.Edits(err.Repair...)
	err.Repair = repair[d.Text.File]
	return &err
}

// holeMayExplain reports whether a line has a hole, or may belong to one on the line above:
//
//	env: {{ toYaml .Values.env | nindent 2 }}
//	  extra: true
func (d *Doc) holeMayExplain(line source.Range) bool {
	above := source.LineAt(d.Text.Bytes, line.Start-1)
	own, before := string(d.Text.Bytes[line.Start:line.End]), string(d.Text.Bytes[above.Start:above.End])
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	continuesAbove := indent(own) > indent(before) || strings.HasPrefix(own[indent(own):], "- ")
	return embedded.HasHole(own) || (embedded.HasHole(before) && continuesAbove)
}

// At returns the node at the given keys below n, or nil. n may be nil.
func At(n *values.Node, keys ...string) *values.Node {
	for _, key := range keys {
		n = n.Child(key)
	}
	return n
}

// Items returns the items of the list at the given keys below n.
func Items(n *values.Node, keys ...string) []*values.Node {
	if n = At(n, keys...); !Is(n, values.Array) {
		return nil
	}
	return n.Children
}

// Is reports whether n is there and has the given type.
func Is(n *values.Node, t values.Type) bool { return n != nil && values.TypeOf(n.Value) == t }

// IsTrue reports whether the value at the given keys below n is true.
func IsTrue(n *values.Node, keys ...string) bool {
	n = At(n, keys...)
	return n != nil && n.Value == true
}

// IsEncrypted reports whether SOPS has encrypted the document.
func IsEncrypted(root *values.Node) bool {
	mac := At(root, "sops", "mac")
	return mac != nil && strings.HasPrefix(mac.Text, "ENC[")
}

// RawText returns a scalar as it is written, with its placeholders. n may be nil.
func RawText(n *values.Node) string {
	if n == nil {
		return ""
	}
	return n.Text
}
