package source

import (
	"errors"
	"testing"
)

func TestApply(t *testing.T) {
	got, err := Apply([]byte("abcdef"), []Edit{{Range{4, 6}, ""}, {Range{1, 3}, "X"}, {Range{1, 1}, "1"}, {Range{1, 1}, "2"}})
	if err != nil || string(got) != "a12Xd" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, ranges := range [][2]Range{{{0, 2}, {1, 3}}, {{0, 2}, {1, 1}}, {{}, {2, 1}}, {{}, {2, 4}}, {{}, {-1, 0}}} {
		if _, err := Apply([]byte("abc"), []Edit{{Range: ranges[0]}, {Range: ranges[1]}}); !errors.Is(err, ErrOverlap) {
			t.Errorf("%v: got %v", ranges, err)
		}
	}
}

func TestShift(t *testing.T) {
	edits := []Edit{{Range{5, 8}, "x"}, {Range{1, 1}, "ab"}}
	for offset, want := range map[int]int{0: 0, 1: 3, 5: 7, 7: 7, 8: 8, 9: 9} {
		if got := Shift(offset, edits); got != want {
			t.Errorf("Shift(%d) = %d, want %d", offset, got, want)
		}
	}
}

// FuzzApply checks that every byte outside the edits is found where Shift says.
func FuzzApply(f *testing.F) {
	f.Add("abcdef", 1, 3, "é", 3, 3, "\n")
	f.Fuzz(func(t *testing.T, text string, a, b int, first string, c, d int, second string) {
		edits := []Edit{{Range{a, b}, first}, {Range{c, d}, second}}
		got, err := Apply([]byte(text), edits)
		for i := 0; err == nil && i < len(text); i++ {
			if (i < a || i >= b) && (i < c || i >= d) && got[Shift(i, edits)] != text[i] {
				t.Fatalf("byte %d of %q is not at %d of %q", i, text, Shift(i, edits), got)
			}
		}
	})
}

func TestLines(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		text := []byte("a: 1" + newline + newline + "\t é: 2" + newline + "z")
		for n, want := range map[int]string{0: "a: 1", 1: "a: 1", 2: "", 3: "é: 2", 4: "z", 9: "z"} {
			r := Line(text, n)
			if string(text[r.Start:r.End]) != want || LineNumber(text, r.End) != min(max(n, 1), 4) {
				t.Errorf("%q: line %d is %v, on line %d", text, n, r, LineNumber(text, r.End))
			}
		}
		last := len(text) - 1
		for offset, want := range map[int]Range{-1: {0, 4}, 4: {0, 4}, 3 + len(newline): {0, 4}, last: {last, last + 1}, 99: {last, last + 1}} {
			if got := LineAt(text, offset); got != want {
				t.Errorf("%q: LineAt(%d) = %v, want %v", text, offset, got, want)
			}
		}
		if got := LineNumber(text, -1); got != 1 {
			t.Errorf("LineNumber(-1) = %d", got)
		}
	}
}
