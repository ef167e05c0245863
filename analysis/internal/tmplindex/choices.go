package tmplindex

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A choice is a word that a template compares a value with, or else a map in the values that it looks the value up in.
type choice struct {
	path   path
	word   string
	keysOf path
}

// An echo is the val of an opaque atom: the output of a helper that prints just the value at this path.
type echo path

func (a atom) isEcho() bool {
	_, ok := a.val.(echo)
	return ok
}

// spelledPath returns the path of the value whose text a is, but for its case or a default.
func (a atom) spelledPath() (path, bool) {
	if printed, ok := a.val.(echo); ok {
		return path(printed), true
	}
	return a.path, a.path.inValues() && (a.kind != derived || keepsText(a.pipe))
}

// leavingHelper returns what a helper's caller gets of a derived atom.
func (a atom) leavingHelper() atom {
	if p, ok := a.spelledPath(); ok {
		return atom{kind: opaque, val: echo(p)}
	}
	return atom{kind: opaque}
}

// withEchoes adds to the result of a call the echoes that its function keeps, as lower does.
func (c invocation) withEchoes(result value) value {
	for _, a := range c.arg(-1).atoms {
		if a.isEcho() && keepsText(&stage{name: c.name}) {
			result = result.with(a)
		}
	}
	return result
}

// noteChoices records the words on either side of a comparison for the values on the other.
func (in *interp) noteChoices(left, right value) {
	for _, sides := range [][2]value{{left, right}, {right, left}} {
		for _, other := range sides[1].atoms {
			if word, isText := other.val.(string); isText && other.kind == literal {
				in.noteWord(sides[0], word)
			}
		}
	}
}

func (in *interp) noteWord(v value, word string) {
	if word != "" {
		in.noteChoice(v, choice{word: word})
	}
}

func (in *interp) noteChoice(v value, c choice) {
	for _, a := range v.atoms {
		if p, ok := a.spelledPath(); ok {
			c.path = p
			in.frame.choices = append(in.frame.choices, c)
		}
	}
}

// noteMembership records that item is looked for in a list. Either may hold the words.
func (in *interp) noteMembership(item, within value) {
	for _, a := range within.atoms {
		if l, isList := a.val.(*list); isList {
			for _, member := range l.items {
				in.noteChoices(item, member)
			}
		} else if a.isExactRef() {
			in.noteChoices(item, refValue(a.path.child(anyStep)))
		}
	}
}

// noteLookup records the keys of a map as choices for the value that is looked up in it.
func (in *interp) noteLookup(table, key value) {
	if key.only(literal) {
		return
	}
	for _, a := range table.atoms {
		if d, isDict := a.val.(*dict); isDict && !d.fixed {
			for _, f := range d.fields {
				in.noteWord(key, f.key)
			}
		} else if a.isExactRef() && a.path.inValues() && !a.whole {
			in.noteChoice(key, choice{keysOf: a.path})
		}
	}
}

func (x *Index) choicesAt(path values.Path) (found []choice) {
	places := x.places(stepsOf(path), direct)
	for _, t := range x.tables {
		for _, c := range t.choices {
			steps := c.path.steps()
			isHere := func(p place) bool { return p.lifted == 0 && len(p.steps) == len(steps) && overlap(p.steps, steps) }
			if slices.ContainsFunc(places, isHere) {
				found = append(found, c)
			}
		}
	}
	return found
}

// Choices lists, sorted, the words that templates compare the value at path with, and the keys of the dicts that they look it up in.
func (x *Index) Choices(path values.Path) (words []string) {
	for _, c := range x.choicesAt(path) {
		if c.word != "" {
			words = append(words, c.word)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// LookedUpIn lists the maps in the values that templates look the value at path up in. Their paths may hold [Any].
func (x *Index) LookedUpIn(path values.Path) (tables []values.Path) {
	for _, c := range x.choicesAt(path) {
		if c.keysOf != "" {
			tables = append(tables, valuesPath(c.keysOf.steps()))
		}
	}
	return tables
}

// IsReadOnlyWithout reports whether path is read, and only where the value at other is empty.
func (x *Index) IsReadOnlyWithout(path, other values.Path) bool {
	records, isEmpty := x.recordsOf(stepsOf(path)), setting{pathOf(stepsOf(other)), false}
	return len(records) > 0 && !slices.ContainsFunc(records, func(r record) bool { return !slices.Contains(r.settings(), isEmpty) })
}
