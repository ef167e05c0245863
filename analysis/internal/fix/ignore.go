package fix

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Ignore returns the edit that silences a diagnostic with a comment, where the file's syntax has comments.
func (x *Fixer) Ignore(d check.Diagnostic) (source.Edit, bool) {
	hasComments := slices.Contains([]string{".yaml", ".yml", ".tf", ".tofu"}, filepath.Ext(d.File))
	if !hasComments || d.Code == finding.YAMLSyntax || x.snapshot.ChartOfTemplate(d.File) != "" {
		return source.Edit{}, false
	}
	text, err := x.snapshot.Text(d.File)
	if err != nil || d.Start > len(text) {
		return source.Edit{}, false
	}
	lineEnd := "\n"
	if first := source.LineAt(text, 0); bytes.HasPrefix(text[first.End:], []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	line := source.LineAt(text, d.Start)
	content := bytes.TrimPrefix(text[line.Start:line.End], []byte("\ufeff"))
	start := line.End - len(content)
	indent := content[:len(content)-len(bytes.TrimLeft(content, " \t"))]
	return source.Edit{Range: source.Range{Start: start, End: start}, Text: string(indent) + "# valuesls: ignore=" + d.Code + lineEnd}, true
}
