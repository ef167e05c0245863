package embedded

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Scalar returns the text of a YAML scalar that is written in t.
func (t *Text) Scalar(n *values.Node) *Text {
	value, isString := n.Value.(string)
	if !isString {
		value = n.Text
	}
	start, quoting := t.opening(n)
	inner := t.Inner(start, quoting)
	if n.Origin != nil || n.Aliased {
		// An edit would also change the other uses of the anchor.
		inner.quoting.ReadOnly = true
	}
	if !inner.align(value, n.Style) {
		return t.Value(value, n.Range)
	}
	return inner
}

// Value returns a text that the range r of t stands for as a whole. It cannot be edited.
func (t *Text) Value(value string, r source.Range) *Text {
	inner := t.Inner(r.Start, Quoting{ReadOnly: true})
	inner.Computed(value, r)
	return inner
}

// opening returns where the content of a scalar starts, and how more of it would be written.
func (t *Text) opening(n *values.Node) (int, Quoting) {
	raw := t.Bytes[n.Range.Start:n.Range.End]
	folded := bytes.IndexByte(raw, '\n') >= 0
	switch n.Style {
	case values.DoubleQuoted:
		return n.Range.Start + 1, Quoting{ReadOnly: folded, Escape: func(s string) string {
			quoted := strconv.Quote(s)
			return quoted[1 : len(quoted)-1]
		}}
	case values.SingleQuoted:
		return n.Range.Start + 1, Quoting{ReadOnly: folded, OneLine: true, Escape: strings.NewReplacer("'", "''").Replace}
	case values.Block:
		header, body, _ := bytes.Cut(raw, []byte("\n"))
		return min(n.Range.Start+len(header)+1, len(t.Bytes)), Quoting{Indent: indentOf(body), ReadOnly: !bytes.HasPrefix(header, []byte("|"))}
	}
	return n.Range.Start, Quoting{ReadOnly: folded, OneLine: true}
}

// indentOf returns the indentation of the first line that has content.
func indentOf(text []byte) string {
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) > 0 {
			return string(line[:len(line)-len(bytes.TrimLeft(line, " "))])
		}
	}
	return ""
}

// align builds t by finding each character of value in the outer text, and reports whether it could.
func (t *Text) align(value string, style values.Style) bool {
	raw := t.outer.Bytes
	for at := t.start; len(t.Bytes) < len(value); {
		atLineStart := at > 0 && raw[at-1] == '\n'
		if style == values.Block && atLineStart && bytes.HasPrefix(raw[at:], []byte(t.quoting.Indent)) {
			at += len(t.quoting.Indent)
		}
		if at >= len(raw) {
			return false
		}
		rest := value[len(t.Bytes):]
		next := source.Range{Start: at, End: min(at+escapeLength(raw[at:], style), len(raw))}
		switch c := raw[at]; {
		case c == '\\' && next.End > at+1 && isLineBreakOrTab(raw[at+1]):
			// An escaped line break stands for nothing.
		case c == '\r' && rest[0] != '\n' && rest[0] != ' ': // YAML drops it.
		case next.End > at+1:
			_, size := utf8.DecodeRuneInString(rest)
			t.Escaped(rest[:size], next)
		case c == rest[0]:
			t.Copy(next)
		case c == '\n' && rest[0] == ' ':
			t.Escaped(" ", next)
		case !isSpace(c):
			return false
		}
		at = next.End
	}
	return true
}

// escapeLength returns the number of bytes that stand for the character at the start of raw, or 1.
func escapeLength(raw []byte, style values.Style) int {
	switch {
	case bytes.HasPrefix(raw, []byte("\r\n")), style == values.SingleQuoted && raw[0] == '\'':
		return 2
	case style == values.DoubleQuoted && raw[0] == '\\' && len(raw) > 1:
		return 2 + HexDigitsAfter(raw[1])
	}
	return 1
}

// HexDigitsAfter returns the number of digits that follow a backslash and the given letter.
func HexDigitsAfter(letter byte) int {
	switch letter {
	case 'x':
		return 2
	case 'u':
		return 4
	case 'U':
		return 8
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || isLineBreakOrTab(c) }

func isLineBreakOrTab(c byte) bool { return c == '\n' || c == '\r' || c == '\t' }
