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
		if owner >= 0 && (first == line.End || indent > owner && (indent >= inner || text[first] != '#')) {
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

// owner returns the column of the key or dash that the row's value belongs to.
func (r row) owner() int {
	if !r.hasKey() && len(r.dashes) > 0 {
		return r.dashes[len(r.dashes)-1] - r.Start
	}
	return r.content - r.Start
}

func isBlockHeader(value string) bool {
	return value != "" && (value[0] == '|' || value[0] == '>') && strings.Trim(value[1:], "+-123456789") == ""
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
	if i == len(line) || strings.IndexByte("[{#", line[i]) >= 0 {
		return -1
	}
	if isQuote(line[i]) {
		if i = closingQuote(line, i); i < 0 || !strings.HasPrefix(line[skipBlanks(line, i):], ":") {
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
	flow := start < len(line) && (line[start] == '[' || line[start] == '{')
	for i := start; i < len(line); i++ {
		switch c := line[i]; {
		case c == '#' && (i == start || isSpace(line[i-1])):
			return i
		case isQuote(c) && (i == start || flow && strings.IndexByte(" [{,:", line[i-1]) >= 0):
			if i = closingQuote(line, i) - 1; i < 0 {
				return len(line)
			}
		}
	}
	return len(line)
}

// extent returns the range of rows[i] and of the rows that belong to it, even if its own indentation is off.
func extent(text string, rows []row, i int) source.Range {
	head, r := rows[i], rows[i].Range
	entry := head.hasKey() && len(head.dashes) == 0
	finished := entry && !head.value.Empty() &&
		(strings.IndexByte("[{", text[head.value.Start]) < 0 || strings.IndexByte("]}", text[head.value.End-1]) >= 0)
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
		switch item := len(below.dashes) > 0; {
		case finished && (below.hasKey() || item),
			below.indent() < head.indent(),
			below.indent() == head.indent() && (!entry || !item),
			len(head.dashes) == 0 && below.indent() < first.indent(),
			len(head.dashes) == 0 && below.indent() == first.indent() && len(first.dashes) > 0 && !item:
			return r
		}
		r.End = below.End
	}
	return r
}
