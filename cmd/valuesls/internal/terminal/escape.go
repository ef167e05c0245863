// Package terminal writes for terminals and CI logs.
//
// escape.go keeps users' text from being interpreted as control sequences or CI commands. color.go styles
// text, progress.go draws a progress bar, and ansi_*.go enable ANSI sequences where that is needed.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// logCommand matches the commands that GitHub, Azure and TeamCity run from anywhere in a line of a log, such as ##[error].
var logCommand = lazyregexp.New(`(##[A-Za-z]*)\[`)

// Escape returns s as one line that neither a terminal nor a CI runner will act on.
// Control characters other than the tab are spelt out as escapes.
func Escape(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		invalidUTF8 := size == 1 && r == utf8.RuneError
		needsEscape := invalidUTF8 || (isControl(r) && r != '\t')
		switch {
		case needsEscape && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case needsEscape:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	line := logCommand.ReplaceAllString(b.String(), `$1\[`)
	// GitHub also runs commands such as ::error::, but only at the start of a line.
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", `\::`, 1)
	}
	return line
}

// EscapeJSON does for JSON text what [Escape] does for a line, without changing the values.
func EscapeJSON(data []byte) string {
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
