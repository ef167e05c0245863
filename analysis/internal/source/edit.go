// Package source reads the user's files, saved or not, and edits their text.
//
// Every offset counts bytes of the UTF-8 text that [Files.Read] returns.
package source

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Range is the half-open span of bytes [Start, End).
type Range struct{ Start, End int }

// Contains reports whether offset lies in r or touches its end, as a cursor does.
func (r Range) Contains(offset int) bool { return r.Start <= offset && offset <= r.End }

// Empty reports whether r spans no text.
func (r Range) Empty() bool { return r.End <= r.Start }

// Span is a range in a file.
type Span struct {
	// File is an absolute path, or a flag such as "--set". It is empty for no place at all.
	File string
	Range
}

// Edits are the edits of several files, by path.
type Edits map[string][]Edit

// Edit replaces a range with new text.
type Edit struct {
	Range
	Text string
}

// ErrOverlap is returned for edits that overlap or leave the text.
var ErrOverlap = errors.New("the edits overlap")

// Apply returns text with the edits made. Insertions at one offset keep their order.
func Apply(text []byte, edits []Edit) ([]byte, error) {
	out, done := make([]byte, 0, len(text)), 0
	for _, e := range Sorted(edits) {
		if e.Start < done || e.End < e.Start || e.End > len(text) {
			return nil, ErrOverlap
		}
		out = append(append(out, text[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, text[done:]...), nil
}

// Sorted returns the edits in the order of the text.
func Sorted(edits []Edit) []Edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
}

// Inverse returns edits of the edited text that take it back to its former layout, with spaces for the former text.
func Inverse(edits []Edit) []Edit {
	undo, grown := Sorted(edits), 0
	for i, e := range undo {
		undo[i] = Edit{Range{e.Start + grown, e.Start + grown + len(e.Text)}, strings.Repeat(" ", e.End-e.Start)}
		grown += len(e.Text) - (e.End - e.Start)
	}
	return undo
}

// Shift returns where offset lies once the edits are made. An offset inside
// replaced text moves to the start of the replacement.
func Shift(offset int, edits []Edit) int {
	shifted := offset
	for _, e := range edits {
		switch {
		case e.End <= offset:
			shifted += len(e.Text) - (e.End - e.Start)
		case e.Start < offset:
			shifted -= offset - e.Start
		}
	}
	return shifted
}

// LineAt returns the line that holds offset, without its line end. As in YAML
// and in editors, a line ends in "\n", "\r\n" or "\r".
func LineAt(text []byte, offset int) Range {
	offset = clamp(text, offset)
	line := Range{Start: bytes.LastIndexAny(text[:offset], "\r\n") + 1, End: len(text)}
	if i := bytes.IndexAny(text[offset:], "\r\n"); i >= 0 {
		line.End = offset + i
	}
	return line
}

// clamp moves offset into the text, and out of the middle of a line end.
func clamp(text []byte, offset int) int {
	offset = min(max(offset, 0), len(text))
	if offset > 0 && bytes.HasPrefix(text[offset-1:], crlf) {
		offset--
	}
	return offset
}

var crlf = []byte("\r\n")

// Line returns the 1-based line n without its indentation, or the last line if there are fewer.
func Line(text []byte, n int) Range {
	line := LineAt(text, 0)
	for ; n > 1 && line.End < len(text); n-- {
		if bytes.HasPrefix(text[line.End:], crlf) {
			line.End++
		}
		line = LineAt(text, line.End+1)
	}
	line.Start = line.End - len(bytes.TrimLeft(text[line.Start:line.End], " \t"))
	return line
}

// LineNumber returns the 1-based number of the line that holds offset.
func LineNumber(text []byte, offset int) int {
	before := text[:clamp(text, offset)]
	return 1 + bytes.Count(before, []byte{'\n'}) + bytes.Count(before, []byte{'\r'}) - bytes.Count(before, crlf)
}
