package analysis

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Scope is what some paths ask to have checked.
type Scope struct {
	// Targets is what [Snapshot.Targets] gives for the paths.
	Targets []string

	paths []string
	// whole holds the targets of which every release counts. The others hold parts of an app of apps' children.
	whole map[string]bool
}

// Scope returns the scope of some files and folders.
func (s *Snapshot) Scope(paths []string) (*Scope, error) {
	return s.scopeAmong(paths, func(string) bool { return true })
}

// CheckWithin is like [Snapshot.Check], and leaves out the releases that do not depend on the scope's paths.
// The values of an app of apps may hold a hundred children, of which one has the chart that was named.
func (s *Snapshot) CheckWithin(ctx context.Context, scope *Scope, path string) (*Report, error) {
	if scope.whole[path] {
		return s.Check(ctx, path)
	}
	known := map[release.ID]bool{} // An answer takes a walk over the release's values.
	isWithin := func(r *release.Release) bool {
		if _, ok := known[r.ID]; !ok {
			known[r.ID] = s.isWithin(scope, r)
		}
		return known[r.ID]
	}
	result, err := s.checked.CheckOnly(ctx, path, isWithin)
	if err != nil {
		return nil, err
	}
	diagnostics := result.Diagnostics()
	result.Releases = slices.DeleteFunc(result.Releases, func(one *check.ReleaseResult) bool { return !isWithin(one.Release) })
	return reportOf(result, diagnostics), nil
}

// isWithin reports whether a release, or an app of apps above it, depends on the scope's paths.
func (s *Snapshot) isWithin(scope *Scope, r *release.Release) bool {
	for file := range r.Files() {
		if scope.whole[file] {
			return true
		}
	}
	return s.holdsAny(r.Chart.Path, scope.paths) || (r.Parent != nil && s.isWithin(scope, r.Parent))
}

// holdsAny reports whether one of paths is a file that Helm reads as a part of the chart in a folder.
func (s *Snapshot) holdsAny(chart string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return s.workspace.loader.Finder.IsPartOf(s.checked.Files, chart, path) })
}
