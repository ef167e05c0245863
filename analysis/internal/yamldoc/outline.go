package yamldoc

import (
	"cmp"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// row is a line taken apart without a parser, which works on broken text too.
type row struct {
	source.Range
	first    int          // the offset after the indentation
	dashes   []int        // the offsets of the list dashes that lead the line
	content  int          // the offset after them
	key      source.Range // with quotes
	colon    int          // -1 without a key
	value    source.Range // without anchor, tag and comment
	comment  int          // the offset of "#", or -1
	verbatim bool         // the line is content of a block scalar
}

func (r row) indent() int  { return r.first - r.Start }
func (r row) hasKey() bool { return r.colon >= 0 }
func (r row) isItem() bool { return len(r.dashes) > 0 }

// empty reports whether the line plays no part in the structure.
func (r row) empty() bool { return r.verbatim || r.first == r.End || r.first == r.comment }

// outline takes apart the lines of a document. A last line without text counts too.
func outline(text string, doc documentSpan) []row {
	text = text[:doc.body.End]
	rows := make([]row, 0, strings.Count(text[doc.body.Start:], "\n")+1)
	owner, inner := -1, -1 // the columns of the entry that holds the open block scalar, and of its content
	for line := range lines(text, doc.body.Start) {
		first := skipBlanks(text, line.Start)
		indent := first - line.Start
		if owner >= 0 && continuesBlockScalar(text[first:line.End], indent, owner, inner) {
			if inner < 0 && first < line.End {
				inner = indent
			}
			rows = append(rows, row{Range: line, first: first, content: first, colon: -1, comment: -1, verbatim: true})
			continue
		}
		r := scanRow(text[:line.End], line.Start)
		rows, owner, inner = append(rows, r), -1, -1
		if isBlockHeader(slice(text, r.value)) {
			owner = r.owner()
		}
	}
	if end := len(text); len(rows) == 0 || rows[len(rows)-1].End < end {
		rows = append(rows, scanRow(text, end))
		rows[len(rows)-1].verbatim = owner >= 0
	}
	return rows
}

// continuesBlockScalar reports whether a line with this content and indentation belongs to a
// block scalar, whose key is in column owner and whose content is in column inner.
//
//	script: |
//	    # content
//	  # a comment, as it is left of the content
func continuesBlockScalar(content string, indent, owner, inner int) bool {
	if content == "" {
		return true
	}
	isComment := content[0] == '#' && indent < inner
	return indent > owner && !isComment
}

// owner returns the column of the key or dash that the row's value belongs to.
func (r row) owner() int {
	if !r.hasKey() && r.isItem() {
		return r.dashes[len(r.dashes)-1] - r.Start
	}
	return r.content - r.Start
}

// isBlockHeader reports whether value starts a block scalar, as |, >- and |2 do.
func isBlockHeader(value string) bool {
	return value != "" && isOneOf(value[0], "|>") && strings.Trim(value[1:], "+-123456789") == ""
}

// scanRow takes apart the last line of text, which begins at start.
func scanRow(text string, start int) row {
	i := skipBlanks(text, start)
	r := row{Range: span(start, len(text)), first: i, colon: -1, comment: -1}
	for ; i < len(text) && text[i] == '-' && spaceAt(text, i+1); i = skipBlanks(text, i+1) {
		r.dashes = append(r.dashes, i)
	}
	r.content = i
	i = skipProperties(text, i)
	if colon := keyColon(text, i); colon >= 0 {
		r.key, r.colon = span(i, max(i, backOverBlanks(text, colon))), colon
		i = skipProperties(text, skipBlanks(text, colon+1))
	}
	end := commentStart(text, i)
	if end < len(text) {
		r.comment = end
	}
	r.value = span(i, max(i, backOverBlanks(text, end)))
	return r
}

// skipProperties returns the offset after the anchor and tag at i.
func skipProperties(line string, i int) int {
	for i < len(line) && (line[i] == '&' || line[i] == '!') {
		for !spaceAt(line, i) {
			i++
		}
		i = skipBlanks(line, i)
	}
	return i
}

// keyColon returns the offset of the colon that ends the key at i, or -1.
func keyColon(line string, i int) int {
	if i == len(line) || isOneOf(line[i], "[{#") {
		return -1
	}
	if isQuote(line[i]) {
		i = closingQuote(line, i)
		if i < 0 || !strings.HasPrefix(line[skipBlanks(line, i):], ":") {
			return -1
		}
		return skipBlanks(line, i)
	}
	for ; i < len(line); i++ {
		switch {
		case line[i] == ':' && spaceAt(line, i+1):
			return i
		case line[i] == '#' && isSpace(line[i-1]):
			return -1
		}
	}
	return -1
}

// commentStart returns where the comment after the value at start begins, or the end of the line.
func commentStart(line string, start int) int {
	flow := start < len(line) && isOneOf(line[start], "[{")
	// A quote counts only at the start of a scalar: in ["a # b"], but not in it's.
	startsScalar := func(i int) bool { return i == start || (flow && isOneOf(line[i-1], " [{,:")) }
	for i := start; i < len(line); i++ {
		switch c := line[i]; {
		case c == '#' && (i == start || isSpace(line[i-1])):
			return i
		case isQuote(c) && startsScalar(i):
			end := closingQuote(line, i)
			if end < 0 {
				return len(line)
			}
			i = end - 1
		}
	}
	return len(line)
}

// extent returns the range of rows[i] and of the rows that belong to it, even if its own indentation is off.
func extent(text string, rows []row, i int) source.Range {
	head, r := rows[i], rows[i].Range
	var first *row // below the head
	for k := i + 1; k < len(rows); k++ {
		below := &rows[k]
		if below.empty() {
			if below.verbatim {
				r.End = below.End
			}
			continue
		}
		first = cmp.Or(first, below)
		if !belongsTo(text, &head, first, below) {
			return r
		}
		r.End = below.End
	}
	return r
}

// belongsTo reports whether r is part of the entry that head starts. first is the first row below head.
func belongsTo(text string, head, first, r *row) bool {
	isMapEntry := head.hasKey() && !head.isItem()
	startsEntry := r.hasKey() || r.isItem()
	switch {
	case isMapEntry && startsEntry && hasWholeValue(text, head.value):
		return false // "a: 1" has no entries below it, however they are indented
	case r.indent() < head.indent():
		return false
	case r.indent() == head.indent() && (!isMapEntry || !r.isItem()):
		return false // only a list may stand in the column of its key
	case head.isItem():
		return true
	case r.indent() == first.indent():
		return r.isItem() || !first.isItem() // a key ends a list in its column
	}
	return r.indent() > first.indent()
}

// hasWholeValue reports whether the value of a row is there, and is not an open bracket or brace.
func hasWholeValue(text string, value source.Range) bool {
	if value.Empty() {
		return false
	}
	return !isOneOf(text[value.Start], "[{") || isOneOf(text[value.End-1], "]}")
}
