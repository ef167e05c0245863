package gotemplate

import (
	"sort"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Action matches an action, and captures its first word. It allows for the braces that comments and strings may hold.
var Action = lazyregexp.New("(?s)\\{\\{-?\\s*(?:/\\*.*?\\*/\\s*-?|(\\w*)(?:\"(?:[^\"\\\\\\n]|\\\\.)*\"|`[^`]*`|.)*?)\\}\\}")

// extents holds the range of each action in order, which the parser does not tell.
// That of an action which opens or continues a block runs to the end of the block.
type extents []source.Range

func blocksOf(text string) extents {
	var (
		all  extents
		open [][]int // for each open block, its actions in all
	)
	for i, m := range Action.FindAllStringSubmatchIndex(text, -1) {
		all = append(all, source.Range{Start: m[0], End: m[1]})
		last := len(open) - 1
		switch keyword := text[max(m[2], 0):max(m[3], 0)]; {
		case opensBlock[keyword]:
			open = append(open, []int{i})
		case keyword == "else" && last >= 0:
			open[last] = append(open[last], i)
		case keyword == "end" && last >= 0:
			for _, action := range open[last] {
				all[action].End = m[1]
			}
			open = open[:last]
		}
	}
	return all
}

var opensBlock = map[string]bool{"if": true, "range": true, "with": true, "define": true, "block": true}

func (x extents) of(n parse.Node) source.Range {
	i := sort.Search(len(x), func(i int) bool { return x[i].Start > int(n.Position()) })
	if i == 0 {
		return source.Range{}
	}
	return x[i-1]
}
