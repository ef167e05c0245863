package deploy

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// IsUnrelated reports whether path is a file that neither its name, its place nor any release marks as worth checking.
func (f *Finder) IsUnrelated(files source.Files, path string) bool {
	info, err := files.Stat(path)
	if err != nil || !info.Type.IsRegular() {
		return false
	}
	hasKnownName := isIndexed(path) || isTemplateOrCode(path) || hasExtension(path, ".tfvars")
	mayBeListed := info.Size <= source.MaxFileSize && mayBeListedByChild(path)
	if hasKnownName || mayBeListed || f.IsChartPart(files, path) {
		return false
	}
	result := f.Outline(files, path)
	return len(result.Releases)+len(result.Findings)+len(result.Gaps) == 0
}

// mayBeListedByChild reports whether a release of an app of apps, which only a render reveals, might take a file as values or as its chart.
func mayBeListedByChild(path string) bool {
	return hasExtension(path, "", ".json", ".tgz") || strings.Contains(strings.ToLower(filepath.Base(path)), "values")
}
