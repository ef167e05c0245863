package terminal

import (
	"os"

	"golang.org/x/term"
)

// Style is an ANSI text attribute.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Blue   Style = "34"
	Cyan   Style = "36"
)

// Color says whether text is styled.
type Color bool

// ColorFor reports whether f is a terminal whose user wants colour.
func ColorFor(f *os.File) Color { return Color(os.Getenv("NO_COLOR") == "" && supportsANSI(f)) }

// Paint returns s in a style. It must already be escaped.
func (c Color) Paint(style Style, s string) string {
	if !c || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

func supportsANSI(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && enableANSI(f)
}
