package yamldoc

import (
	"iter"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

const (
	bom        = "\ufeff"
	blanks     = " \t"
	whitespace = " \t\r\n"
)

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }
func isBreak(c byte) bool  { return c == '\n' || c == '\r' }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || isBreak(c) }

// isOneOf reports whether chars holds c.
func isOneOf(c byte, chars string) bool { return strings.IndexByte(chars, c) >= 0 }

// spaceAt reports whether whitespace or the end of the text is at i.
func spaceAt(text string, i int) bool { return i >= len(text) || isSpace(text[i]) }

func span(start, end int) source.Range         { return source.Range{Start: start, End: end} }
func slice(text string, r source.Range) string { return text[r.Start:r.End] }
func spaces(n int) string                      { return strings.Repeat(" ", max(n, 0)) }

func replace(start, end int, with string) source.Edit {
	return source.Edit{Range: span(start, end), Text: with}
}

func insert(at int, text string) source.Edit { return replace(at, at, text) }

// atLineStart reports whether a line starts at i. The first line starts after a byte order mark.
func atLineStart(text string, i int) bool {
	return i == 0 || isBreak(text[i-1]) || afterBOM(text, i)
}

func afterBOM(text string, i int) bool { return i == len(bom) && text[:i] == bom }

// lineStart returns the start of the line that holds i.
func lineStart(text string, i int) int {
	for !atLineStart(text, i) {
		i--
	}
	return i
}

// lineEnd returns where the line that holds i ends, before its line break.
func lineEnd(text string, i int) int {
	const window = 128 // keeps the search for one kind of break from running far past the other
	for ; i < len(text); i += window {
		line, _, found := strings.Cut(text[i:min(i+window, len(text))], "\n")
		if n := strings.IndexByte(line, '\r'); n >= 0 {
			return i + n
		}
		if found {
			return i + len(line)
		}
	}
	return len(text)
}

// nextLine returns the start of the line after the one that holds i, or the end of the text.
func nextLine(text string, i int) int {
	i = lineEnd(text, i)
	if strings.HasPrefix(text[i:], "\r\n") {
		return i + 2
	}
	return min(i+1, len(text))
}

// lines yields the lines from the one that starts at from, without line breaks and byte order mark.
func lines(text string, from int) iter.Seq[source.Range] {
	if from == 0 && strings.HasPrefix(text, bom) {
		from = len(bom)
	}
	return func(yield func(source.Range) bool) {
		for start := from; start < len(text); {
			end := lineEnd(text, start)
			if !yield(span(start, end)) {
				return
			}
			start = nextLine(text, end)
		}
	}
}

func column(text string, i int) int { return i - lineStart(text, i) }

// skipBlanks returns the first offset from i on that holds neither a space nor a tab.
func skipBlanks(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i
}

// backOverBlanks returns the start of the spaces and tabs that end at i.
func backOverBlanks(text string, i int) int {
	for i > 0 && (text[i-1] == ' ' || text[i-1] == '\t') {
		i--
	}
	return i
}

// startsLine reports whether only indentation precedes i.
func startsLine(text string, i int) bool { return atLineStart(text, backOverBlanks(text, i)) }

func multiline(s string) bool { return strings.ContainsAny(s, "\r\n") }

// hasUnicodeBreak reports whether text holds a character that ends a line for Helm, but not for editors.
func hasUnicodeBreak(text string) bool {
	return strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

// closingQuote returns the offset after the quote that closes the one at i, or -1.
func closingQuote(text string, i int) int {
	quote := text[i]
	for i++; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return -1
}

// blank overwrites r with spaces, so that all offsets and lines stay.
func blank(text []byte, r source.Range) {
	for i := r.Start; i < r.End; i++ {
		if !isBreak(text[i]) {
			text[i] = ' '
		}
	}
}

// blankOut returns a copy of text in which r is blank.
func blankOut(text string, r source.Range) string {
	clean := []byte(text)
	blank(clean, r)
	return string(clean)
}

// sharedEnds returns the lengths of the common prefix and suffix of a and b, which do not overlap.
func sharedEnds(a, b string) (prefix, suffix int) {
	limit := min(len(a), len(b))
	const block = 256
	for prefix+block <= limit && a[prefix:prefix+block] == b[prefix:prefix+block] {
		prefix += block
	}
	for prefix < limit && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix+block <= limit-prefix && strings.HasSuffix(a[:len(a)-suffix], b[len(b)-suffix-block:len(b)-suffix]) {
		suffix += block
	}
	for suffix < limit-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}
