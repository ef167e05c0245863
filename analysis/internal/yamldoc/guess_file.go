package yamldoc

import (
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// fileWideGuess returns a cause that is removed from all lines at once: forbidden characters, or tabs.
func fileWideGuess(text string, rows []row, at int, problem string) (guess, bool) {
	if i := forbiddenCharacter(text[:rows[at].End], rows[at].Start); i >= 0 && isEncodingProblem(problem) {
		_, size := utf8.DecodeRuneInString(text[i:])
		err := syntaxError(span(i, i+size), "YAML does not allow this character: it is a control character, or the file is not UTF-8")
		return guess{err, func() string { return withoutForbidden(text, i) }}, true
	}
	mayBeTab := strings.Contains(problem, "tab") || strings.Contains(problem, "cannot start")
	for _, r := range rows[max(at-1, 0):min(at+2, len(rows))] {
		if tabs := tabIndentation(text, r); mayBeTab && !tabs.Empty() {
			return tabGuess(text, rows, tabs), true
		}
	}
	return guess{}, false
}

// tabIndentation returns the indentation of r, dashes included, if it holds a tab.
func tabIndentation(text string, r row) source.Range {
	lead := span(r.Start, max(r.first, r.content))
	tab := strings.IndexByte(slice(text, lead), '\t')
	isContent := r.verbatim && tab > 0 // in a block scalar, a tab may follow the spaces
	if tab < 0 || isContent {
		return source.Range{}
	}
	return lead
}

// tabGuess reports the tabs at first, with a repair for all rows.
func tabGuess(text string, rows []row, first source.Range) guess {
	err := syntaxError(first, "YAML does not allow tabs as indentation: use spaces")
	err.Title = "Indent with spaces"
	spaced, mixed := []byte(text), false
	for _, r := range rows {
		lead := tabIndentation(text, r)
		if lead.Empty() {
			if !r.empty() && r.indent() > 0 {
				mixed = true
			}
			continue
		}
		wide := strings.ReplaceAll(strings.ReplaceAll(slice(text, lead), "-\t", "- "), "\t", "  ")
		err.Repair = append(err.Repair, source.Edit{Range: lead, Text: wide})
		copy(spaced[lead.Start:], strings.ReplaceAll(slice(text, lead), "\t", " "))
	}
	// In a file that also indents with spaces, the width of a tab is unknown, so those entries are left out.
	for i, done := 0, 0; mixed && i < len(rows); i++ {
		if whole := rows[i].Range; whole.Start >= done && !tabIndentation(text, rows[i]).Empty() {
			if !rows[i].empty() {
				whole = extent(text, rows, i)
			}
			blank(spaced, whole)
			done = whole.End
		}
	}
	return guess{err, func() string { return string(spaced) }}
}

func isEncodingProblem(problem string) bool {
	invalidCharacter := strings.Contains(problem, "invalid Unicode character") && !strings.Contains(problem, "escape")
	return invalidCharacter || strings.Contains(problem, "control characters") || strings.Contains(problem, "UTF-")
}

// forbiddenCharacter returns the offset of the first character from start on that YAML does not allow, or -1.
func forbiddenCharacter(text string, start int) int {
	for i, r := range text[start:] {
		invalid := r == utf8.RuneError && !strings.HasPrefix(text[start+i:], "\ufffd")
		if invalid || isForbidden(r) {
			return start + i
		}
	}
	return -1
}

// isForbidden reports whether r is outside the characters that YAML calls printable.
func isForbidden(r rune) bool {
	const unicodeNextLine = 0x85
	switch {
	case r < ' ':
		return !isSpace(byte(r))
	case r < 0xa0:
		return r >= 0x7f && r != unicodeNextLine
	}
	return r == 0xfffe || r == 0xffff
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

// withoutTemplates blanks every value from rows[first] on that is a template action, as they seldom come alone.
func withoutTemplates(text string, rows []row, first int) string {
	clean := []byte(text)
	for _, r := range rows[first:] {
		if isTemplate(text, r) {
			rest, _ := afterLead(text, r, r.Range)
			if r.hasKey() && r.isItem() { // the item's other keys stay, so this one must too
				rest.Start = r.value.Start
			}
			blank(clean, rest)
		}
	}
	return string(clean)
}
