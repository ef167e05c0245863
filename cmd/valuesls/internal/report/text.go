package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var severityStyles = map[analysis.Severity]terminal.Style{
	analysis.Error: terminal.Red, analysis.Warning: terminal.Yellow, analysis.Information: terminal.Blue, analysis.Hint: terminal.Cyan,
}

// Text returns the report for people.
func (r *Report) Text(c terminal.Color) string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		d.writeText(&b, c)
	}
	for i, line := range r.summaryLines() {
		if i == 0 {
			line = c.Paint(terminal.Bold, line)
		}
		fmt.Fprintln(&b, line)
	}
	return b.String()
}

// startString returns the start of s as path:line:column.
func (s span) startString() string {
	return terminal.Escape(fmt.Sprintf("%s:%d:%d", s.Path, s.Start.Line, s.Start.Column))
}

func (d diagnostic) writeText(b *strings.Builder, c terminal.Color) {
	style := severityStyles[d.severity]
	fmt.Fprintf(b, "%s: %s: %s %s\n", c.Paint(terminal.Bold, d.startString()), c.Paint(style, d.Severity),
		terminal.Escape(d.Message), c.Paint(terminal.Dim, "["+d.Rule+"]"))
	if strings.TrimSpace(d.excerpt.Line) != "" {
		text, indent, marked := d.excerpt.layOut()
		number := fmt.Sprintf("%4d", d.Start.Line)
		fmt.Fprintf(b, "%s %s\n", c.Paint(terminal.Dim, number+" |"), text)
		fmt.Fprintf(b, "%s %s%s\n", c.Paint(terminal.Dim, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", indent), c.Paint(style, strings.Repeat("^", marked)))
	}
	for _, f := range d.allFixes {
		label := c.Paint(terminal.Green, "fix:")
		if !f.Safe {
			label = c.Paint(terminal.Yellow, "unsafe fix:")
		}
		fmt.Fprintf(b, "  %s %s\n", label, terminal.Escape(f.Title))
	}
	for _, r := range d.Related {
		fmt.Fprintf(b, "  %s %s\n", c.Paint(terminal.Dim, "see "+r.startString()+":"), terminal.Escape(r.Message))
	}
	if len(d.AlsoIn) > 0 {
		fmt.Fprintf(b, "  %s\n", c.Paint(terminal.Dim, d.alsoInNote()))
	}
	b.WriteByte('\n')
}

func (d diagnostic) alsoInNote() string {
	const named = 3
	text := "also affects " + terminal.Escape(strings.Join(d.AlsoIn[:min(named, len(d.AlsoIn))], ", "))
	if rest := len(d.AlsoIn) - named; rest > 0 {
		text += " and " + Count(rest, "other file")
	}
	return text
}

var urlLogin = lazyregexp.New(`://[^/\s"']+@`)

// maskPasswords hides the login in a URL, which is a secret even if the name of its key does not say so.
// Columns are kept:
//
//	url: postgres://app:pw@db  becomes  url: postgres://******@db
func maskPasswords(line string) string {
	return urlLogin.ReplaceAllStringFunc(line, func(login string) string {
		return "://" + strings.Repeat("*", utf8.RuneCountInString(login)-len("://@")) + "@"
	})
}

// The most characters of a long line that are shown before, in and after the range.
const maxBefore, maxMarked, maxAfter = 60, 60, 40

// layOut returns the line as it is printed, the cells before the marked range, and the cells of that range.
func (e Excerpt) layOut() (text string, indent, marked int) {
	column := func(offset int) int {
		return utf8.RuneCountInString(strings.TrimPrefix(e.Line[:min(offset, len(e.Line))], bom))
	}
	line := []rune(maskPasswords(strings.TrimPrefix(e.Line, bom)))
	start, end := column(e.Start), column(max(e.Start, e.End))
	end = min(end, start+maxMarked)
	from, to := max(0, start-maxBefore), min(len(line), end+maxAfter)
	upTo := func(i int) string {
		shown := terminal.Escape(strings.ReplaceAll(string(line[from:i]), "\t", "    "))
		if from > 0 {
			return "..." + shown
		}
		return shown
	}
	if text = upTo(to); to < len(line) {
		text += "..."
	}
	indent = terminal.Width(upTo(start))
	return text, indent, max(1, terminal.Width(upTo(end))-indent)
}
