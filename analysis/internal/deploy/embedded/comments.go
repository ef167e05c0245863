package embedded

import (
	"bytes"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Comments returns the comments of a text, each with its "#" or the like. It returns none for a text that does not parse.
type Comments func(text []byte) []string

// ApplyKeepingComments makes edits, and writes the comments that they drop above the longest
// text that they write. It reports false if there is no place where those stay comments.
func ApplyKeepingComments(before []byte, edits []source.Edit, comments Comments) ([]byte, bool) {
	after, err := source.Apply(before, edits)
	if err != nil {
		return nil, false
	}
	all := comments(before)
	lost := without(all, comments(after))
	if len(lost) == 0 {
		return after, true
	}
	for _, offset := range placesOf(edits) {
		line := source.LineAt(after, offset)
		indent := string(after[line.Start : line.End-len(bytes.TrimLeft(after[line.Start:line.End], " \t"))])
		lines := WithLineEndsOf(after, indent+strings.Join(lost, "\n"+indent)+"\n")
		// Within a block of text or a heredoc, the lines would be no comments.
		if restored := slices.Concat(after[:line.Start], []byte(lines), after[line.Start:]); len(without(all, comments(restored))) == 0 {
			return restored, true
		}
	}
	return nil, false
}

// without returns the items that all has more often than some.
func without(all, some []string) []string {
	left := map[string]int{}
	for _, item := range some {
		left[item]++
	}
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool {
		left[item]--
		return left[item] >= 0
	})
}

// placesOf returns the offset of the first word of each edit once they are made, that of the longest text first.
func placesOf(edits []source.Edit) []int {
	var offsets []int
	lengths, growth := map[int]int{}, 0
	for _, e := range source.Sorted(edits) {
		words := strings.TrimLeft(e.Text, " \r\n")
		offset := e.Start + growth + len(e.Text) - len(words)
		offsets, lengths[offset] = append(offsets, offset), len(words)
		growth += len(e.Text) - (e.End - e.Start)
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return lengths[b] - lengths[a] })
	return offsets
}
