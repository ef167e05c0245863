package yamldoc

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// parser arranges tokens in a tree. goccy's own parser is quadratic in the keys
// of a map, has no depth limit, and misplaces what follows an empty item.
type parser struct {
	text  string
	rest  []token
	end   int // of the last token taken
	depth int
	limit *SyntaxError
}

// parseTokens returns the tree of ts, which lies at the given depth, and whether it covers the whole text.
func parseTokens(ts *tokens, depth int) (root *element, whole bool, limit *SyntaxError) {
	p := parser{text: ts.text, rest: ts.list, end: len(ts.text), depth: depth}
	root = p.block(-1, false)
	return root, !ts.outOfSync && len(p.rest) == 0, p.limit
}

func (p *parser) peek() token {
	if len(p.rest) == 0 || p.limit != nil {
		return token{}
	}
	return p.rest[0]
}

func (p *parser) take() token {
	t := p.rest[0]
	p.rest, p.end = p.rest[1:], t.End
	return t
}

// enter counts one more level of nesting, which starts at t.
func (p *parser) enter(t token) {
	p.depth++
	if p.depth > maxDepth {
		p.limit = tooDeep(t.Range)
	}
}

// block reads the value of an entry whose key or dash is in column indent.
func (p *parser) block(indent int, afterKey bool) *element {
	e := &element{}
	for {
		t := p.peek()
		switch {
		case !t.continuesEntry(indent, afterKey):
			return p.empty(e)
		case t.kind == dashToken:
			return p.collection(e, listElement)
		case t.kind == questionToken || p.atKey():
			return p.collection(e, mapElement)
		case !p.property(e):
			return p.inline(e, indent)
		}
	}
}

// continuesEntry reports whether t is part of the value of an entry in column indent.
// The header of a block scalar may stand in that column, and so may a list below a key:
//
//	args:
//	- --verbose
func (t token) continuesEntry(indent int, afterKey bool) bool {
	if !t.first || t.column > indent {
		return true
	}
	if t.column < indent {
		return false
	}
	return t.kind == blockToken || (afterKey && t.kind == dashToken)
}

// atKey reports whether a key and its colon come next, on one line.
func (p *parser) atKey() bool {
	if p.limit != nil {
		return false
	}
	seenKey := false
	for i, t := range p.rest {
		switch {
		case i > 0 && t.first:
			return false
		case t.kind == colonToken:
			return i > 0
		case seenKey:
			return false
		case t.kind == plainToken || t.kind == quotedToken || t.kind == aliasToken:
			seenKey = true
		case t.kind != anchorToken && t.kind != tagToken:
			return false
		}
	}
	return false
}

// property takes an anchor or tag for e, if one comes next.
func (p *parser) property(e *element) bool {
	switch p.peek().kind {
	case anchorToken:
		e.anchor = p.take().Range
	case tagToken:
		e.tag = p.take().Range
	default:
		return false
	}
	return true
}

// collection reads a block map or list.
func (p *parser) collection(e *element, kind elementKind) *element {
	first := p.peek()
	e.kind, e.Range = kind, span(first.Start, first.Start)
	p.enter(first)
	for t := p.peek(); t.column == first.column; t = p.peek() {
		item, ok := p.blockEntry(kind, t)
		if !ok {
			break
		}
		e.entries, e.End = append(e.entries, item), item.value.End
	}
	p.depth--
	return e
}

func (p *parser) blockEntry(kind elementKind, t token) (item entry, ok bool) {
	item.start = t.Start
	switch {
	case kind == listElement:
		if t.kind != dashToken {
			return item, false
		}
	case t.kind == questionToken: // "? key", with ": value" on a later line
		p.take()
		item.key = p.block(t.column, false)
		if next := p.peek(); next.kind != colonToken || next.column != t.column {
			item.mark, item.value = p.end, p.empty(&element{})
			return item, true
		}
	case p.atKey():
		item.key = p.flowValue()
		if p.peek().kind != colonToken {
			return item, false
		}
	default:
		return item, false
	}
	item.mark = p.take().End
	item.value = p.block(t.column, kind == mapElement)
	return item, true
}

// empty makes e the null of an entry that has no value, as in "key:".
func (p *parser) empty(e *element) *element {
	e.Range = span(p.end, p.end)
	e.value = e.resolve(p.text, 0)
	return e
}

// inline reads a scalar, an alias or a flow collection.
func (p *parser) inline(e *element, indent int) *element {
	switch t := p.peek(); t.kind {
	case openToken:
		return p.flow(e)
	case aliasToken:
		e.kind, e.Range = aliasElement, p.take().Range
		return e
	case quotedToken:
		e.style = values.DoubleQuoted
		if p.text[t.Start] == '\'' {
			e.style = values.SingleQuoted
		}
	case blockToken:
		e.style = values.Block
	case plainToken:
	default:
		return p.empty(e)
	}
	e.Range = p.take().Range
	e.value = e.resolve(p.text, indent)
	return e
}

func (p *parser) flowValue() *element {
	e := &element{}
	for p.property(e) {
		continue
	}
	// The lexer can split a plain scalar at its line breaks.
	for len(p.rest) > 1 && p.rest[0].kind == plainToken && p.rest[1].kind == plainToken {
		p.rest[1].Start = p.rest[0].Start
		p.rest = p.rest[1:]
	}
	return p.inline(e, 0)
}

// flow reads a map in braces or a list in brackets.
func (p *parser) flow(e *element) *element {
	open := p.take()
	e.kind, e.style, e.Start = listElement, values.Flow, open.Start
	if strings.HasPrefix(p.text[open.Start:], "{") {
		e.kind = mapElement
	}
	p.enter(open)
	for t := p.peek(); t.kind != endToken && t.kind != closeToken; t = p.peek() {
		e.entries = append(e.entries, p.flowEntry(e.kind))
		if p.peek().kind != commaToken {
			break
		}
		p.take()
	}
	if p.peek().kind == closeToken {
		p.take()
	}
	p.depth--
	e.End = p.end
	return e
}

func (p *parser) flowEntry(kind elementKind) entry {
	start, explicit := p.peek().Start, p.peek().kind == questionToken
	if explicit {
		p.take()
	}
	pair := entry{start: start, key: p.flowValue()}
	switch {
	case p.peek().kind == colonToken:
		pair.mark = p.take().End
		pair.value = p.flowValue()
	case kind == listElement && !explicit:
		return entry{start: start, mark: start, value: pair.key}
	default:
		pair.mark, pair.value = p.end, p.empty(&element{})
	}
	if kind == mapElement {
		return pair
	}
	// [a: b] is a list of one map.
	single := &element{Range: span(start, p.end), kind: mapElement, style: values.Flow, entries: []entry{pair}}
	return entry{start: start, mark: start, value: single}
}
