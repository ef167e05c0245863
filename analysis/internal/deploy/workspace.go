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
	paths, err := f.withReleases(files, files.Buffers(), []string{chart})
	if err != nil {
		return nil, err
	}
	return append(paths, f.flags.paths()...), nil
}

// withReleases lists the files that may have a release: among paths, in the workspace and in the given
// folders. If one of those is too large, it returns an error along with the files that it has seen.
func (f *Finder) withReleases(files source.Files, paths, folders []string) (_ []string, err error) {
	for _, dir := range slices.Concat(*f.roots.Load(), folders) {
		below, complete := scan.Files(files.Saved(), dir)
		if !complete {
			err = fmt.Errorf("%s holds too many files to search", dir)
		}
		paths = append(paths, below...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	v := f.view(files, paths...)
	return slices.DeleteFunc(paths, func(path string) bool { return f.MustBeNamed(path) || !f.worthChecking(files, v, path) }), err
}
