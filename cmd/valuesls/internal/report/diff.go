package report

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

var diffStyles = map[byte]terminal.Style{'-': terminal.Red, '+': terminal.Green, '@': terminal.Cyan, '\\': terminal.Dim}

// Diff returns a unified diff. It has no context, as a neighbouring line may hold a secret.
func Diff(name string, before, after []byte, c terminal.Color) (string, error) {
	name = terminal.Escape(name)
	if strings.Contains(name, " ") {
		name += "\t" // tells patch where the name ends
	}
	diff, err := udiff.ToUnified(name, name, string(before), udiff.Lines(string(before), string(after)), 0)
	var b strings.Builder
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		b.WriteString(c.Paint(diffStyles[line[0]], terminal.Escape(text)) + line[len(text):])
	}
	return b.String(), err
}
