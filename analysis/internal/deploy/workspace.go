package deploy

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// AllWithReleases lists every file that may have a release, in the workspace, in the buffers and in a chart's folder.
// Unlike [Finder.Targets], it includes those that the settings exclude from checks.
func (f *Finder) AllWithReleases(files source.Files, chart string) ([]string, error) {
	paths := files.Buffers()
	for _, dir := range append(slices.Clone(*f.roots.Load()), chart) {
		below, complete := scan.Files(files.Saved(), dir)
		if !complete {
			return nil, fmt.Errorf("%s holds too many files to search", dir)
		}
		paths = append(paths, below...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	v := f.view(files, paths...)
	paths = slices.DeleteFunc(paths, func(path string) bool { return f.MustBeNamed(path) || !f.worthChecking(files, v, path) })
	return append(paths, f.flags.paths()...), nil
}
