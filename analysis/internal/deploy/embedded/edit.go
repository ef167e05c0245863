package embedded

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

var errUnwritable = errors.New("this text is computed or folded, and cannot be edited in place")

// Edits turns edits of t into edits of the file.
func (t *Text) Edits(edits ...source.Edit) (source.Edits, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	if t.outer == nil {
		return source.Edits{t.File: edits}, nil
	}
	var mapped []source.Edit
	for _, whole := range joined(edits) {
		for _, e := range t.narrowed(whole) {
			outer := t.toOuter(e)
			if spansRounds := outer.End < outer.Start; spansRounds || !t.writable(e) {
				return nil, errUnwritable
			}
			mapped = append(mapped, trimmed(t.outer.Bytes, outer))
		}
	}
	return t.outer.Edits(mapped...)
}

// joined makes one of edits that touch, since both might claim the indentation between them.
func joined(edits []source.Edit) []source.Edit {
	var result []source.Edit
	for _, e := range source.Sorted(edits) {
		if n := len(result); n > 0 && result[n-1].End == e.Start {
			result[n-1].End, result[n-1].Text = e.End, result[n-1].Text+e.Text
		} else {
			result = append(result, e)
		}
	}
	return result
}

// narrowed turns an edit that only surrounds the old text into two insertions,
// so that an expression can be put in quotes.
func (t *Text) narrowed(e source.Edit) []source.Edit {
	before, after, surrounds := strings.Cut(e.Text, string(t.Bytes[e.Start:e.End]))
	if e.Empty() || !surrounds || before != after {
		return []source.Edit{e}
	}
	return []source.Edit{Insert(e.Start, before), Insert(e.End, after)}
}

func (t *Text) writable(e source.Edit) bool {
	if t.quoting.ReadOnly || (t.quoting.OneLine && strings.Contains(e.Text, "\n")) {
		return false
	}
	for _, p := range t.parts {
		inside := func(offset int) bool { return p.inner.Start < offset && offset < p.inner.End }
		splits := inside(e.Start) || inside(e.End)
		overlaps := p.inner.Start < e.End && e.Start < p.inner.End
		if p.kind != copied && splits {
			return false
		}
		if p.kind == computed && overlaps {
			return false
		}
	}
	return true
}

// toOuter returns e as an edit of the outer text.
func (t *Text) toOuter(e source.Edit) source.Edit {
	text := e.Text
	if t.quoting.Escape != nil {
		text = t.quoting.Escape(text)
	}
	var b strings.Builder
	atLineStart := t.beginsLine(e.Start)
	for line := range strings.Lines(text) {
		if atLineStart && strings.TrimRight(line, "\r\n") != "" {
			b.WriteString(t.quoting.Indent)
		}
		b.WriteString(line)
		atLineStart = strings.HasSuffix(line, "\n")
	}
	outer := source.Range{Start: t.after(e.Start), End: t.before(e.End)}
	switch {
	case atLineStart && t.beginsLine(e.End):
		outer.End = t.after(e.End) // The next line keeps its own indentation.
	case atLineStart && e.End < len(t.Bytes):
		b.WriteString(t.quoting.Indent)
	}
	text = WithLineEndsOf(t.outer.Bytes, b.String())
	return source.Edit{Range: outer, Text: strings.NewReplacer(t.holes...).Replace(text)}
}

func (t *Text) beginsLine(offset int) bool { return offset == 0 || t.Bytes[offset-1] == '\n' }

// WithLineEndsOf returns text with the line ends that file uses.
func WithLineEndsOf(file []byte, text string) string {
	if !bytes.Contains(file, []byte("\r\n")) {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
}

// Insert returns the edit that puts text at offset.
func Insert(offset int, text string) source.Edit {
	return source.Edit{Range: source.Range{Start: offset, End: offset}, Text: text}
}

// Diff returns small edits that turn before into after.
func Diff(before, after []byte) []source.Edit {
	var edits []source.Edit
	for _, e := range udiff.Lines(string(before), string(after)) {
		edits = append(edits, source.Edit{Range: source.Range{Start: e.Start, End: e.End}, Text: e.New})
	}
	edits = joined(edits)
	for i, e := range edits {
		edits[i] = trimmed(before, e)
	}
	return edits
}

// trimmed leaves out of e the ends that it does not change. It splits no character, line end or marker.
func trimmed(text []byte, e source.Edit) source.Edit {
	if HasHole(e.Text) {
		return e
	}
	for !e.Empty() && e.Text != "" && e.Text[0] != '\r' {
		_, size := utf8.DecodeRuneInString(e.Text)
		if !bytes.HasPrefix(text[e.Start:e.End], []byte(e.Text[:size])) {
			break
		}
		e.Start, e.Text = e.Start+size, e.Text[size:]
	}
	for !e.Empty() && e.Text != "" {
		_, size := utf8.DecodeLastRuneInString(e.Text)
		if strings.HasSuffix(e.Text, "\r\n") {
			size = 2
		}
		if !bytes.HasSuffix(text[e.Start:e.End], []byte(e.Text[len(e.Text)-size:])) {
			break
		}
		e.End, e.Text = e.End-size, e.Text[:len(e.Text)-size]
	}
	return e
}
