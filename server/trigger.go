package server

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis"
)

// triggersCompletion reports whether the trigger character before the cursor should open a list: a space
// after "pullPolicy:", or a dot in a template. Anywhere else, a list would get in the way of typing.
func triggersCompletion(t target, at analysis.Location) bool {
	typed := t.text.Bytes()[:at.Start]
	if bytes.HasSuffix(typed, []byte(".")) {
		return strings.Contains(filepath.ToSlash(t.path), "/templates/")
	}
	return bytes.HasSuffix(typed, []byte(": "))
}
