package tmplindex

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A choice is a word that a template compares a value with.
type choice struct {
	path path
	word string
}

// noteChoices records the words on either side of a comparison for the values on the other.
func (in *interp) noteChoices(left, right value) {
	for _, sides := range [][2]value{{left, right}, {right, left}} {
		for _, a := range sides[0].atoms {
			if !a.path.inValues() || (a.kind == derived && !keepsText(a.pipe)) {
				continue
			}
			for _, other := range sides[1].atoms {
				if word, isText := other.val.(string); isText && other.kind == literal && word != "" {
					in.frame.choices = append(in.frame.choices, choice{a.path, word})
				}
			}
		}
	}
}

// Choices lists, sorted, the words that templates compare the value at path with.
func (x *Index) Choices(path values.Path) (words []string) {
	places := x.places(stepsOf(path), direct)
	for _, t := range x.tables {
		for _, c := range t.choices {
			steps := c.path.steps()
			isHere := func(p place) bool { return p.lifted == 0 && len(p.steps) == len(steps) && overlap(p.steps, steps) }
			if slices.ContainsFunc(places, isHere) {
				words = append(words, c.word)
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// IsReadOnlyWithout reports whether path is read, and only where the value at other is empty.
func (x *Index) IsReadOnlyWithout(path, other values.Path) bool {
	records, isEmpty := x.recordsOf(stepsOf(path)), setting{pathOf(stepsOf(other)), false}
	return len(records) > 0 && !slices.ContainsFunc(records, func(r record) bool { return !slices.Contains(r.settings(), isEmpty) })
}
