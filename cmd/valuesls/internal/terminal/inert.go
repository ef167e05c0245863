// Package terminal writes for terminals and CI logs: colour, progress, and text that cannot act.
package terminal

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// logCommand matches what GitHub, Azure and TeamCity obey anywhere in a line of a log.
var logCommand = regexp.MustCompile(`(##[A-Za-z]*)\[`)

// Inert returns s as one line that neither a terminal nor a CI runner will act on.
// Control characters other than the tab are spelt out as escapes.
func Inert(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case size == 1 && (r == utf8.RuneError || isControl(r) && r != '\t'):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case size > 1 && isControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	line := logCommand.ReplaceAllString(b.String(), `$1\[`)
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", `\::`, 1)
	}
	return line
}

// InertJSON does for JSON text what [Inert] does for a line, without changing the values.
func InertJSON(data []byte) string {
	var b strings.Builder
	for _, r := range string(data) {
		if r >= 0x7f && isControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return logCommand.ReplaceAllString(b.String(), `$1\u005b`)
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Width returns the number of terminal cells that s takes.
func Width(s string) int {
	cells := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
