package yamldoc

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// flowLevel is an open brace or bracket.
type flowLevel struct {
	list    bool
	index   int
	key     string
	inValue bool
	keys    []string
}

// flowWalker finds the cursor in a flow collection, which need not be closed.
type flowWalker struct {
	text   string
	offset int
	levels []*flowLevel

	found, inComment bool
	cursor           Cursor     // with a Parent that starts at the collection
	cursorLevel      *flowLevel // the level that the cursor is in
}

// walk passes the collection that opens at i, and returns its end.
func (f *flowWalker) walk(i int) int {
	for i < len(f.text) {
		if i == f.offset {
			f.recordCursor(span(i, f.wordEnd(i)))
		}
		i = f.step(i)
		if len(f.levels) == 0 || len(f.levels) > maxDepth {
			break
		}
	}
	if i == f.offset && len(f.levels) > 0 {
		f.recordCursor(span(i, i))
	}
	if f.found {
		f.cursor.Siblings = f.cursorLevel.keys
	}
	return i
}

// step passes the token at i.
func (f *flowWalker) step(i int) int {
	c := f.text[i]
	if c == '[' || c == '{' {
		f.levels = append(f.levels, &flowLevel{list: c == '['})
		return i + 1
	}
	switch top := f.levels[len(f.levels)-1]; {
	case c == ']' || c == '}':
		f.levels = f.levels[:len(f.levels)-1]
	case c == ',':
		top.index, top.key, top.inValue = top.index+1, "", false
	case c == ':':
		top.inValue = true
	case c == '#':
		end := lineEnd(f.text, i)
		if i < f.offset && f.offset <= end {
			f.recordCursor(span(f.offset, f.offset))
			f.inComment = true
		}
		return end
	case !isSpace(c):
		return f.word(span(i, f.wordEnd(i)), top)
	}
	return i + 1
}

// word passes the scalar at r.
func (f *flowWalker) word(r source.Range, top *flowLevel) int {
	if r.Contains(f.offset) {
		f.recordCursor(r)
	}
	isKey := strings.HasPrefix(f.text[skipBlanks(f.text, r.End):], ":")
	expectsKey := !top.inValue && !top.list
	if isKey || expectsKey {
		top.key, top.inValue = readKey(slice(f.text, r)), false
		if isKey && !r.Contains(f.offset) {
			top.keys = append(top.keys, top.key)
		}
	}
	return r.End
}

// wordEnd returns the end of the scalar at i, which is i if there is none.
func (f *flowWalker) wordEnd(i int) int {
	text, start := f.text, i
	if isOneOf(text[i], " \t\r\n:#") {
		return i
	}
	if isQuote(text[i]) {
		if end := closingQuote(text, i); end >= 0 && !multiline(text[i:end]) {
			return end
		}
	}
	for i < len(text) && !endsFlowScalar(text, i) {
		i++
	}
	return max(start, backOverBlanks(text, i))
}

// endsFlowScalar reports whether the character at i ends a plain scalar in a flow
// collection. The colon and "#" in [http://host#top] do not.
func endsFlowScalar(text string, i int) bool {
	switch text[i] {
	case ':':
		return spaceAt(text, i+1) || isOneOf(text[i+1], ",]}")
	case '#':
		return isSpace(text[i-1])
	}
	return isOneOf(text[i], ",[]{}\r\n")
}

// recordCursor records the cursor, the first time that the walk reaches it.
func (f *flowWalker) recordCursor(word source.Range) {
	if f.found {
		return
	}
	f.found, f.cursorLevel = true, f.levels[len(f.levels)-1]
	f.cursor = Cursor{Word: word, InFlow: true, InValue: f.cursorLevel.inValue || f.cursorLevel.list}
	for _, l := range f.levels {
		if l.list {
			f.cursor.Parent = append(f.cursor.Parent, l.index)
		} else if l != f.cursorLevel {
			f.cursor.Parent = append(f.cursor.Parent, l.key)
		}
	}
	if f.cursorLevel.inValue {
		f.cursor.Key = f.cursorLevel.key
	} else {
		f.cursor.HasColon = strings.HasPrefix(f.text[skipBlanks(f.text, word.End):], ":")
	}
}
