// Package position converts between byte offsets and LSP's lines and characters.
//
// No conversion fails: what lies outside the text is moved to the nearest place inside it.
package position

import (
	"bytes"
	"slices"
	"sort"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// Encoding is the unit in which a client counts the characters of a line.
type Encoding = protocol.PositionEncodingKind

// Text is an immutable text with an index of its lines.
type Text struct {
	bytes       []byte
	encoding    Encoding
	starts      func() []int // the offset of each line
	checkpoints func() []checkpoint
}

// A checkpoint is an offset whose distance from the start of the text, in the client's units, is
// known. Counting from the nearest one keeps a conversion cheap in a file that is one long line.
type checkpoint struct{ offset, units int }

const checkpointEvery = 256 // bytes

// InBuffer returns the text of a document as the editor sent it.
func InBuffer(text []byte, e Encoding) *Text { return index(text, 0, e) }

// OnDisk returns the text of a file that the editor has not opened. Positions skip a byte order mark, as the editor will hide it.
func OnDisk(text []byte, e Encoding) *Text {
	return index(text, len(text)-len(bytes.TrimPrefix(text, []byte("\uFEFF"))), e)
}

func index(text []byte, first int, e Encoding) *Text {
	t := &Text{bytes: text, encoding: e}
	t.checkpoints = sync.OnceValue(t.findCheckpoints)
	t.starts = sync.OnceValue(func() []int {
		starts := append(make([]int, 0, 1+bytes.Count(text, []byte{'\n'})), first)
		if bytes.IndexByte(text, '\r') < 0 { // Each keystroke gives a new text, and searching is quicker than a loop over its bytes.
			end := 0
			for line := range bytes.Lines(text) {
				if end += len(line); line[len(line)-1] == '\n' {
					starts = append(starts, end)
				}
			}
			return starts
		}
		for i, b := range text {
			loneCR := b == '\r' && !bytes.HasPrefix(text[i+1:], []byte{'\n'})
			if b == '\n' || loneCR {
				starts = append(starts, i+1)
			}
		}
		return starts
	})
	return t
}

func (t *Text) findCheckpoints() []checkpoint {
	checkpoints := []checkpoint{{}}
	for c := checkpoints[0]; len(t.bytes)-c.offset > checkpointEvery; {
		c = t.advance(c, c.offset+checkpointEvery)
		checkpoints = append(checkpoints, c)
	}
	return checkpoints
}

// advance moves a checkpoint over the characters that end by offset.
func (t *Text) advance(c checkpoint, offset int) checkpoint {
	for c.offset < offset {
		size, units := t.charSize(c.offset)
		if c.offset+size > offset {
			break
		}
		c = checkpoint{c.offset + size, c.units + int(units)}
	}
	return c
}

// units counts the units between two offsets of a line.
func (t *Text) units(start, end int) int {
	if end-start <= checkpointEvery {
		return t.advance(checkpoint{offset: start}, end).units
	}
	upTo := func(offset int) int {
		checkpoints := t.checkpoints()
		i := sort.Search(len(checkpoints), func(i int) bool { return checkpoints[i].offset > offset })
		return t.advance(checkpoints[i-1], offset).units
	}
	return upTo(end) - upTo(start)
}

// Bytes returns the text, which must not be changed.
func (t *Text) Bytes() []byte { return t.bytes }

// line returns the offsets of a line's start and of its end, before the line break.
func (t *Text) line(n int) (start, end int) {
	starts := t.starts()
	start, end = starts[n], len(t.bytes)
	if n+1 < len(starts) {
		end = starts[n+1]
	}
	return start, start + len(bytes.TrimRight(t.bytes[start:end], "\r\n"))
}

func (t *Text) lineAt(offset int) int {
	n, exact := slices.BinarySearch(t.starts(), offset)
	if !exact {
		n = max(n-1, 0)
	}
	return n
}

// charSize returns the size of the character at offset, in bytes and in the client's units.
func (t *Text) charSize(offset int) (size int, units uint32) {
	r, size := utf8.DecodeRune(t.bytes[offset:])
	if t.encoding == protocol.PositionEncodingKindUTF8 {
		return size, uint32(size)
	}
	return size, uint32(utf16.RuneLen(r))
}

// Offset returns the offset of p. A position inside a character stands for its start.
func (t *Text) Offset(p protocol.Position) int {
	if int64(p.Line) >= int64(len(t.starts())) {
		return len(t.bytes)
	}
	offset, end := t.line(int(p.Line))
	for left := p.Character; offset < end; {
		size, units := t.charSize(offset)
		if units > left {
			break
		}
		offset, left = offset+size, left-units
	}
	return offset
}

// Position returns the position of offset.
func (t *Text) Position(offset int) protocol.Position {
	n := t.lineAt(offset)
	start, end := t.line(n)
	return protocol.Position{Line: uint32(n), Character: uint32(t.units(start, min(max(offset, start), end)))}
}

// Range returns the range between two offsets.
func (t *Text) Range(start, end int) protocol.Range {
	return protocol.Range{Start: t.Position(start), End: t.Position(max(start, end))}
}

// Span returns the offsets of r, in order.
func (t *Text) Span(r protocol.Range) (start, end int) {
	start, end = t.Offset(r.Start), t.Offset(r.End)
	return min(start, end), max(start, end)
}

// Line returns the start and the end of the line that holds offset, without its line break.
func (t *Text) Line(offset int) (start, end int) { return t.line(t.lineAt(offset)) }

// Replace returns a copy of the text with the bytes between two offsets replaced.
func (t *Text) Replace(start, end int, with string) *Text {
	text := make([]byte, 0, len(t.bytes)-(end-start)+len(with))
	return InBuffer(append(append(append(text, t.bytes[:start]...), with...), t.bytes[end:]...), t.encoding)
}

// Edit returns the edit that puts with between two offsets. No position lies between
// the halves of a CRLF, so an edit that starts or ends there is widened to cover both.
func (t *Text) Edit(start, end int, with string) protocol.TextEdit {
	if t.splitsCRLF(start) {
		start, with = start-1, "\r"+with
	}
	if t.splitsCRLF(end) {
		end, with = end+1, with+"\n"
	}
	return protocol.TextEdit{Range: t.Range(start, end), NewText: with}
}

func (t *Text) splitsCRLF(offset int) bool {
	return offset > 0 && offset < len(t.bytes) && string(t.bytes[offset-1:offset+1]) == "\r\n"
}
