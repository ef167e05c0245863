package tmplindex

import (
	"bytes"
	"iter"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Alignment says which line of a template printed each line of its output.
// It compares text and runs nothing, so among lines that are alike it takes the next one.
type Alignment struct {
	lines []alignedLine // in the order of the output
}

type alignedLine struct {
	output   source.Range
	template templateLine
	isMatch  bool // the output begins with the template's text; otherwise an action on that line printed it
}

// templateLine is a line without the white space at its end.
type templateLine struct {
	source.Range
	text      []byte // up to its first action
	hasAction bool
	// printsLines reports an action that may print several lines.
	printsLines bool
}

func (l templateLine) isOnlyActions() bool { return l.hasAction && len(bytes.TrimSpace(l.text)) == 0 }

func (l templateLine) prints(line []byte) bool {
	if l.hasAction {
		return !l.isOnlyActions() && bytes.HasPrefix(line, bytes.TrimRight(l.text, " "))
	}
	return bytes.Equal(line, l.text)
}

// Align compares a template with its output.
func Align(template, output []byte) *Alignment {
	var written []templateLine
	for at := range nonBlankLines(template) {
		text, _, hasAction := bytes.Cut(template[at.Start:at.End], []byte("{{"))
		written = append(written, templateLine{at, text, hasAction, hasAction && printsLines(template[at.Start:at.End])})
	}
	a := &Alignment{}
	if len(written) == 0 {
		return a
	}
	next := 0
	for at := range nonBlankLines(output) {
		line := alignedLine{output: at}
		if i, ok := findFrom(written, next, func(l templateLine) bool { return l.prints(output[at.Start:at.End]) }); ok {
			line.template, line.isMatch, next = written[i], true, i+1
		} else {
			// The action may be on the line that was matched last, as in "env: {{ toYaml .env | nindent 2 }}".
			i, _ = findFrom(written, max(next-1, 0), func(l templateLine) bool { return l.printsLines })
			line.template = written[i]
		}
		a.lines = append(a.lines, line)
	}
	return a
}

// findFrom searches from start, and then from the top, to which a loop goes back. If nothing matches, it returns start.
func findFrom(lines []templateLine, start int, matches func(templateLine) bool) (int, bool) {
	for n := range lines {
		if i := (start + n) % len(lines); matches(lines[i]) {
			return i, true
		}
	}
	return start % len(lines), false
}

func printsLines(line []byte) bool {
	return slices.ContainsFunc(Actions(string(line)), func(a Action) bool {
		return !a.IsControl() && slices.ContainsFunc(multilineFunctions, func(name string) bool { return bytes.Contains([]byte(a), []byte(name)) })
	})
}

var multilineFunctions = []string{"indent", "toYaml", "include", "template", "tpl"}

func nonBlankLines(text []byte) iter.Seq[source.Range] {
	return func(yield func(source.Range) bool) {
		start := 0
		for line := range bytes.Lines(text) {
			content := bytes.TrimRight(line, " \t\r\n")
			if len(content) > 0 && !yield(source.Range{Start: start, End: start + len(content)}) {
				return
			}
			start += len(line)
		}
	}
}

// Source returns the part of the template that printed the first line of a range of the output.
// It reports whether that is the same text, and not an action.
func (a *Alignment) Source(r source.Range) (at source.Range, isCopy bool) {
	if len(a.lines) == 0 {
		return source.Range{}, false
	}
	after, _ := slices.BinarySearchFunc(a.lines, r.Start+1, func(l alignedLine, offset int) int { return l.output.Start - offset })
	line := a.lines[max(after-1, 0)]
	t := line.template
	if !line.isMatch {
		indent := len(t.text) - len(bytes.TrimLeft(t.text, " \t"))
		return source.Range{Start: t.Start + indent, End: t.End}, false
	}
	start := min(max(r.Start, line.output.Start), line.output.End) - line.output.Start
	end := max(min(r.End, line.output.End)-line.output.Start, start)
	// In "host: web.{{ .domain }}", the action is part of the value even if it prints nothing.
	reachesAction := t.hasAction && (end >= len(t.text) || start == end)
	if !reachesAction {
		return source.Range{Start: t.Start + start, End: t.Start + end}, true
	}
	return source.Range{Start: t.Start + min(start, len(t.text)), End: t.End}, false
}
