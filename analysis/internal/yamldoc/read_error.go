package yamldoc

import (
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// readError is why Helm's reader could not read a document.
type readError struct {
	problem string       // in the words of Helm's reader, which may quote a value
	offset  int          // the start of the line that it names, which can be one off; -1 if it names none
	limit   *SyntaxError // set instead if the document is past a limit
}

var problemLine = lazyregexp.New(`^(?:error [\w ]+: )*(?:yaml: )?(?:line (\d+): )?`)

func newReadError(err error, text string, doc documentSpan) *readError {
	match := problemLine.FindStringSubmatch(err.Error())
	r := &readError{problem: err.Error()[len(match[0]):], offset: -1}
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

// isPast reports whether r is a new failure, which shows that removing the given range fixed old.
func (r *readError) isPast(old *readError, removed source.Range) bool {
	switch {
	case r.limit != nil:
		return true
	case old.offset < 0:
		// The problem may be repeated further down, but the syntax was valid.
		return r.offset < 0
	}
	if r.offset < 0 {
		// A problem without a line is about a value, unless the parser found it on the first line.
		return !strings.HasPrefix(r.problem, "did not find")
	}
	return r.offset > max(old.offset, removed.End)
}

// isFromParser reports whether the problem was found by the parser of Helm's reader, rather than its scanner.
func (r *readError) isFromParser() bool {
	return strings.HasPrefix(r.problem, "did not find expected") && !strings.Contains(r.problem, "alphabetic")
}

// problemKind returns a problem without the value that it quotes.
func problemKind(problem string) string {
	kind, _, _ := strings.Cut(problem, ":")
	return kind
}
