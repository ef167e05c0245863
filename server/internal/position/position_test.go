package position

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

const (
	utf16Units = protocol.PositionEncodingKindUTF16
	utf8Units  = protocol.PositionEncodingKindUTF8
)

func at(line, character uint32) protocol.Position {
	return protocol.Position{Line: line, Character: character}
}

func TestBothWays(t *testing.T) {
	// The bar marks the offset.
	for _, c := range []struct {
		text        string
		utf16, utf8 protocol.Position
	}{
		{"|", at(0, 0), at(0, 0)},
		{"a: é|", at(0, 4), at(0, 5)},
		{"😀: |1", at(0, 4), at(0, 6)},
		{"a\r\n日本|\r\n", at(1, 2), at(1, 6)},
		{"a\rb\n|", at(2, 0), at(2, 0)},
		{"\uFEFFa|", at(0, 2), at(0, 4)},
		{"é\n" + strings.Repeat("a😀é", 500) + "|b", at(1, 2000), at(1, 3500)},
		{"\xff|a", at(0, 1), at(0, 1)},
	} {
		offset := strings.Index(c.text, "|")
		for encoding, want := range map[Encoding]protocol.Position{utf16Units: c.utf16, utf8Units: c.utf8} {
			text := InBuffer([]byte(strings.Replace(c.text, "|", "", 1)), encoding)
			if got := text.Position(offset); got != want {
				t.Errorf("%q in %s: position %v, want %v", c.text, encoding, got, want)
			}
			if got := text.Offset(want); got != offset {
				t.Errorf("%q in %s: offset %d, want %d", c.text, encoding, got, offset)
			}
		}
	}
}

func TestPositionsOutsideTheTextMoveInside(t *testing.T) {
	text := InBuffer([]byte("a😀\r\nb"), utf16Units)
	for p, want := range map[protocol.Position]int{at(0, 2): 1, at(0, 99): 5, at(1, math.MaxUint32): 8, at(math.MaxUint32, 0): 8} {
		if got := text.Offset(p); got != want {
			t.Errorf("Offset(%v) = %d, want %d", p, got, want)
		}
	}
	for offset, want := range map[int]protocol.Position{-1: at(0, 0), 3: at(0, 1), 6: at(0, 3), 99: at(1, 1)} {
		if got := text.Position(offset); got != want {
			t.Errorf("Position(%d) = %v, want %v", offset, got, want)
		}
	}
}

func TestAnEditorHidesTheByteOrderMarkOfAFile(t *testing.T) {
	if got := OnDisk([]byte("\uFEFFa: 1"), utf16Units).Position(6); got != at(0, 3) {
		t.Errorf("got %v, want 0:3", got)
	}
}

func FuzzConversions(f *testing.F) {
	f.Add("a: é\r\n😀\rb\n", 5, uint32(1), uint32(1), true)
	f.Add("\uFEFF"+strings.Repeat("日😀\xffa", 90), 600, uint32(0), uint32(400), true)
	f.Add("\uFEFF\xf0\x9f\r\r\n", -3, uint32(7), uint32(0), false)
	f.Fuzz(func(t *testing.T, s string, offset int, line, character uint32, wide bool) {
		encoding := map[bool]Encoding{true: utf16Units, false: utf8Units}[wide]
		for _, text := range []*Text{InBuffer([]byte(s), encoding), OnDisk([]byte(s), encoding)} {
			for _, inside := range []int{text.Offset(at(line, character)), text.Offset(text.Position(offset))} {
				if inside < 0 || inside > len(s) || utf8.ValidString(s) && !utf8.ValidString(s[:inside]) {
					t.Fatalf("offset %d is not between characters", inside)
				}
				if again := text.Offset(text.Position(inside)); again != inside {
					t.Fatalf("offset %d came back as %d", inside, again)
				}
			}
		}
	})
}

// FuzzEdit checks that a client which applies our edit gets the text that we meant.
func FuzzEdit(f *testing.F) {
	f.Add("a: é\r\nb\r\n", uint(6), uint(9), "x")
	f.Fuzz(func(t *testing.T, s string, from, to uint, with string) {
		a, b := int(from%uint(len(s)+1)), int(to%uint(len(s)+1))
		start, end := min(a, b), max(a, b)
		if !utf8.ValidString(s[:start]) || !utf8.ValidString(s[start:end]) || !utf8.ValidString(s[end:]) {
			return
		}
		text := InBuffer([]byte(s), utf16Units)
		edit := text.Edit(start, end, with)
		first, last := text.Span(edit.Range)
		if got, want := string(text.Replace(first, last, edit.NewText).Bytes()), s[:start]+with+s[end:]; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
