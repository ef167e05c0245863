package yamldoc

import (
	"regexp"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

func mistake(at source.Range, message string) *SyntaxError {
	return &SyntaxError{Range: at, Message: message}
}

func (e *SyntaxError) withRepair(title string, edits ...source.Edit) *SyntaxError {
	e.Title, e.Repair = title, edits
	return e
}

// inspect returns what looks wrong with rows[i], or nil. It is only a guess until Helm's reader confirms it.
func inspect(text string, rows []row, i int) *SyntaxError {
	r := rows[i]
	if r.empty() || r.value.Empty() {
		return nil
	}
	if err := inspectValue(text, rows, i); err != nil {
		return err
	}
	value := slice(text, r.value)
	if r.hasKey() || strings.IndexByte("[]{}*|>", value[0]) >= 0 || strings.HasSuffix(value, ",") {
		return nil
	}
	if len(r.dashes) > 0 && extent(text, rows, i) == r.Range {
		return nil // a list item
	}
	word := r.value.Start + len(value) - len(strings.TrimLeftFunc(value, func(c rune) bool { return isWord(string(c)) }))
	switch rest := text[word:r.value.End]; {
	case value[0] == '-' && len(value) > 1 && value[1] != '-' && len(r.dashes) == 0:
		return mistake(r.value, `a list item needs a space after its "-"`).withRepair("Add a space", insert(r.value.Start+1, " "))
	case strings.HasPrefix(rest, ":\u00a0"):
		return mistake(span(r.value.Start, word+1), `the space after this ":" is a no-break space, which YAML takes for a letter`).
			withRepair("Write a plain space", replace(word+1, word+len(":\u00a0"), " "))
	case strings.HasPrefix(value, "```"):
		return mistake(r.value, "this is a fence from Markdown, not YAML").withRepair("Remove it", replace(r.value.Start, r.value.End, ""))
	case strings.HasPrefix(rest, ":"):
		return mistake(span(r.value.Start, word+1), `a key needs a space after its ":"`).withRepair("Add a space", insert(word+1, " "))
	case strings.HasPrefix(strings.TrimLeft(rest, " "), "="):
		equals := skipBlanks(text, word)
		return mistake(span(r.value.Start, equals+1), `YAML sets a key with ":", not "="`).
			withRepair(`Write ":"`, replace(word, skipBlanks(text, equals+1), ": "))
	case rest == "" || word > r.value.Start && rest[0] == ' ':
		return mistake(span(r.value.Start, word), `this key needs a ":" after it`).withRepair(`Add ":"`, insert(word, ":"))
	}
	return mistake(r.value, `this line is neither "key: value" nor a list item`)
}

func inspectValue(text string, rows []row, i int) *SyntaxError {
	r := rows[i]
	value, placed := slice(text, r.value), r.hasKey() || len(r.dashes) > 0
	quoteIt := func(message string) *SyntaxError {
		return mistake(r.value, message).withRepair("Quote the value", source.Edit{Range: r.value, Text: speller{}.quote(value)})
	}
	switch c := value[0]; {
	case strings.HasPrefix(value, "{{") && placed:
		return quoteIt(`a value that starts with "{{" must be quoted: Helm reads values as YAML, not as a template`)
	case strings.HasPrefix(value, "{{"):
		return mistake(r.value, "a template action cannot stand here: Helm reads values as YAML, not as a template")
	case isQuote(c):
		return inspectQuoted(text, r)
	case c == '[' || c == '{':
		return inspectFlow(text, rows, i)
	case !placed:
		return nil
	case c == '*' && nameEnd(value, 1) < len(value), value == "*":
		return quoteIt(`a value that starts with "*" must be quoted, or YAML takes it for an alias`)
	case strings.IndexByte("@`%,]}", c) >= 0, (c == '|' || c == '>') && !isBlockHeader(value):
		return quoteIt("a value that starts with this character must be quoted")
	case c == '-' && spaceAt(value, 1):
		return mistake(r.value, "a list must start on the line below its key")
	case strings.Contains(value, ": ") || strings.HasSuffix(value, ":"):
		return quoteIt(`a value that holds ": " or ends in ":" must be quoted; a nested key needs a line of its own`)
	}
	return nil
}

var escapes = regexp.MustCompile(`\\(?:[0abtnvfre "'\\NLP_\t]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

func inspectQuoted(text string, r row) *SyntaxError {
	value := slice(text, r.value)
	switch end := closingQuote(value, 0); {
	case end < 0:
		return mistake(r.value, "this quote is never closed").withRepair("Close the quote", insert(r.value.End, value[:1]))
	case end < len(value) && strings.Trim(value[end:], " ,]}") != "":
		return mistake(r.value, "text follows the closing quote: put the whole value in one pair of quotes")
	case end < len(value) && r.hasKey() && !isQuote(text[r.key.Start]):
		return mistake(span(r.value.Start+end, r.value.End), "nothing may follow the closing quote")
	case value[0] == '"' && strings.Contains(escapes.ReplaceAllString(value, ""), `\`):
		err := mistake(r.value, `in double quotes a "\" starts an escape, and this is none that Helm knows: use single quotes`)
		if inner := value[1 : end-1]; !escapes.MatchString(inner) && !isQuote(text[r.content]) {
			err.withRepair("Use single quotes", replace(r.value.Start, r.value.Start+end, "'"+strings.ReplaceAll(inner, "'", "''")+"'"))
		}
		return err
	}
	return nil
}

