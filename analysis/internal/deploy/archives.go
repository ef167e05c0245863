package deploy

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Archives lists the workspace's files that are named like packed charts. The caller must not change the result.
func (f *Finder) Archives(files source.Files) []string {
	f.indexed(files)
	return *f.archives.Load()
}

func archivesAmong(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasSuffix(path, ".tgz") })
}
