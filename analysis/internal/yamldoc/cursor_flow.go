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
	home             *flowLevel // the level that the cursor is in
}

// walk passes the collection that opens at i, and returns its end.
func (f *flowWalker) walk(i int) int {
	for i < len(f.text) {
		if i == f.offset {
			f.settle(span(i, f.wordEnd(i)))
		}
		if i = f.step(i); len(f.levels) == 0 || len(f.levels) > maxDepth {
			break
		}
	}
	if i == f.offset && len(f.levels) > 0 {
		f.settle(span(i, i))
	}
	if f.found {
		f.cursor.Siblings = f.home.keys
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
			f.settle(span(f.offset, f.offset))
			f.inComment = true
		}
		return end
	case !isSpace(c):
		return f.word(span(i, f.wordEnd(i)), top)
	}
	return i + 1
}

func (f *flowWalker) word(r source.Range, top *flowLevel) int {
	if r.Contains(f.offset) {
		f.settle(r)
	}
	isKey := strings.HasPrefix(f.text[skipBlanks(f.text, r.End):], ":")
	if isKey || !top.inValue && !top.list {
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
	if strings.IndexByte(" \t\r\n:#", text[i]) >= 0 {
		return i
	}
	if isQuote(text[i]) {
		if end := closingQuote(text, i); end >= 0 && !multiline(text[i:end]) {
			return end
		}
	}
	for ; i < len(text) && strings.IndexByte(",[]{}\r\n", text[i]) < 0; i++ {
		if text[i] == ':' && (spaceAt(text, i+1) || strings.IndexByte(",]}", text[i+1]) >= 0) || text[i] == '#' && isSpace(text[i-1]) {
			break
		}
	}
	return max(start, backOverBlanks(text, i))
}

// settle records the cursor, the first time that the walk reaches it.
func (f *flowWalker) settle(word source.Range) {
	if f.found {
		return
	}
	f.found, f.home = true, f.levels[len(f.levels)-1]
	f.cursor = Cursor{Word: word, InFlow: true, InValue: f.home.inValue || f.home.list}
	for _, l := range f.levels {
		if l.list {
			f.cursor.Parent = append(f.cursor.Parent, l.index)
		} else if l != f.home {
			f.cursor.Parent = append(f.cursor.Parent, l.key)
		}
	}
	if f.home.inValue {
		f.cursor.Key = f.home.key
	} else {
		f.cursor.HasColon = strings.HasPrefix(f.text[skipBlanks(f.text, word.End):], ":")
	}
}
