package tmplindex

import "iter"

// Fields yields each field that a template spells, after the one before it in its chain, which may be "".
// It needs no chart, and shares its parse with the index that may follow.
func Fields(text []byte) iter.Seq2[string, string] {
	return func(yield func(parent, field string) bool) {
		for node := range Parse(text).nodes() {
			parent := ""
			for _, field := range fieldsOf(node) {
				if !yield(parent, field) {
					return
				}
				parent = field
			}
		}
	}
}
