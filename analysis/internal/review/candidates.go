package review

import (
	"context"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Candidates returns a test that rules out files which the change cannot reach, so that they need not even be linked.
// It starts from the changed files, and the result is nil if those may matter to any file.
func (r *Review) Candidates(ctx context.Context) (isCandidate func(path string) bool, err error) {
	return r.candidates.get(struct{}{}, func() (func(string) bool, error) {
		starts, isBounded := r.startingFiles()
		if !isBounded {
			return nil, nil
		}
		targets := map[string]bool{} // without symbolic links
		for _, path := range starts {
			files, err := r.reachedFrom(ctx, path)
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				targets[r.After.Files.Resolve(file)] = true
			}
		}
		return func(path string) bool { return targets[r.After.Files.Resolve(path)] }, nil
	})
}

// startingFiles lists files that together show each release which the change may reach. It reports false if it cannot tell.
func (r *Review) startingFiles() (paths []string, isBounded bool) {
	if !r.changedCRDs().isEmpty() {
		return nil, false
	}
	if paths, isBounded = deploy.Affected(r.Before.version(), r.After.version(), r.changed); !isBounded {
		return nil, false
	}
	for _, side := range []*Side{r.After, r.Before} {
		// Only a render tells what an app of apps reads.
		for _, files := range side.ParentCharts() {
			paths = append(paths, files...)
		}
		if r.touchesSomeChart(side) {
			// A file that is linked by its keys may lose its chart to one that has changed.
			paths = append(paths, side.FilesUsing(func(ref release.ChartRef) bool { return ref.IsZero() || r.touchesPartOf(ref) })...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), true
}

func (s *Side) version() deploy.Version { return deploy.Version{Finder: s.Finder(), Files: s.Files} }

func (r *Review) touchesSomeChart(side *Side) bool {
	isChartPart := func(path string) bool { return side.Finder().IsChartPart(side.Files, path) }
	return slices.ContainsFunc(r.changed, isChartPart) || slices.ContainsFunc(side.Finder().Charts(side.Files), r.touchesChart)
}

// reachedFrom returns a file with the other files of those of its releases, on either side, that the change reaches.
func (r *Review) reachedFrom(ctx context.Context, path string) ([]string, error) {
	files := map[string]bool{path: true}
	for _, side := range []*Side{r.After, r.Before} {
		pairs, err := r.reachedIn(ctx, side, path)
		if err != nil {
			return nil, err
		}
		for _, p := range pairs {
			addFiles(files, p.Before.Release)
			addFiles(files, p.After.Release)
		}
	}
	return slices.Collect(maps.Keys(files)), nil
}

// addFiles adds the files whose links hold a release, which may be nil. A child is among the links of its parent's files too.
func addFiles(files map[string]bool, rel *release.Release) {
	for ; rel != nil; rel = rel.Parent {
		for file := range rel.Files() {
			files[file] = true
		}
	}
}
