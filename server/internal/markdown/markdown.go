// Package markdown writes the text of hovers and completions, in which nothing
// that a user or a chart wrote can become an image, HTML, or a link that hides its address.
package markdown

import (
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Format is the markup that a client can show. Its zero value is plain text.
type Format struct {
	Markdown bool
	Links    bool
}

var (
	// Only what can be markup is escaped, as some editors show the backslashes.
	// Of underscores, that is those which could close an emphasis.
	inlineMarkup = lazyregexp.New("[\\\\`*\\[\\]<|~]|&#?\\w+;|_+\\b")
	blockMarkup  = lazyregexp.New(`^(?:[#>=+-]|[0-9]+[.)])`)
	webLink      = lazyregexp.New(`!?\[([^\[\]]+)\]\((https?://[^()\s]+)\)`)
	codeSpan     = lazyregexp.New("`[^`]+`")
	backticks    = lazyregexp.New("`+")
	blankLines   = lazyregexp.New(`\n(?:[ \t]*\n)+`)
	lineBreaks   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	destination  = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C")
)

// Text escapes s for use within a line. Spans in backticks stay code, and a link such as
// [docs](https://example.com) becomes "docs (https://example.com)".
func (f Format) Text(s string) string {
	if s = oneLine(strings.TrimSpace(s)); !f.Markdown {
		return s
	}
	s = webLink.ReplaceAllString(s, "$1 ($2)")
	var b strings.Builder
	done := 0
	for _, span := range codeSpan.FindAllStringIndex(s, -1) {
		if start, end := span[0], span[1]; !strings.HasSuffix(s[:start], "`") && !strings.HasPrefix(s[end:], "`") {
			b.WriteString(escape(s[done:start]) + s[start:end])
			done = end
		}
	}
	b.WriteString(escape(s[done:]))
	return blockMarkup.ReplaceAllStringFunc(b.String(), func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}

func escape(s string) string {
	return inlineMarkup.ReplaceAllStringFunc(s, func(m string) string {
		if m[0] == '_' {
			return strings.Repeat(`\_`, len(m))
		}
		return `\` + m
	})
}

// Prose returns s as paragraphs that keep their lines. One with indented lines is an example, and is shown as a block.
func (f Format) Prose(s string) string {
	if s = strings.TrimSpace(lineBreaks.Replace(s)); !f.Markdown {
		return s
	}
	paragraphs := blankLines.Split(s, -1)
	for i, paragraph := range paragraphs {
		if strings.Contains("\n"+paragraph, "\n  ") {
			paragraphs[i] = f.Block("", paragraph)
			continue
		}
		lines := strings.Split(paragraph, "\n")
		for j, line := range lines {
			lines[j] = f.Text(line)
		}
		paragraphs[i] = strings.Join(lines, "  \n")
	}
	return strings.Join(paragraphs, "\n\n")
}

// Code returns s as code within a line.
func (f Format) Code(s string) string {
	if s = oneLine(s); !f.Markdown || s == "" {
		return s
	}
	fence := fenceFor(s, 1)
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Block returns s as a block of code.
func (f Format) Block(language, s string) string {
	if s = strings.TrimRight(s, "\r\n"); !f.Markdown {
		return s
	}
	fence := fenceFor(s, 3)
	return fence + language + "\n" + s + "\n" + fence
}

// Strong makes words bold. It escapes nothing, so they must not be the user's raw text.
func (f Format) Strong(words string) string {
	if !f.Markdown {
		return words
	}
	return "**" + words + "**"
}

// Link returns label as a link to target, or as plain text if there is no target or the client shows no links.
func (f Format) Link(label, target string) string {
	if !f.Markdown || !f.Links || target == "" {
		return f.Text(label)
	}
	return "[" + escape(oneLine(label)) + "](" + destination.Replace(target) + ")"
}

func oneLine(s string) string { return strings.ReplaceAll(lineBreaks.Replace(s), "\n", " ") }

// fenceFor returns a run of backticks that s does not hold.
func fenceFor(s string, shortest int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}
