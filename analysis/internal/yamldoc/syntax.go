package yamldoc

import (
	"iter"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type elementKind uint8

const (
	scalarElement elementKind = iota
	aliasElement
	mapElement
	listElement
)

// element is a key or value as written, before aliases, merge keys and duplicates are resolved.
type element struct {
	source.Range              // without anchor and tag
	anchor, tag  source.Range // with their "&" and "!"
	entries      []entry
	value        any // of a scalar
	kind         elementKind
	style        values.Style
}

// entry is a key with its value, or a list item.
type entry struct {
	start int      // of the key or dash
	mark  int      // the end of the colon or dash, if there is one, else of the key
	key   *element // nil in a list
	value *element
}

// outer returns the range of e with its anchor and tag.
func (e *element) outer() source.Range {
	r := e.Range
	for _, property := range [...]source.Range{e.anchor, e.tag} {
		if !property.Empty() {
			r.Start = min(r.Start, property.Start)
		}
	}
	return r
}

// isBlock reports whether e is a map or list that is laid out by indentation.
func (e *element) isBlock() bool {
	return (e.kind == mapElement || e.kind == listElement) && e.style != values.Flow
}

// isSimpleScalar reports whether e is a plain or quoted scalar that has text and no tag.
func (e *element) isSimpleScalar() bool {
	if e.kind != scalarElement || e.style == values.Block {
		return false
	}
	return !e.Empty() && e.tag.Empty()
}

// all yields e and every key and value in it, in the order written.
func (e *element) all() iter.Seq[*element] {
	return func(yield func(*element) bool) { e.walk(yield) }
}

func (e *element) walk(yield func(*element) bool) bool {
	if e == nil {
		return true
	}
	if !yield(e) {
		return false
	}
	for _, item := range e.entries {
		if !item.key.walk(yield) || !item.value.walk(yield) {
			return false
		}
	}
	return true
}
