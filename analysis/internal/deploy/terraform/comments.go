package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

func commentsIn(text []byte) []string {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // The caller parses the result.
	var comments []string
	for _, t := range tokens {
		if t.Type == hclsyntax.TokenComment {
			comments = append(comments, strings.TrimSpace(string(t.Bytes)))
		}
	}
	return comments
}

// applyKeepingComments makes edits, and writes the comments that they drop above the longest
// text that they write. It reports false if there is no place where those stay comments.
func applyKeepingComments(before []byte, edits []source.Edit) ([]byte, bool) {
	after, err := source.Apply(before, edits)
	if err != nil {
		return nil, false
	}
	all := commentsIn(before)
	lost := without(all, commentsIn(after))
	if len(lost) == 0 {
		return after, true
	}
	for _, offset := range placesOf(edits) {
		line, indent := source.LineAt(after, offset), indentAt(after, offset)
		lines := embedded.WithLineEndsOf(after, indent+strings.Join(lost, "\n"+indent)+"\n")
		// Within a heredoc, the lines would be no comments.
		if restored := slices.Concat(after[:line.Start], []byte(lines), after[line.Start:]); len(without(all, commentsIn(restored))) == 0 {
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
