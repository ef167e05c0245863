// Package docs embeds the part of the manual that valuesls shows itself.
package docs

import _ "embed" // for go:embed

// Rules is the text of rules.md.
//
//go:embed rules.md
var Rules string
