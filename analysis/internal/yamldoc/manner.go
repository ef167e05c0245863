package yamldoc

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// manner returns a speller that writes as the document is written.
func (p *part) manner() speller {
	var (
		quotes      = map[values.Style]int{}
		steps       = tally{}
		listIndents = tally{}
	)
	for e := range p.syntax.all() {
		// An empty string says little, as "" is the usual way to write one.
		if e.quoted() && e.End-e.Start > len(`""`) && !strings.ContainsAny(e.text(p.text), `"'\`) {
			quotes[e.style]++
		}
		if e.kind != mapElement || !e.isBlock() {
			continue
		}
		for _, item := range e.entries {
			if !item.value.isBlock() || !startsLine(p.text, item.value.Start) {
				continue
			}
			indent := column(p.text, item.value.Start) - column(p.text, item.start)
			if item.value.kind == mapElement {
				steps[indent]++
			} else {
				listIndents[indent]++
			}
		}
	}
	step := steps.commonest(2)
	return speller{
		single: quotes[values.SingleQuoted] > quotes[values.DoubleQuoted],
		json:   p.syntax.style == values.Flow && json.Valid([]byte(slice(p.text, p.span.body))),
		step:   step, listIndent: listIndents.commonest(step),
	}
}

// tally counts how often each width occurs.
type tally map[int]int

func (t tally) commonest(otherwise int) int {
	best := otherwise
	for width, n := range t {
		if n > t[best] || n == t[best] && width < best {
			best = width
		}
	}
	return best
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
