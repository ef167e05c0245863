package yamldoc

import (
	"encoding/json"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// firstStyle returns the style of the first document.
func (f *File) firstStyle() formatter {
	f.detectOnce.Do(func() {
		if f.Err == nil && f.parsed[0].exact {
			f.style = f.parsed[0].detectStyle()
		}
	})
	return f.style
}

// detectStyle returns a formatter with the quotes and indentation that the document uses most.
func (p *parsedDoc) detectStyle() formatter {
	var (
		quotes      = map[values.Style]int{}
		mapIndents  = widthCounts{}
		listIndents = widthCounts{}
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
				mapIndents[indent]++
			} else {
				listIndents[indent]++
			}
		}
	}
	step := mapIndents.mostFrequent(2)
	return formatter{
		single: quotes[values.SingleQuoted] > quotes[values.DoubleQuoted],
		json:   p.syntax.style == values.Flow && json.Valid([]byte(slice(p.text, p.span.body))),
		step:   step, listIndent: listIndents.mostFrequent(step),
	}
}

// widthCounts counts how often each width occurs.
type widthCounts map[int]int

// mostFrequent returns the most frequent width, and the smaller one of a tie.
func (t widthCounts) mostFrequent(otherwise int) int {
	best := otherwise
	for width, n := range t {
		winsTie := n == t[best] && width < best
		if n > t[best] || winsTie {
			best = width
		}
	}
	return best
}
