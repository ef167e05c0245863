package yamldoc

import (
	"strings"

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
func (e *element) isBlock() bool { return e.kind >= mapElement && e.style != values.Flow }

// nester arranges tokens in a tree. goccy's own parser is quadratic in the keys
// of a map, has no depth limit, and misplaces what follows an empty item.
type nester struct {
	text  string
	rest  []token
	end   int // of the last token taken
	depth int
	limit *SyntaxError
}

// nest returns the tree of ts, which lies at the given depth, and whether it covers the whole text.
func nest(ts *tokens, depth int) (root *element, whole bool, limit *SyntaxError) {
	n := nester{text: ts.text, rest: ts.list, end: len(ts.text), depth: depth}
	root = n.block(-1, false)
	return root, !ts.lost && len(n.rest) == 0, n.limit
}

func (n *nester) peek() token {
	if len(n.rest) == 0 || n.limit != nil {
		return token{}
	}
	return n.rest[0]
}

func (n *nester) take() token {
	t := n.rest[0]
	n.rest, n.end = n.rest[1:], t.End
	return t
}

func (n *nester) enter(t token) {
	if n.depth++; n.depth > maxDepth {
		n.limit = tooDeep(t.Range)
	}
}

// block reads the value of an entry whose key or dash is in column indent.
func (n *nester) block(indent int, afterKey bool) *element {
	e := &element{}
	for {
		t := n.peek()
		// A list may stand in the column of its key.
		inside := !t.first || t.column > indent ||
			t.column == indent && (t.kind == blockToken || afterKey && t.kind == dashToken)
		switch {
		case !inside:
			return n.empty(e)
		case t.kind == dashToken:
			return n.collection(e, listElement)
		case t.kind == questionToken || n.atKey():
			return n.collection(e, mapElement)
		case !n.property(e):
			return n.inline(e, indent)
		}
	}
}

// atKey reports whether a key and its colon come next, on one line.
func (n *nester) atKey() bool {
	if n.limit != nil {
		return false
	}
	named := false
	for i, t := range n.rest {
		switch {
		case i > 0 && t.first:
			return false
		case t.kind == colonToken:
			return i > 0
		case named:
			return false
		case t.kind == plainToken || t.kind == quotedToken || t.kind == aliasToken:
			named = true
		case t.kind != anchorToken && t.kind != tagToken:
			return false
		}
	}
	return false
}

// property takes an anchor or tag for e, if one comes next.
func (n *nester) property(e *element) bool {
	switch n.peek().kind {
	case anchorToken:
		e.anchor = n.take().Range
	case tagToken:
		e.tag = n.take().Range
	default:
		return false
	}
	return true
}

// collection reads a block map or list.
func (n *nester) collection(e *element, kind elementKind) *element {
	first := n.peek()
	e.kind, e.Range = kind, span(first.Start, first.Start)
	n.enter(first)
	for t := n.peek(); t.column == first.column; t = n.peek() {
		item, ok := n.blockEntry(kind, t)
		if !ok {
			break
		}
		e.entries, e.End = append(e.entries, item), item.value.End
	}
	n.depth--
	return e
}

func (n *nester) blockEntry(kind elementKind, t token) (item entry, ok bool) {
	item.start = t.Start
	switch {
	case kind == listElement:
		if t.kind != dashToken {
			return item, false
		}
	case t.kind == questionToken:
		n.take()
		item.key = n.block(t.column, false)
		if next := n.peek(); next.kind != colonToken || next.column != t.column {
			item.mark, item.value = n.end, n.empty(&element{})
			return item, true
		}
	case n.atKey():
		if item.key = n.flowValue(); n.peek().kind != colonToken {
			return item, false
		}
	default:
		return item, false
	}
	item.mark = n.take().End
	item.value = n.block(t.column, kind == mapElement)
	return item, true
}

func (n *nester) empty(e *element) *element {
	e.Range = span(n.end, n.end)
	e.value = e.resolve(n.text, 0)
	return e
}

// inline reads a scalar, an alias or a flow collection.
func (n *nester) inline(e *element, indent int) *element {
	switch t := n.peek(); t.kind {
	case openToken:
		return n.flow(e)
	case aliasToken:
		e.kind, e.Range = aliasElement, n.take().Range
		return e
	case quotedToken:
		if e.style = values.DoubleQuoted; n.text[t.Start] == '\'' {
			e.style = values.SingleQuoted
		}
	case blockToken:
		e.style = values.Block
	case plainToken:
	default:
		return n.empty(e)
	}
	e.Range = n.take().Range
	e.value = e.resolve(n.text, indent)
	return e
}

func (n *nester) flowValue() *element {
	e := &element{}
	for n.property(e) {
		continue
	}
	// The lexer can split a plain scalar at its line breaks.
	for len(n.rest) > 1 && n.rest[0].kind == plainToken && n.rest[1].kind == plainToken {
		n.rest[1].Start = n.rest[0].Start
		n.rest = n.rest[1:]
	}
	return n.inline(e, 0)
}

// flow reads a map in braces or a list in brackets.
func (n *nester) flow(e *element) *element {
	open := n.take()
	e.kind, e.style, e.Start = listElement, values.Flow, open.Start
	if strings.HasPrefix(n.text[open.Start:], "{") {
		e.kind = mapElement
	}
	n.enter(open)
	for t := n.peek(); t.kind != endToken && t.kind != closeToken; t = n.peek() {
		e.entries = append(e.entries, n.flowEntry(e.kind))
		if n.peek().kind != commaToken {
			break
		}
		n.take()
	}
	if n.peek().kind == closeToken {
		n.take()
	}
	n.depth--
	e.End = n.end
	return e
}

func (n *nester) flowEntry(kind elementKind) entry {
	start, explicit := n.peek().Start, n.peek().kind == questionToken
	if explicit {
		n.take()
	}
	pair := entry{start: start, key: n.flowValue()}
	switch {
	case n.peek().kind == colonToken:
		pair.mark = n.take().End
		pair.value = n.flowValue()
	case kind == listElement && !explicit:
		return entry{start: start, mark: start, value: pair.key}
	default:
		pair.mark, pair.value = n.end, n.empty(&element{})
	}
	if kind == mapElement {
		return pair
	}
	// [a: b] is a list of one map.
	single := &element{Range: span(start, n.end), kind: mapElement, style: values.Flow, entries: []entry{pair}}
	return entry{start: start, mark: start, value: single}
}
