package yamldoc

import (
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// fileWideSuspect returns a mistake that is mended in all lines at once.
func fileWideSuspect(text string, rows []row, at int, problem string) (suspect, bool) {
	if i := forbiddenCharacter(text[:rows[at].End], rows[at].Start); i >= 0 && isEncodingProblem(problem) {
		_, size := utf8.DecodeRuneInString(text[i:])
		err := mistake(span(i, i+size), "YAML does not allow this character: it is a control character, or the file is not UTF-8")
		return suspect{err, func() string { return withoutForbidden(text, i) }}, true
	}
	for _, r := range rows[max(at-1, 0):min(at+2, len(rows))] {
		if tabs := tabbed(text, r); !tabs.Empty() && (strings.Contains(problem, "tab") || strings.Contains(problem, "cannot start")) {
			return tabSuspect(text, rows, tabs), true
		}
	}
	return suspect{}, false
}

// tabbed returns the indentation of r, dashes included, if it holds a tab.
func tabbed(text string, r row) source.Range {
	lead := span(r.Start, max(r.first, r.content))
	if r.verbatim && !strings.HasPrefix(slice(text, lead), "\t") || !strings.Contains(slice(text, lead), "\t") {
		return source.Range{}
	}
	return lead
}

func tabSuspect(text string, rows []row, first source.Range) suspect {
	err := mistake(first, "YAML does not allow tabs as indentation: use spaces")
	err.Title = "Indent with spaces"
	spaced, mixed := []byte(text), false
	for _, r := range rows {
		lead := tabbed(text, r)
		if lead.Empty() {
			mixed = mixed || !r.empty() && r.indent() > 0
			continue
		}
		wide := strings.ReplaceAll(strings.ReplaceAll(slice(text, lead), "-\t", "- "), "\t", "  ")
		err.Repair = append(err.Repair, source.Edit{Range: lead, Text: wide})
		copy(spaced[lead.Start:], strings.ReplaceAll(slice(text, lead), "\t", " "))
	}
	// Among spaces, how deep a tab goes is anyone's guess, so those entries are left out.
	for i, done := 0, 0; mixed && i < len(rows); i++ {
		if whole := rows[i].Range; whole.Start >= done && !tabbed(text, rows[i]).Empty() {
			if !rows[i].empty() {
				whole = extent(text, rows, i)
			}
			blank(spaced, whole)
			done = whole.End
		}
	}
	return suspect{err, func() string { return string(spaced) }}
}

func isEncodingProblem(problem string) bool {
	return strings.Contains(problem, "control characters") || strings.Contains(problem, "UTF-") || strings.Contains(problem, "invalid Unicode character") && !strings.Contains(problem, "escape")
}

// forbiddenCharacter returns the offset of the first character from start on that YAML does not allow, or -1.
func forbiddenCharacter(text string, start int) int {
	for i, r := range text[start:] {
		invalid := r == utf8.RuneError && !strings.HasPrefix(text[start+i:], "\ufffd")
		if invalid || r < ' ' && !isSpace(byte(r)) || 0x7f <= r && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff {
			return start + i
		}
	}
	return -1
}

// withoutForbidden blanks the lines that hold a forbidden character, or only their comments if it is there.
func withoutForbidden(text string, i int) string {
	clean := []byte(text)
	for ; i >= 0; i = forbiddenCharacter(text, lineEnd(text, i)) {
		r := scanRow(text[:lineEnd(text, i)], lineStart(text, i))
		if r.comment >= 0 && r.comment < i {
			r.Start = r.comment
		}
		blank(clean, r.Range)
	}
	return string(clean)
}

func isTemplate(text string, r row) bool { return strings.HasPrefix(slice(text, r.value), "{{") }

// withoutTemplates blanks every line from rows[first] on whose value is a template action, as they seldom come alone.
func withoutTemplates(text string, rows []row, first int) string {
	clean := []byte(text)
	for _, r := range rows[first:] {
		if isTemplate(text, r) {
			blank(clean, r.Range)
		}
	}
	return string(clean)
}