// inspectFlow looks for a bracket or brace that is not closed within its entry.
func inspectFlow(text string, rows []row, i int) *SyntaxError {
	r, whole := rows[i], extent(text, rows, i)
	open, closer := text[r.value.Start:r.value.Start+1], string(text[r.value.Start]+2) // "]" and "}" follow their openers by two
	inside, after := text[r.value.Start:whole.End], strings.TrimLeft(text[whole.End:], whitespace)
	if strings.Count(inside, open) <= strings.Count(inside, closer) {
		if end := strings.LastIndex(slice(text, r.value), closer) + r.value.Start + 1; end > r.value.Start &&
			strings.Trim(text[end:r.value.End], " ,]}") != "" {
			return mistake(span(end, r.value.End), `text follows the closing "`+closer+`": if the whole value is text, quote it`)
		}
		return nil
	}
	if strings.HasPrefix(after, closer) {
		return nil
	}
	err := mistake(span(r.value.Start, r.value.Start+1), `this "`+open+`" is never closed`)
	if _, stillBroken := helmRead(slice(text, r.value) + closer); whole == r.Range && stillBroken == nil {
		err.withRepair(`Add "`+closer+`"`, insert(r.value.End, closer))
	}
	return err
}

// missingComma looks for an entry in braces that lacks the comma before the next, which is at rows[at] or above it.
func missingComma(text string, rows []row, at int, problem string) (int, *SyntaxError) {
	for i := at - 1; i >= max(at-2, 0) && strings.Contains(problem, "expected ','"); i-- {
		r, next := rows[i], rows[i+1]
		if r.hasKey() && next.hasKey() && r.indent() == next.indent() && r.indent() > 0 && isQuote(text[r.content]) &&
			!r.value.Empty() && text[r.value.End-1] != ',' {
			return i, mistake(r.value, `a "," is missing after this value`).withRepair(`Add ","`, insert(r.value.End, ","))
		}
	}
	return 0, nil
}

var anchorProblem = regexp.MustCompile(`^(?:unknown )?anchor '([\w-]+)'`)

// findCause returns the offset of a problem that comes without a line, where it is easy to see, or -1.
func findCause(text string, rows []row, problem string) int {
	if isEncodingProblem(problem) {
		return forbiddenCharacter(text, rows[0].Start)
	}
	var sign string
	if match := anchorProblem.FindStringSubmatch(problem); match != nil {
		sign = "*" + match[1]
	} else if strings.HasPrefix(problem, "invalid map key") {
		sign = "{{"
	}
	for _, r := range rows {
		if value := slice(text, r.value); sign != "" && (value == sign || sign == "{{" && strings.HasPrefix(value, sign)) {
			return r.value.Start
		}
	}
	return -1
}

// explanations turns the problems of Helm's reader into the user's terms. The first match counts.
var explanations = []struct{ problem, message string }{
	{"unknown anchor", `no anchor of this name is defined above; if this is text, quote it`},
	{"contains itself", "this alias stands inside the anchor that it repeats"},
	{"map merge", `"<<" takes a map, or a list of maps`},
	{"invalid map key", `a key must be text, not a map or a list; a value with "{{" needs quotes`},
	{"unsupported map key", "Helm cannot use this key: put it in quotes"},
	{"unsupported value", "Helm cannot read infinity or not-a-number: put the value in quotes"},
	{"cannot decode", "the value does not fit its tag"},
	{"!!binary", "a !!binary value must be base64"},
	{"mapping values are not allowed", "this key is indented below an entry that already has a value"},
	{"sequence entries are not allowed", "a list cannot start here"},
	{"expected key", "this line does not line up with the keys above it"},
	{"expected '-'", "this line does not line up with the list items above it"},
	{"expected ':'", `this line is neither "key: value" nor a list item`},
	{"expected ',' or ']'", `a "," or "]" is missing`},
	{"expected ',' or '}'", `a "," or "}" is missing`},
	{"expected node content", "a value is missing, or starts with a character that needs quotes"},
	{"end of stream", "a quote is never closed"},
	{"document indicator", "a quote is never closed"},
	{"escape", `in double quotes a "\" starts an escape, and this is none that Helm knows`},
	{"tab character", "YAML does not allow tabs as indentation: use spaces"},
	{"cannot start any token", "a key or value that starts with this character must be quoted"},
	{"alphabetic or numeric", `a value that starts with "&" or "*" must be quoted, unless a name of letters, digits, "-" and "_" follows`},
	{"tag", `a value that starts with "!" must be quoted, or YAML takes it for a tag`},
	{"incompatible YAML", "Helm reads YAML 1.1 only: remove the %YAML line"},
}

// describe explains the problem that Helm's reader has with a row.
func describe(text string, r row, problem string) *SyntaxError {
	err := mistake(span(r.first, max(r.first, backOverBlanks(text, r.End))), "Helm cannot read this line as YAML")
	for i, known := range explanations {
		if !strings.Contains(problem, known.problem) {
			continue
		}
		err.Message = known.message
		switch aboutKey := strings.Contains(known.message, "key") || i == 0 && r.value.Empty(); {
		case aboutKey && !r.key.Empty():
			err.Range = r.key
		case !aboutKey && !r.value.Empty() && !strings.Contains(known.message, "line"):
			err.Range = r.value
		}
		break
	}
	return err
}
