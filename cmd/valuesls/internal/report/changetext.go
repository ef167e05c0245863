package report

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	rowMarks  = map[rowKind]string{plainRow: " ", objectRow: " ", addedRow: "+", removedRow: "-", causeRow: " ", noteRow: " ", gapRow: "!"}
	rowStyles = map[rowKind]terminal.Style{
		objectRow: terminal.Bold, addedRow: terminal.Green, removedRow: terminal.Red, causeRow: terminal.Cyan, noteRow: terminal.Dim, gapRow: terminal.Yellow,
	}
)

// maxRowLength bounds a line, as a value may be a whole file without a line break.
const maxRowLength = 2000

// String starts with the mark of a unified diff, and holds no control character.
func (r row) String() string {
	text := r.text
	if r.kind == causeRow {
		text = "# from " + some(r.causes)
	}
	if len(text) > maxRowLength {
		text = strings.ToValidUTF8(text[:maxRowLength], "") + "... (cut)"
	}
	return strings.TrimRight(terminal.Escape(rowMarks[r.kind]+" "+strings.Repeat(" ", r.indent)+text), " ")
}

// Text returns the changes for a terminal.
func (c *Changes) Text(color terminal.Color) string {
	var b strings.Builder
	for _, g := range c.groups() {
		fmt.Fprintln(&b, color.Paint(terminal.Bold, terminal.Escape(g.heading()+":")))
		for _, r := range g.releases {
			fmt.Fprintln(&b, color.Paint(terminal.Blue, terminal.Escape("* "+r.title())))
		}
		for _, r := range g.rows {
			line := r.String()
			if style, isStyled := rowStyles[r.kind]; isStyled {
				line = color.Paint(style, line)
			}
			fmt.Fprintln(&b, line)
		}
		b.WriteByte('\n')
	}
	return b.String() + color.Paint(terminal.Bold, terminal.Escape(c.summary(c.Since))) + "\n"
}

const (
	// maxComment is the most characters that GitHub takes in a comment. Bytes are counted, which are never fewer.
	maxComment = 65536
	// maxUnfolded is the most lines in all that are shown without a click.
	maxUnfolded = 40
	cutNotice   = "**The report is cut to GitHub's limit of 65,536 characters.** Left out are %s, and all of %s. Run `valuesls diff` to see everything.\n"
)

// Markdown returns the changes for a comment on a pull request.
func (c *Changes) Markdown() string {
	var sections []section
	total := 0
	for _, g := range c.groups() {
		sections = append(sections, sectionOf(g))
		total += len(g.rows)
	}
	// Each section gets the same room, so that one long one does not push the others out.
	head := "### " + c.summary(inlineCode(c.Since)) + "\n\n"
	for room := maxComment; ; room = room * 9 / 10 {
		text, fits := joinSections(head, sections, room, total <= maxUnfolded)
		if fits || room < minSectionRoom {
			return text
		}
	}
}

// minSectionRoom is the size below which sections are left out instead of being cut further.
const minSectionRoom = 500

// joinSections cuts each section to room. It reports false if it had to leave some out even so.
func joinSections(head string, sections []section, room int, open bool) (text string, fits bool) {
	const noticeRoom = 2 * len(cutNotice)
	var b strings.Builder
	b.WriteString(head)
	cutLines, leftOut := 0, 0
	for _, s := range sections {
		shown := s.linesWithin(room)
		if part := s.markdown(shown, open); b.Len()+len(part)+noticeRoom <= maxComment {
			b.WriteString(part)
			cutLines += len(s.lines) - shown
		} else {
			leftOut += s.releases
		}
	}
	if cutLines+leftOut > 0 {
		fmt.Fprintf(&b, cutNotice, Count(cutLines, "line"), Count(leftOut, "release"))
	}
	return b.String(), leftOut == 0
}

// A section is a group that folds. All that users wrote stands in code, where nothing is markup or a mention.
type section struct {
	summary  string
	lines    []string
	releases int
}

func sectionOf(g *group) section {
	s := section{releases: len(g.releases)}
	var names []string
	for _, r := range g.releases {
		names, s.lines = append(names, r.shortName()), append(s.lines, terminal.Escape("* "+r.title()))
	}
	for _, r := range g.rows {
		s.lines = append(s.lines, r.String())
	}
	first := g.releases[0]
	s.summary = fmt.Sprintf("%s: %s of %s", releasesThat(len(names), first.Change), inlineCode(some(names)), inlineCode(first.chart()))
	return s
}

func (s section) linesWithin(room int) int {
	for i, line := range s.lines {
		if room -= len(line) + 1; room < 0 {
			return i
		}
	}
	return len(s.lines)
}

var backticks = lazyregexp.New("`+")

// markdown writes the section with its first lines.
func (s section) markdown(lines int, open bool) string {
	body := strings.Join(s.lines[:lines], "\n")
	if rest := len(s.lines) - lines; rest > 0 {
		body += "\n! ... and " + Count(rest, "more line")
	}
	fence := "```"
	for _, run := range backticks.FindAllString(body, -1) {
		fence = max(fence, run+"`")
	}
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return fmt.Sprintf("%s<summary>%s</summary>\n\n%sdiff\n%s\n%s\n\n</details>\n\n", tag, s.summary, fence, body, fence)
}

// markup matches what Markdown or GitHub would act on between two HTML tags.
var markup = lazyregexp.New("[`*_~|@$!\\[\\]\\\\]")

// inlineCode returns text that stays text both within HTML and within Markdown.
func inlineCode(text string) string {
	const most = 200
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "..."
	}
	escaped := markup.ReplaceAllStringFunc(html.EscapeString(terminal.Escape(text)), func(c string) string { return fmt.Sprintf("&#%d;", c[0]) })
	return "<code>" + escaped + "</code>"
}
