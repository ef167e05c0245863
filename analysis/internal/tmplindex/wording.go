package tmplindex

import (
	"bytes"
	"slices"
)

// Spells reports whether the chart's author wrote text in some template, so that it is no secret of the user's.
func (x *Index) Spells(text string) bool {
	wanted := []byte(text)
	return slices.ContainsFunc(x.templates, func(f *file) bool { return bytes.Contains(f.text, wanted) })
}
