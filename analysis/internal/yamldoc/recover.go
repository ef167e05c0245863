package yamldoc

import (
	"cmp"
	"slices"
	"sort"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// readOrRecover reads the document, leaving out one broken entry after another
// until Helm accepts it. It returns the first syntax error.
func (r *reader) readOrRecover(text string) (*parsedDoc, *SyntaxError) {
	p, failure := r.read(text)
	budget := maxRecoveryBytes + 2*len(slice(text, r.span.Range))
	var first *SyntaxError
	for p == nil {
		overBudget := first != nil && r.bytesRead > budget
		if failure.limit != nil || overBudget {
			return r.readUpTo(text, failure), cmp.Or(first, failure.limit)
		}
		var err *SyntaxError
		text, err, p, failure = r.removeCause(text, failure)
		first = cmp.Or(first, err)
	}
	return p, first
}

// removeCause finds the cause of a failure: the first guess without which Helm's reader gets further.
// It returns the text without the cause, the error that describes it, and the result of reading that text.
func (r *reader) removeCause(text string, failure *readError) (string, *SyntaxError, *parsedDoc, *readError) {
	rows := outline(text, r.span)
	at := r.rowOf(text, rows, failure)
	tried := 0
	for g := range guesses(text, rows, at, failure.problem) {
		shorter := g.without()
		if shorter == text {
			continue
		}
		p, next := r.read(shorter)
		if p != nil || next.isPast(failure, g.err.Range) {
			return shorter, g.err, p, next
		}
		tried++
		if tried == maxGuesses || r.bytesRead > maxRecoveryBytes {
			break
		}
	}
	stop := &readError{offset: rows[at].Start}
	return text, explain(text, rows[at], failure.problem), r.readUpTo(text, stop), nil
}

// readUpTo gives up on all that follows a failure, and returns the top-level entries before it.
func (r *reader) readUpTo(text string, failure *readError) *parsedDoc {
	if failure.limit == nil && failure.offset > 0 {
		rows := outline(text[:failure.offset], documentSpan{body: span(min(r.span.body.Start, failure.offset), failure.offset)})
		for _, top := range slices.Backward(rows) {
			if top.hasKey() && top.indent() == 0 {
				if p, _ := r.read(blankOut(text, span(top.Start, r.span.body.End))); p != nil {
					return p
				}
				break
			}
		}
	}
	return r.empty(text)
}

// empty returns a document of which nothing was read.
func (r *reader) empty(text string) *parsedDoc {
	here := span(r.span.body.Start, r.span.body.Start)
	return &parsedDoc{text: text, span: r.span, syntax: &element{Range: here}, root: &values.Node{Range: here}}
}

// recoveredRoot returns the values of p, which was read from original with its broken entries blanked out.
// A value that is null only for that reason is unknown, so that one mistake does not give a second:
//
//	port: "80
func (p *parsedDoc) recoveredRoot(original string) *values.Node {
	if !p.exact || p.text[p.span.Start:] == original[p.span.Start:] {
		return p.root
	}
	b := builder{parsedDoc: p, anchors: map[string]*values.Node{}, original: original}
	for e := range p.syntax.all() {
		if b.wasLeftOut(e) {
			root := &values.Node{}
			b.fill(root, p.syntax, 0)
			return root
		}
	}
	return p.root
}

// wasLeftOut reports whether e is empty because recovery blanked out the text that follows it.
func (b *builder) wasLeftOut(e *element) bool {
	if b.original == "" || !e.Empty() || e == b.syntax {
		return false
	}
	gap := tokens{text: b.original, at: e.End}
	gap.skipGap()
	return gap.at < len(b.text) && b.text[gap.at] == ' '
}

// rowOf returns the index of the row at which Helm's reader stopped.
func (r *reader) rowOf(text string, rows []row, failure *readError) int {
	offset := failure.offset
	if offset < 0 {
		offset = findCause(text, rows, failure.problem)
	}
	if offset >= 0 {
		i := sort.Search(len(rows), func(i int) bool { return rows[i].End >= offset })
		if failure.offset >= 0 && failure.isFromParser() {
			i++ // Helm's parser counts lines from 0, and its scanner from 1
		}
		return min(i, len(rows)-1)
	}
	// Find the shortest start of the text that fails in the same way.
	return sort.Search(len(rows)-1, func(i int) bool {
		if r.bytesRead > maxRecoveryBytes {
			return true
		}
		r.bytesRead += rows[i].End - r.span.Start
		_, err := helmRead(text[r.span.Start:rows[i].End])
		return err != nil && problemKind(newReadError(err, text, r.span).problem) == problemKind(failure.problem)
	})
}
