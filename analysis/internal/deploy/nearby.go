package deploy

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Nearby returns a finder that knows the workspace's charts, and otherwise only the files in dir and in the
// folders above it. Its scan is quick however large the workspace is, and may miss releases.
func (f *Finder) Nearby(dir string) *Finder {
	nearby := f.Fork()
	nearby.nearbyDir = dir
	return nearby
}

// isScanned reports whether the finder's scan reads a file.
func (f *Finder) isScanned(path string) bool {
	if !isIndexed(path) {
		return false
	}
	return f.nearbyDir == "" || filepath.Base(path) == "Chart.yaml" || source.Under(filepath.Dir(path), f.nearbyDir)
}
