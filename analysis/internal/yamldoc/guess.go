package yamldoc

import (
	"iter"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// guess is a possible cause of a syntax error.
type guess struct {
	err     *SyntaxError
	without func() string // the text with the cause left out, and all offsets kept
}

// maxGuesses is how many guesses are tried for one failure.
const maxGuesses = 12

// guesses yields the likely causes of a failure at rows[at]: first the
// lines that look wrong, nearest first, then that line and its neighbours.
func guesses(text string, rows []row, at int, problem string) iter.Seq[guess] {
	leaveOut := func(err *SyntaxError, r source.Range) guess {
		return guess{err, func() string { return blankOut(text, r) }}
	}
	return func(yield func(guess) bool) {
		if g, ok := fileWideGuess(text, rows, at, problem); ok && !yield(g) {
			return
		}
		if i, err := missingComma(text, rows, at, problem); err != nil && !yield(leaveOut(err, rows[i].Range)) {
			return
		}
		for i, found := at, 0; i >= 0 && found < maxGuesses/2; i-- {
			if err := checkRow(text, rows, i); err != nil {
				whole := extent(text, rows, i)
				g := leaveOut(err, whole)
				if rest, ok := afterLead(text, rows[i], whole); ok && !isTemplate(text, rows[i]) && !yield(leaveOut(err, rest)) {
					return
				}
				if isTemplate(text, rows[i]) {
					g.without = func() string { return withoutTemplates(text, rows, i) }
				}
				found++
				if !yield(g) {
					return
				}
			}
		}
		for _, i := range nearbyRows(rows, at) {
			if i < at && strings.HasPrefix(problem, "mapping values") {
				problem = "expected key" // it is this row that is out of line, not the one below
			}
			if !yield(leaveOut(explain(text, rows[i], problem), extent(text, rows, i))) {
				return
			}
		}
	}
}

// afterLead returns the part of an entry that follows its dash or key. If only that is left out, the
// key still counts as set and later items keep their indexes. JSON needs a value after each key.
func afterLead(text string, r row, entry source.Range) (rest source.Range, ok bool) {
	switch {
	case r.isItem():
		return span(r.content, entry.End), true
	case r.hasKey() && !isQuote(text[r.content]):
		return span(r.value.Start, entry.End), true
	}
	return entry, false
}

// nearbyRows returns the rows with content around rows[at], the likeliest cause first.
func nearbyRows(rows []row, at int) []int {
	var near []int
	for i := at; i >= 0 && len(near) < 3; i-- {
		// rows[at] counts even if it is a comment, or content of a block scalar.
		isNamedRow := i == at && rows[i].first < rows[i].End
		if isNamedRow || !rows[i].empty() {
			near = append(near, i)
		}
	}
	if rowAboveIsMisaligned(rows, near) {
		near[0], near[1] = near[1], near[0]
	}
	if i := slices.IndexFunc(rows[at+1:], func(r row) bool { return !r.empty() }); i >= 0 {
		near = append(near, at+1+i)
	}
	return near
}

// rowAboveIsMisaligned reports whether the mistake is more likely in the row above the
// one that Helm names. near holds the index of the named row, and of up to two above it.
func rowAboveIsMisaligned(rows []row, near []int) bool {
	if len(near) < 2 {
		return false
	}
	named, above := rows[near[0]], rows[near[1]]
	if len(near) == 3 && isOutdented(rows[near[2]], above, named) {
		return true
	}
	// Helm names c, but b is the only row with its odd indentation:
	//
	//	a:
	//	 b: 1
	//	  c: 2
	return above.indent()%2 > named.indent()%2 && hasUniqueIndent(rows, near[1])
}

// isOutdented reports whether r is an entry with a value that stands left of both its neighbours:
//
//	  b: 1
//	c: 2
//	  d: 3
func isOutdented(above, r, below row) bool {
	if r.value.Empty() || r.isItem() {
		return false
	}
	return above.indent() == below.indent() && r.indent() < below.indent()
}

// hasUniqueIndent reports whether no other row is indented as rows[i] is.
func hasUniqueIndent(rows []row, i int) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		return !r.empty() && r.indent() == rows[i].indent() && r.Start != rows[i].Start
	})
}
