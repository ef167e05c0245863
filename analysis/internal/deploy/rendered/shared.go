package rendered

import (
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var word = lazyregexp.New(`[\w-]+`)

// NamedOutside returns a function for [Scope.IsShared]. It reports whether an action in a part of a text names a key.
// The actions within the ranges that hold values do not count.
func NamedOutside(text []byte, part source.Range, holdingValues func() []source.Range) func(key string) bool {
	named := sync.OnceValue(func() map[string]bool {
		words, ranges, own := map[string]bool{}, holdingValues(), text[part.Start:part.End]
		for _, m := range gotemplate.Action.FindAllIndex(own, -1) {
			if slices.ContainsFunc(ranges, func(r source.Range) bool { return r.Contains(part.Start + m[0]) }) {
				continue
			}
			for _, w := range word.FindAll(own[m[0]:m[1]], -1) {
				words[string(w)] = true
			}
		}
		return words
	})
	return func(key string) bool { return named()[key] }
}
