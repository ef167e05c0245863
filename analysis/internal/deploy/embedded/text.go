// Package embedded handles text within text: YAML in a heredoc, a name in a
// quoted string, a template with its placeholders masked. It maps ranges and
// edits of the inner text back to the user's file.
//
// A hole is a part whose value is unknown. It is written as a marker word, so that the text around it still parses.
package embedded

import (
	"bytes"
	"fmt"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Text is a whole file, or text that is written within another Text. It is immutable once built.
type Text struct {
	File  string
	Bytes []byte
	// Branches reports that a hole stands for a condition or a loop, and so for any number of lines.
	Branches bool

	outer   *Text
	start   int // in outer
	depth   int
	quoting Quoting
	parts   []part
	holes   []string                 // each marker, followed by the outer text that it stands for
	causes  map[string]*values.Cause // by marker
}

// Quoting says how new text is written into the outer text.
type Quoting struct {
	Indent   string              // begins each line
	Escape   func(string) string // may be nil
	OneLine  bool                // a line break cannot be written
	ReadOnly bool
}

// part is a run of the inner text, and the outer text that it comes from.
type part struct {
	inner, outer source.Range
	kind         partKind
}

type partKind uint8

const (
	copied   partKind = iota // byte for byte
	escaped                  // an escape sequence or a hole
	computed                 // the value of an expression
)

// Whole returns the text of a file.
func Whole(file string, text []byte) *Text { return &Text{File: file, Bytes: text} }

// Inner begins an empty text at an offset of t. Its other methods append to it.
func (t *Text) Inner(start int, s Quoting) *Text {
	return &Text{File: t.File, Branches: t.Branches, outer: t, start: start, depth: t.depth + 1, quoting: s}
}

// Slice returns a range of t as a text of its own.
func (t *Text) Slice(r source.Range) *Text {
	inner := t.Inner(r.Start, Quoting{})
	inner.Copy(r)
	return inner
}

// Copy appends a range of the outer text as it stands.
func (t *Text) Copy(r source.Range) {
	if r.Empty() {
		return
	}
	if n := len(t.parts); n > 0 && t.parts[n-1].kind == copied && t.parts[n-1].outer.End == r.Start {
		t.Bytes = append(t.Bytes, t.outer.Bytes[r.Start:r.End]...)
		t.parts[n-1].inner.End, t.parts[n-1].outer.End = len(t.Bytes), r.End
		return
	}
	t.add(string(t.outer.Bytes[r.Start:r.End]), r, copied)
}

// Escaped appends what the escape sequence at r means.
func (t *Text) Escaped(meaning string, r source.Range) { t.add(meaning, r, escaped) }

// Computed appends the value of the expression at r. Edits may not touch it.
func (t *Text) Computed(value string, r source.Range) { t.add(value, r, computed) }

// Hole appends a marker for the expression at r, whose value is unknown.
// The marker is a plain word in every syntax, and no two are alike.
func (t *Text) Hole(r source.Range, cause *values.Cause) {
	marker := fmt.Sprintf("%s%dx%dx", markerPrefix, t.depth, len(t.holes))
	t.holes = append(t.holes, marker, string(t.outer.Bytes[r.Start:r.End]))
	if t.causes == nil {
		t.causes = map[string]*values.Cause{}
	}
	t.causes[marker] = cause
	t.add(marker, r, escaped)
}

// CauseIn returns the cause of the first hole in s, which is a part of t, or nil if there is none.
func (t *Text) CauseIn(s string) *values.Cause {
	if !HasHole(s) {
		return nil
	}
	marker := anyMarker.FindString(s)
	for at := t; at != nil; at = at.outer {
		if cause := at.causes[marker]; cause != nil {
			return cause
		}
	}
	return TemplateAction // The user's own text looks like a marker.
}

// FirstCause returns the cause of the first hole of t, or else of a text around it, or nil.
func (t *Text) FirstCause() *values.Cause {
	for at := t; at != nil; at = at.outer {
		if len(at.holes) > 0 {
			return at.causes[at.holes[0]]
		}
	}
	return nil
}

func (t *Text) add(text string, from source.Range, kind partKind) {
	inner := source.Range{Start: len(t.Bytes), End: len(t.Bytes) + len(text)}
	t.parts = append(t.parts, part{inner, from, kind})
	t.Bytes = append(t.Bytes, text...)
}

const markerPrefix = "valueslsHole"

// AnyHole is the marker for an unknown part of text that a program has printed.
const AnyHole = markerPrefix + "0x0x"

var (
	anyMarker = lazyregexp.New(markerPrefix + `\d+x\d+x`)
	holeLine  = lazyregexp.New(`(?m)^[ \t]*(` + anyMarker.String() + `[ \t]*)+\r?$`)
)

// ReplaceHoles returns s with other text in the place of each marker.
func ReplaceHoles(s, with string) string { return anyMarker.ReplaceAllLiteralString(s, with) }

// HasHole reports whether s holds the marker of an unknown value.
func HasHole(s string) bool { return strings.Contains(s, markerPrefix) }

// HasHoleAt reports whether a marker begins at an offset of s.
func HasHoleAt(s string, offset int) bool { return strings.HasPrefix(s[offset:], markerPrefix) }

// HasHole reports whether a part of t is unknown.
func (t *Text) HasHole() bool { return bytes.Contains(t.Bytes, []byte(markerPrefix)) }

// HoleLines returns the lines that consist of holes alone.
func (t *Text) HoleLines() []source.Range {
	var lines []source.Range
	for _, m := range holeLine.FindAllIndex(t.Bytes, -1) {
		lines = append(lines, source.LineAt(t.Bytes, m[0]))
	}
	return lines
}

func (t *Text) String() string { return string(t.Bytes) }

// IsWhole reports whether t is a file as it stands.
func (t *Text) IsWhole() bool { return t.outer == nil }

// Extent returns the range of the file that t comes from.
func (t *Text) Extent() source.Range { return t.Range(source.Range{End: len(t.Bytes)}) }

// Range returns the range of the file that r comes from.
func (t *Text) Range(r source.Range) source.Range {
	switch {
	case t.outer == nil:
		return r
	case r.Empty():
		at := t.after(r.Start)
		return t.outer.Range(source.Range{Start: at, End: at})
	}
	start := t.before(r.Start)
	return t.outer.Range(source.Range{Start: start, End: max(start, t.after(r.End))}) // A loop goes back in the outer text.
}

// before returns the outer offset at which the byte at offset begins.
func (t *Text) before(offset int) int {
	i := sort.Search(len(t.parts), func(i int) bool { return t.parts[i].inner.End > offset })
	if i == len(t.parts) {
		return t.after(offset)
	}
	p := t.parts[i]
	if p.kind == copied {
		return p.outer.Start + offset - p.inner.Start
	}
	return p.outer.Start
}

// after returns the outer offset at which the text up to offset ends.
// It differs from before by the indentation of a line.
func (t *Text) after(offset int) int {
	i := sort.Search(len(t.parts), func(i int) bool { return t.parts[i].inner.Start >= offset })
	if i == 0 {
		return t.start
	}
	p := t.parts[i-1]
	if p.kind == copied {
		return min(p.outer.Start+offset-p.inner.Start, p.outer.End)
	}
	return p.outer.End
}

// Span is like [Text.Range], with the file.
func (t *Text) Span(r source.Range) source.Span { return source.Span{File: t.File, Range: t.Range(r)} }

// Offset returns the offset in t of an offset in the file, if it lies in text that is written as it stands.
func (t *Text) Offset(inFile int) (int, bool) {
	if t.outer == nil {
		return inFile, true
	}
	offset, ok := t.outer.Offset(inFile)
	if ok && offset == t.start && len(t.parts) == 0 {
		return 0, true
	}
	i := sort.Search(len(t.parts), func(i int) bool { return t.parts[i].outer.Start > offset })
	if !ok || i == 0 {
		return 0, false
	}
	p := t.parts[i-1]
	if p.kind != copied || !p.outer.Contains(offset) {
		return 0, false
	}
	return p.inner.Start + offset - p.outer.Start, true
}
