package analysis

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

var (
	ignoreComment = regexp.MustCompile(`(?:#|//|/\*)\s*valuesls:\s*ignore=([a-z-]+(?:\s*,\s*[a-z-]+)*)`)
	commentLine   = regexp.MustCompile(`^\x{feff}?\s*(#|//|\{\{-?\s*/\*)`)
)

// ignored reports whether a comment beside the line at offset, or among the comment lines right above it, silences a rule.
func ignored(text []byte, offset int, rule string) bool {
	for line := source.LineAt(text, offset); ; {
		if match := ignoreComment.FindSubmatch(text[line.Start:line.End]); match != nil &&
			slices.Contains(strings.Fields(strings.ReplaceAll(string(match[1]), ",", " ")), rule) {
			return true
		}
		if line.Start == 0 {
			return false
		}
		if line = source.LineAt(text, line.Start-1); !commentLine.Match(text[line.Start:line.End]) {
			return false
		}
	}
}

// ignoring returns the fix that adds an ignore comment, where the file's syntax has comments.
func ignoring(d Diagnostic) (Fix, bool) {
	text := d.text
	if text == nil || d.Rule == rules.YAMLSyntax || chartOfTemplate(d.Path) != "" ||
		!slices.Contains([]string{".yaml", ".yml", ".tf", ".tofu"}, filepath.Ext(d.Path)) {
		return Fix{}, false
	}
	line, lineEnd := source.LineAt(text, d.Start), "\n"
	if first := source.LineAt(text, 0); bytes.HasPrefix(text[first.End:], []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	content := bytes.TrimPrefix(text[line.Start:line.End], []byte("\ufeff"))
	start := line.End - len(content)
	indent := content[:len(content)-len(bytes.TrimLeft(content, " \t"))]
	return Fix{
		Title: "Ignore " + d.Rule + " on this line", Ignore: true,
		Edits: []Edit{{Location{d.Path, start, start}, string(indent) + "# valuesls: ignore=" + d.Rule + lineEnd}},
	}, true
}
