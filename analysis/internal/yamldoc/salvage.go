package yamldoc

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// refusal is why a document could not be read.
type refusal struct {
	problem string       // in the words of Helm's reader, which may quote a value
	offset  int          // the start of the line that it names, which can be one off; -1 if it names none
	limit   *SyntaxError // set instead if the document is past a limit
}

var problemLine = regexp.MustCompile(`^(?:error [\w ]+: )*(?:yaml: )?(?:line (\d+): )?`)

func newRefusal(err error, text string, doc documentSpan) *refusal {
	match := problemLine.FindStringSubmatch(err.Error())
	r := &refusal{problem: err.Error()[len(match[0]):], offset: -1}
	if n, err := strconv.Atoi(match[1]); err == nil {
		for r.offset = doc.Start; n > 1; n-- {
			r.offset = nextLine(text, r.offset)
		}
	}
	at := max(r.offset, doc.Start)
	switch {
	case strings.Contains(r.problem, "exceeded max depth"):
		r.limit = tooDeep(span(at, lineEnd(text, at)))
	case strings.Contains(r.problem, "excessive aliasing"):
		at = max(at, findIndicator(text, '*', doc.Start))
		r.limit = tooManyAliases(span(at, nameEnd(text, at+1)))
	}
	return r
}

// suspect is a guess at a mistake.
type suspect struct {
	err     *SyntaxError
	without func() string // the text with the mistake left out, and all offsets kept
}

// maxSuspects is how many guesses are tried for one refusal.
const maxSuspects = 12

// readOrSalvage reads the document, leaving out one broken entry after another
// until Helm accepts it. It returns the first mistake.
func (r *reader) readOrSalvage(text string) (*part, *SyntaxError) {
	p, refused := r.read(text)
	var first *SyntaxError
	for p == nil {
		if refused.limit != nil || first != nil && r.spent > maxSalvageBytes+2*len(slice(text, r.span.Range)) {
			if first == nil {
				first = refused.limit
			}
			return r.readUpTo(text, refused), first
		}
		var err *SyntaxError
		if text, err, p, refused = r.removeMistake(text, refused); first == nil {
			first = err
		}
	}
	return p, first
}

// removeMistake finds the mistake behind a refusal: the first suspect without
// which Helm's reader gets further. It returns the text without it, and the reading of that.
func (r *reader) removeMistake(text string, refused *refusal) (string, *SyntaxError, *part, *refusal) {
	rows := outline(text, r.span)
	at := r.rowOf(text, rows, refused)
	tried := 0
	for s := range suspects(text, rows, at, refused.problem) {
		shorter := s.without()
		if shorter == text {
			continue
		}
		p, next := r.read(shorter)
		if p != nil || next.beyond(refused, s.err.Range) {
			return shorter, s.err, p, next
		}
		if tried++; tried == maxSuspects || r.spent > maxSalvageBytes {
			break
		}
	}
	stop := &refusal{offset: rows[at].Start}
	return text, describe(text, rows[at], refused.problem), r.readUpTo(text, stop), nil
}

// beyond reports whether r is another refusal than old, which taking out the given range cured.
func (r *refusal) beyond(old *refusal, removed source.Range) bool {
	switch {
	case r.limit != nil:
		return true
	case old.offset < 0:
		// The problem may be repeated further down, but the syntax was sound.
		return r.offset < 0
	}
	return r.offset < 0 && !strings.HasPrefix(r.problem, "did not find") || r.offset > max(old.offset, removed.End)
}

// readUpTo gives up on all that follows a refusal, and returns the top-level entries before it.
func (r *reader) readUpTo(text string, refused *refusal) *part {
	if refused.limit == nil && refused.offset > 0 {
		rows := outline(text[:refused.offset], documentSpan{body: span(min(r.span.body.Start, refused.offset), refused.offset)})
		for _, top := range slices.Backward(rows) {
			if top.hasKey() && top.indent() == 0 {
				if p, _ := r.read(blankOut(text, span(top.Start, r.span.body.End))); p != nil {
					return p
				}
				break
			}
		}
	}
	here := span(r.span.body.Start, r.span.body.Start)
	return &part{text: text, span: r.span, syntax: &element{Range: here}, root: &values.Node{Range: here}}
}

