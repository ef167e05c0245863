package yamldoc

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

func syntaxError(at source.Range, message string) *SyntaxError {
	return &SyntaxError{Range: at, Message: message}
}

func (e *SyntaxError) withRepair(title string, edits ...source.Edit) *SyntaxError {
	e.Title, e.Repair = title, edits
	return e
}

// checkRow returns what looks wrong with rows[i], or nil. It is only a guess until Helm's reader confirms it.
func checkRow(text string, rows []row, i int) *SyntaxError {
	r := rows[i]
	if r.empty() || r.value.Empty() {
		return nil
	}
	if err := checkValue(text, rows, i); err != nil {
		return err
	}
	value := slice(text, r.value)
	if r.hasKey() || isOneOf(value[0], "[]{}*|>") || strings.HasSuffix(value, ",") {
		return nil
	}
	if r.isItem() && extent(text, rows, i) == r.Range {
		return nil // a list item
	}
	return checkKeyless(text, r)
}

// checkKeyless says what is wrong with a row that has text, but no key.
func checkKeyless(text string, r row) *SyntaxError {
	value := slice(text, r.value)
	dashWithoutSpace := len(value) > 1 && value[0] == '-' && value[1] != '-'
	wordEnd := r.value.Start + len(value) - len(strings.TrimLeftFunc(value, func(c rune) bool { return isWord(string(c)) }))
	switch rest := text[wordEnd:r.value.End]; {
	case dashWithoutSpace && !r.isItem():
		return syntaxError(r.value, `a list item needs a space after its "-"`).withRepair("Add a space", insert(r.value.Start+1, " "))
	case strings.HasPrefix(rest, ":\u00a0"):
		return syntaxError(span(r.value.Start, wordEnd+1), `the space after this ":" is a no-break space, which YAML takes for a letter`).
			withRepair("Write a plain space", replace(wordEnd+1, wordEnd+len(":\u00a0"), " "))
	case strings.HasPrefix(value, "```"):
		return syntaxError(r.value, "this is a fence from Markdown, not YAML").withRepair("Remove it", replace(r.value.Start, r.value.End, ""))
	case strings.HasPrefix(rest, ":"):
		return syntaxError(span(r.value.Start, wordEnd+1), `a key needs a space after its ":"`).withRepair("Add a space", insert(wordEnd+1, " "))
	case strings.HasPrefix(strings.TrimLeft(rest, " "), "="):
		equals := skipBlanks(text, wordEnd)
		return syntaxError(span(r.value.Start, equals+1), `YAML sets a key with ":", not "="`).
			withRepair(`Write ":"`, replace(wordEnd, skipBlanks(text, equals+1), ": "))
	case rest == "", wordEnd > r.value.Start && rest[0] == ' ': // "replicas" or "replicas 2"
		return syntaxError(span(r.value.Start, wordEnd), `this key needs a ":" after it`).withRepair(`Add ":"`, insert(wordEnd, ":"))
	}
	return syntaxError(r.value, `this line is neither "key: value" nor a list item`)
}

// checkValue looks for a value that YAML cannot read as it stands, most often for lack of quotes.
func checkValue(text string, rows []row, i int) *SyntaxError {
	r := rows[i]
	value, inEntry := slice(text, r.value), r.hasKey() || r.isItem()
	quoteIt := func(message string) *SyntaxError {
		return syntaxError(r.value, message).withRepair("Quote the value", source.Edit{Range: r.value, Text: formatter{}.quote(value)})
	}
	switch c := value[0]; {
	case strings.HasPrefix(value, "{{") && inEntry:
		return quoteIt(`a value that starts with "{{" must be quoted: Helm reads values as YAML, not as a template`)
	case strings.HasPrefix(value, "{{"):
		return syntaxError(r.value, "a template action cannot stand here: Helm reads values as YAML, not as a template")
	case isQuote(c):
		return checkQuoted(text, r)
	case c == '[' || c == '{':
		return checkFlow(text, rows, i)
	case !inEntry:
		return nil
	case c == '*' && nameEnd(value, 1) < len(value), value == "*":
		return quoteIt(`a value that starts with "*" must be quoted, or YAML takes it for an alias`)
	case isOneOf(c, "@`%,]}"), (c == '|' || c == '>') && !isBlockHeader(value):
		return quoteIt("a value that starts with this character must be quoted")
	case c == '-' && spaceAt(value, 1):
		return syntaxError(r.value, "a list must start on the line below its key")
	case strings.Contains(value, ": ") || strings.HasSuffix(value, ":"):
		return quoteIt(`a value that holds ": " or ends in ":" must be quoted; a nested key needs a line of its own`)
	}
	return nil
}

