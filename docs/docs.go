// Package docs embeds the part of the manual that valuesls shows itself.
package docs

import (
	_ "embed" // for go:embed
	"strings"
)

// rules is the text of rules.md.
//
//go:embed rules.md
var rules string

// Rule returns the section of rules.md on one rule as a page of its own, or "".
func Rule(code string) string {
	_, section, found := strings.Cut(rules, "\n### "+code+"\n")
	if !found {
		return ""
	}
	section, _, _ = strings.Cut(section, "\n### ")
	section, _, _ = strings.Cut(section, "\n## ")
	return "# " + code + "\n" + strings.TrimRight(section, "\n") + "\n"
}
