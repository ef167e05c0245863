package instance

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// IsNamedBesideChart reports whether a file in the chart's folder that is neither Helm's nor
// documentation spells out path. Another tool then reads the key, as from "if: database.enabled".
func (in *Instance) IsNamedBesideChart(path values.Path) bool {
	entries, _ := in.Files.ReadDir(in.Chart.Path) // an archive is no folder, and nobody's tools lie in it
	for _, entry := range entries {
		if !entry.Type.IsRegular() || in.isValuesOrDocumentation(entry.Name) {
			continue
		}
		if text, _ := in.Files.Read(filepath.Join(in.Chart.Path, entry.Name)); bytes.Contains(text, []byte(path.String())) {
			return true
		}
	}
	return false
}

func (in *Instance) isValuesOrDocumentation(name string) bool {
	for _, layer := range in.Release.Layers {
		if layer.Root.File == filepath.Join(in.Chart.Path, name) {
			return true
		}
	}
	return strings.Contains(name, "values") || strings.Contains(name, ".md") || strings.HasPrefix(name, "Chart.")
}