var escapes = lazyregexp.New(`\\(?:[0abtnvfre "'\\NLP_\t]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

// checkQuoted looks for a mistake in a value that starts with a quote.
func checkQuoted(text string, r row) *SyntaxError {
	value := slice(text, r.value)
	switch end := closingQuote(value, 0); {
	case end < 0:
		return syntaxError(r.value, "this quote is never closed").withRepair("Close the quote", insert(r.value.End, value[:1]))
	case end < len(value) && strings.Trim(value[end:], " ,]}") != "":
		return syntaxError(r.value, "text follows the closing quote: put the whole value in one pair of quotes")
	case end < len(value) && r.hasKey() && !isQuote(text[r.key.Start]):
		return syntaxError(span(r.value.Start+end, r.value.End), "nothing may follow the closing quote")
	case value[0] == '"' && strings.Contains(escapes.ReplaceAllString(value, ""), `\`):
		err := syntaxError(r.value, `in double quotes a "\" starts an escape, and this is none that Helm knows: use single quotes`)
		if inner := value[1 : end-1]; !escapes.MatchString(inner) && !isQuote(text[r.content]) {
			err.withRepair("Use single quotes", replace(r.value.Start, r.value.Start+end, "'"+strings.ReplaceAll(inner, "'", "''")+"'"))
		}
		return err
	}
	return nil
}

// checkFlow looks for a bracket or brace that is not closed within its entry.
func checkFlow(text string, rows []row, i int) *SyntaxError {
	r, whole := rows[i], extent(text, rows, i)
	open, closer := "[", "]"
	if text[r.value.Start] == '{' {
		open, closer = "{", "}"
	}
	inside, after := text[r.value.Start:whole.End], strings.TrimLeft(text[whole.End:], whitespace)
	if strings.Count(inside, open) <= strings.Count(inside, closer) {
		end := r.value.Start + strings.LastIndex(slice(text, r.value), closer) + 1
		if end > r.value.Start && strings.Trim(text[end:r.value.End], " ,]}") != "" {
			return syntaxError(span(end, r.value.End), `text follows the closing "`+closer+`": if the whole value is text, quote it`)
		}
		return nil
	}
	if strings.HasPrefix(after, closer) {
		return nil
	}
	err := syntaxError(span(r.value.Start, r.value.Start+1), `this "`+open+`" is never closed`)
	if _, stillBroken := helmRead(slice(text, r.value) + closer); whole == r.Range && stillBroken == nil {
		err.withRepair(`Add "`+closer+`"`, insert(r.value.End, closer))
	}
	return err
}

// missingComma looks in the two rows above rows[at] for an entry of JSON that lacks its comma:
//
//	{
//	  "a": 1
//	  "b": 2
//	}
func missingComma(text string, rows []row, at int, problem string) (int, *SyntaxError) {
	if !strings.Contains(problem, "expected ','") {
		return 0, nil
	}
	for i := at - 1; i >= max(at-2, 0); i-- {
		r, next := rows[i], rows[i+1]
		isJSONEntry := r.hasKey() && r.indent() > 0 && isQuote(text[r.content])
		hasSibling := next.hasKey() && next.indent() == r.indent()
		lacksComma := !r.value.Empty() && text[r.value.End-1] != ','
		if isJSONEntry && hasSibling && lacksComma {
			return i, syntaxError(r.value, `a "," is missing after this value`).withRepair(`Add ","`, insert(r.value.End, ","))
		}
	}
	return 0, nil
}
