package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxKnownKeys bounds a walk through a chart's keys, as a schema may refer to itself.
const maxKnownKeys = 20000

// knownPaths yields the paths that a chart knows, the shallow ones first.
func knownPaths(in *instance.Instance) iter.Seq[values.Path] {
	return func(yield func(values.Path) bool) {
		paths := []values.Path{nil}
		for i := 0; i < len(paths) && len(paths) < maxKnownKeys; i++ {
			for _, key := range in.Keys(paths[i]) {
				path := paths[i].Child(key)
				if !yield(path) {
					return
				}
				paths = append(paths, path)
			}
		}
	}
}

var wordOfKey = lazyregexp.New(`[A-Z]?[a-z]+|[A-Z]+`)

// sharedWords counts the words of one path that the other has too, in any key and in singular or plural: workers and worker.count share one.
func sharedWords(a, b values.Path) (n int) {
	wordsOf := func(p values.Path) (words []string) {
		for _, word := range wordOfKey.FindAllString(p.String(), -1) {
			words = append(words, strings.TrimSuffix(strings.ToLower(word), "s"))
		}
		return slices.Compact(slices.Sorted(slices.Values(words)))
	}
	others := wordsOf(b)
	for _, word := range wordsOf(a) {
		if slices.Contains(others, word) {
			n++
		}
	}
	return n
}
