package yamldoc

import (
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// commentLines returns the comments that stand outside the body of a document.
func commentLines(text string, from int) []Comment {
	var comments []Comment
	for line := range lines(text, from) {
		if i := skipBlanks(text, line.Start); i < line.End && text[i] == '#' {
			comments = append(comments, commentAt(text, i))
		}
	}
	return comments
}

func commentAt(text string, i int) Comment {
	end := lineEnd(text, i)
	return Comment{Range: span(i, end), Text: text[i+1 : end], OwnLine: startsLine(text, i)}
}

// commentsBefore counts the comments that start before offset.
func (p *parsedDoc) commentsBefore(offset int) int {
	return sort.Search(len(p.comments), func(i int) bool { return p.comments[i].Range.Start >= offset })
}

// commentsAbove returns the comment lines right above an entry that starts its line.
func (p *parsedDoc) commentsAbove(start int) []Comment {
	if !startsLine(p.text, start) {
		return nil
	}
	last := p.commentsBefore(start)
	first := last
	for ; first > 0; first-- {
		above := p.comments[first-1]
		if !above.OwnLine || nextLine(p.text, above.Range.End) != backOverBlanks(p.text, start) {
			break
		}
		start = above.Range.Start
	}
	return p.comments[first:last]
}

// commentBeside returns the comment that follows an entry's value, or its key if the value lies below.
func (p *parsedDoc) commentBeside(at entryRef) string {
	item := at.entry()
	i := item.value.End
	switch value := item.value; {
	case value.isBlock():
		i = max(item.mark, value.anchor.End, value.tag.End)
	case value.style == values.Block: // key: |- # comment
		i = len(p.text) - len(strings.TrimLeft(p.text[value.Start:], "|>+-0123456789"))
	case value.style == values.Flow && strings.HasPrefix(p.text[skipBlanks(p.text, value.Start+1):], "#"): // key: [ # comment
		i = value.Start + 1
	}
	i = skipBlanks(p.text, i)
	if strings.HasPrefix(p.text[i:], ",") {
		i = skipBlanks(p.text, i+1)
	}
	if !strings.HasPrefix(p.text[i:], "#") {
		return ""
	}
	return commentWords(p.text[i:lineEnd(p.text, i)])
}

// commentWords returns a comment without its "#" and the spaces around it.
func commentWords(comment string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.TrimLeft(comment, "#"), " "), blanks)
}

func commentText(comments []Comment) string {
	switch len(comments) {
	case 0:
		return ""
	case 1:
		return commentWords(comments[0].Text)
	}
	var b strings.Builder
	b.Grow(comments[len(comments)-1].Range.End - comments[0].Range.Start)
	for i, comment := range comments {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(commentWords(comment.Text))
	}
	return b.String()
}

// commentOn returns where the comment on the line of i starts, or else the end of that line.
func (p *parsedDoc) commentOn(i int) int {
	end := lineEnd(p.text, i)
	if k := p.commentsBefore(i); k < len(p.comments) {
		return min(end, p.comments[k].Range.Start)
	}
	return end
}

// adjacent reports whether comments[i] is a comment line right below another.
func (p *parsedDoc) adjacent(i int) bool {
	above, comment := p.comments[i-1], p.comments[i]
	return above.OwnLine && comment.OwnLine && nextLine(p.text, above.Range.End) == lineStart(p.text, comment.Range.Start)
}

// entryStart returns the start of an entry, with the comments above it that are its own.
func (p *parsedDoc) entryStart(item entry) int {
	start := item.start
	for _, comment := range slices.Backward(p.commentsAbove(item.start)) {
		if column(p.text, comment.Range.Start) != column(p.text, item.start) || isDirective(comment.Text) {
			break
		}
		start = comment.Range.Start
	}
	if line := lineStart(p.text, start); start < item.start && (line == 0 || afterBOM(p.text, line)) {
		return item.start // comments on the first line are about the file
	}
	return start
}

// isDirective reports whether a comment tells a tool about the whole file.
func isDirective(comment string) bool {
	return strings.Contains(comment, "valuesls: chart") || strings.Contains(comment, "yaml-language-server:")
}

// entryEnd returns the end of the last line of a block entry, with the comments that are indented below it.
func (p *parsedDoc) entryEnd(item entry) int {
	end := lineEnd(p.text, item.value.End)
	for _, comment := range p.comments[p.commentsBefore(end):] {
		start := comment.Range.Start
		if !comment.OwnLine || lineStart(p.text, start) != nextLine(p.text, end) || column(p.text, start) <= column(p.text, item.start) {
			break
		}
		end = comment.Range.End
	}
	return end
}
