package tool

import (
	"bytes"
	"regexp"
	"slices"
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
}

// Dialect says what a deploy tool does to YAML before Helm reads it.
type Dialect struct {
	// Placeholder matches the scalars and keys that the tool replaces. It may be nil.
	Placeholder *regexp.Regexp
	// Templated reports that the tool renders {{ }} in strings.
	Templated bool
	// YAML12 reports that yes, no, on and off are strings.
	YAML12 bool
	// Patch reports that null and $patch act on the patched object instead of reaching Helm.
	Patch bool
}

// Variable matches ${name}, which Flux, envsubst and Terraform's templates replace.
var Variable = regexp.MustCompile(`\$\{[A-Za-z_][^}\n]*\}`)

// Mask returns text with a hole for each placeholder.
func (d Dialect) Mask(text *embedded.Text) *embedded.Text {
	if d.Templated {
		text = text.GoTemplate()
	}
	if d.Placeholder != nil {
		text = text.Mask(d.Placeholder)
	}
	return text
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
	return d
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
func (d *Doc) IsUnknown(text string) bool {
	hasAction := d.Templated && strings.Contains(text, "{{")
	hasPlaceholder := d.Placeholder != nil && d.Placeholder.MatchString(text)
	return hasAction || hasPlaceholder || embedded.HasHole(text)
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
	if values.TypeOf(n.Value).Collection() || d.IsUnknown(text) {
		return "", false
	}
	return text, true
}

// String is like [Doc.Lookup], with "" for a scalar that is unknown.
func (d *Doc) String(n *values.Node, keys ...string) string {
	text, _ := d.Lookup(n, keys...)
	return text
}

// Edits turns changes, with paths from base, into edits of the file.
func (d *Doc) Edits(base *values.Node, changes ...values.Change) (source.Edits, error) {
	edits, err := d.YAML.Edits(base, changes...)
	if err != nil {
		return nil, err
	}
	for _, e := range edits {
		if slices.ContainsFunc(d.templatedLines, func(line source.Range) bool { return line.Start < e.End && e.Start < line.End }) {
			return nil, release.ErrNotEditable
		}
	}
	return d.Text.Edits(edits...)
}

// BlockToMap returns the edit of d.Text that turns "key: |" and the YAML below it into a map with the given key.
func (d *Doc) BlockToMap(n *values.Node, key string) (source.Edit, bool) {
	inner := d.Embedded(n)
	isOwnBlock := n.Style == values.Block && n.Origin == nil
	holdsBareMap := inner.YAML.Err == nil && Is(inner.Root(), values.Object) && inner.YAML.Documents[0].Marker.Empty()
	if !isOwnBlock || !holdsBareMap {
		return source.Edit{}, false
	}
	rest := bytes.TrimLeft(d.Text.Bytes[n.Range.Start:], "|>+-0123456789")
	return source.Edit{Range: source.Range{Start: n.KeyRange.Start, End: len(d.Text.Bytes) - len(rest)}, Text: key + ":"}, true
}

// HasTemplatedLines reports whether a template may add lines to n.
func (d *Doc) HasTemplatedLines(n *values.Node) bool { return len(d.templatedLinesIn(n)) > 0 }

// templatedLinesIn returns those from the start of n to the next entry that is not part of it.
func (d *Doc) templatedLinesIn(n *values.Node) []source.Range {
	if len(d.templatedLines) == 0 {
		return nil
	}
	extent := d.extent(n)
	return slices.DeleteFunc(slices.Clone(d.templatedLines), func(line source.Range) bool { return !extent.Contains(line.Start) })
}

func (d *Doc) extent(n *values.Node) source.Range {
	extent := source.Range{End: len(d.Text.Bytes)}
	if n.Parent != nil {
		extent.Start = startOf(n)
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
	line := source.LineAt(d.Text.Bytes, err.Range.Start)
	if above := source.LineAt(d.Text.Bytes, line.Start-1); embedded.HasHole(string(d.Text.Bytes[above.Start:line.End])) {
		return nil
	}
	err.Range = d.Text.Range(err.Range)
	// A repair that cannot be written is left out.
	repair, _ := d.Text.Edits(err.Repair...)
	err.Repair = repair[d.Text.File]
	return &err
}

// At returns the node at the given keys below n, or nil. n may be nil.
func At(n *values.Node, keys ...string) *values.Node { return n.Find(values.Keys(keys...)) }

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