// rowOf returns the index of the row at which Helm's reader stopped.
func (r *reader) rowOf(text string, rows []row, refused *refusal) int {
	offset := refused.offset
	if offset < 0 {
		offset = findCause(text, rows, refused.problem)
	}
	if offset >= 0 {
		i := sort.Search(len(rows), func(i int) bool { return rows[i].End >= offset })
		if refused.offset >= 0 && strings.HasPrefix(refused.problem, "did not find expected") && !strings.Contains(refused.problem, "alphabetic") {
			i++ // the parser counts lines from 0, the scanner from 1
		}
		return min(i, len(rows)-1)
	}
	// Find the shortest start of the text that fails in the same way.
	return sort.Search(len(rows)-1, func(i int) bool {
		if r.spent > maxSalvageBytes {
			return true
		}
		r.spent += rows[i].End - r.span.Start
		_, err := helmRead(text[r.span.Start:rows[i].End])
		return err != nil && gist(newRefusal(err, text, r.span).problem) == gist(refused.problem)
	})
}

// gist returns a problem without the value that it quotes.
func gist(problem string) string {
	kind, _, _ := strings.Cut(problem, ":")
	return kind
}

// suspects yields the likely mistakes behind a refusal at rows[at]: first the
// lines that look wrong, nearest first, then that line and its neighbours.
func suspects(text string, rows []row, at int, problem string) iter.Seq[suspect] {
	leaveOut := func(err *SyntaxError, r source.Range) suspect {
		return suspect{err, func() string { return blankOut(text, r) }}
	}
	return func(yield func(suspect) bool) {
		if s, ok := fileWideSuspect(text, rows, at, problem); ok && !yield(s) {
			return
		}
		if i, err := missingComma(text, rows, at, problem); err != nil && !yield(leaveOut(err, rows[i].Range)) {
			return
		}
		for i, found := at, 0; i >= 0 && found < maxSuspects/2; i-- {
			if err := inspect(text, rows, i); err != nil {
				s := leaveOut(err, extent(text, rows, i))
				if isTemplate(text, rows[i]) {
					s.without = func() string { return withoutTemplates(text, rows, i) }
				}
				if found++; !yield(s) {
					return
				}
			}
		}
		for _, i := range neighbours(rows, at) {
			if i < at && strings.HasPrefix(problem, "mapping values") {
				problem = "expected key" // it is this row that is out of line, not the one below
			}
			if !yield(leaveOut(describe(text, rows[i], problem), extent(text, rows, i))) {
				return
			}
		}
	}
}

// neighbours returns the rows with content around rows[at], the likeliest culprit first.
func neighbours(rows []row, at int) []int {
	var near []int
	for i := at; i >= 0 && len(near) < 3; i-- {
		if !rows[i].empty() || i == at && rows[i].first < rows[i].End {
			near = append(near, i)
		}
	}
	if len(near) == 3 && oddOneOut(rows[near[2]], rows[near[1]], rows[near[0]]) ||
		len(near) > 1 && rows[near[1]].indent()%2 > rows[near[0]].indent()%2 && loneIndent(rows, near[1]) {
		near[0], near[1] = near[1], near[0]
	}
	if i := slices.IndexFunc(rows[at+1:], func(r row) bool { return !r.empty() }); i >= 0 {
		near = append(near, at+1+i)
	}
	return near
}

// oddOneOut reports whether a finished entry has slipped to the left, from between two that agree.
func oddOneOut(above, r, below row) bool {
	return above.indent() == below.indent() && r.indent() < below.indent() && !r.value.Empty() && len(r.dashes) == 0
}

// loneIndent reports whether no other row is indented as rows[i] is.
func loneIndent(rows []row, i int) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		return !r.empty() && r.indent() == rows[i].indent() && r.Start != rows[i].Start
	})
}
