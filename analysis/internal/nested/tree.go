package nested

import (
	"context"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// tree is a release that no chart renders, with all its descendants.
type tree struct {
	root  *release.Release
	links *instance.Links // of a file that declares or feeds the root

	isGrown     bool    // the rest is set
	descendants []child // parents first
	findings    []finding.Finding
	gaps        []release.Gap
	listed      map[string]bool // the values files that descendants list
	// inputs are the files that it was worked out from, apart from those in the folders of its parents' charts.
	inputs map[string]bool
	charts []string
}

func (t *tree) dependsOn(path string) bool {
	return t.inputs[path] || source.UnderAny(t.charts, path)
}

// workspaceTrees returns the trees of the workspace's own charts.
func (s *Snapshot) workspaceTrees(ctx context.Context) ([]*tree, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trees != nil {
		return s.trees, nil
	}
	all, isInherited := s.origin.treesAfter(s.edited)
	if !isInherited {
		all = s.possibleRoots()
	}
	ungrown := slices.DeleteFunc(slices.Clone(all), func(t *tree) bool { return t.isGrown })
	if err := s.growAll(ctx, ungrown); err != nil {
		return nil, err
	}
	s.candidates, s.trees, s.origin = all, []*tree{}, nil
	for _, t := range all {
		if !t.isSuperseded(all) {
			s.trees = append(s.trees, t)
		}
	}
	s.searched.Store(true)
	return s.trees, nil
}

// treesAfter returns the trees as they are once some files are edited. Those that the edits reach are cut back to
// their root. It reports false if the roots themselves may differ. s may be nil.
func (s *Snapshot) treesAfter(edited []string) (trees []*tree, ok bool) {
	if s == nil {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range edited {
		isListed := slices.ContainsFunc(s.candidates, func(t *tree) bool { return t.listed[path] })
		if !isListed || slices.ContainsFunc(s.candidates, func(t *tree) bool { return isWrittenIn(t.root, path) }) {
			return nil, false
		}
	}
	for _, t := range s.candidates {
		if slices.ContainsFunc(edited, t.dependsOn) {
			t = &tree{root: t.root, links: t.links}
		}
		trees = append(trees, t)
	}
	return trees, len(edited) > 0
}

func isWrittenIn(r *release.Release, path string) bool {
	isLayer := slices.ContainsFunc(r.Layers, func(l *release.Layer) bool { return l.Span().File == path })
	return isLayer || r.ID.Declared.File == path || slices.Contains(r.Inputs, path)
}

func (s *Snapshot) possibleRoots() (roots []*tree) {
	seen := map[release.ID]bool{}
	for chart, paths := range s.files.ParentCharts() {
		for _, path := range paths {
			links := s.files.Links(path)
			for _, r := range links.Releases {
				if r.Chart.Path == chart && !seen[r.ID] && s.mayBeInstalled(r, path) {
					seen[r.ID], roots = true, append(roots, &tree{root: r, links: links})
				}
			}
		}
	}
	return roots
}

// mayBeInstalled rules out two guesses for a file: a test in the chart's ci folder, and a file elsewhere whose keys merely fit the chart.
func (s *Snapshot) mayBeInstalled(r *release.Release, path string) bool {
	return !r.Guessed || (source.Under(r.Chart.Path, path) && !deploy.IsCIValues(s.files.Files, path))
}

// IsDeclared reports whether a deploy tool, the settings or the command line names the release.
func IsDeclared(r *release.Release) bool { return !r.Guessed && !r.IsBareChart() }

// isSuperseded reports whether the root was assumed for want of a declaration, and another tree does better.
func (t *tree) isSuperseded(all []*tree) bool {
	deploysChart := func(c child) bool { return c.Chart.Path == t.root.Chart.Path }
	return slices.ContainsFunc(all, func(other *tree) bool {
		switch {
		case other == t:
			return false
		case t.root.IsBareChart():
			return other.root.Chart.Path == t.root.Chart.Path || slices.ContainsFunc(other.descendants, deploysChart)
		}
		return t.root.Guessed && other.listed[t.links.Path]
	})
}

func (s *Snapshot) growAll(ctx context.Context, trees []*tree) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.workers)
	for _, t := range trees {
		t.isGrown, t.listed, t.inputs = true, map[string]bool{}, map[string]bool{}
		group.Go(func() error { return s.grow(ctx, t, []*release.Release{t.root}) })
	}
	return group.Wait()
}

// grow adds the descendants of the last release of a line that begins at the root.
func (s *Snapshot) grow(ctx context.Context, t *tree, line []*release.Release) error {
	parent := line[len(line)-1]
	if len(line) > maxDepth || len(t.descendants) > maxDescendants {
		t.gaps = append(t.gaps, release.Gap{Span: parent.ID.Declared, Cause: pastLimit})
		return nil
	}
	found, err := s.childrenOf(ctx, t.links, parent)
	if err != nil {
		return err
	}
	t.charts = append(t.charts, parent.Chart.Path)
	for path := range found.needed {
		t.inputs[path] = true
	}
	t.findings, t.gaps = append(t.findings, found.findings...), append(t.gaps, found.gaps...)
	for _, c := range found.all {
		// An app of apps often manages itself. That is the same Application, and no further release.
		if slices.ContainsFunc(line, c.isNamesakeOf) {
			continue
		}
		t.descendants = append(t.descendants, c)
		for _, path := range c.listed {
			t.listed[path] = true
		}
		if !s.files.IsParentChart(c.Chart.Path) || slices.ContainsFunc(line, c.rendersLike) {
			continue
		}
		if err := s.grow(ctx, t, append(slices.Clip(line), c.Release)); err != nil {
			return err
		}
	}
	return nil
}

func (c child) isNamesakeOf(other *release.Release) bool {
	return c.Name != "" && c.Name == other.Name && c.Chart == other.Chart
}

// rendersLike reports whether the child is an ancestor whose name was not known.
func (c child) rendersLike(other *release.Release) bool {
	if c.Chart != other.Chart || other.Name != "" {
		return false
	}
	return other.IsBareChart() || reflect.DeepEqual(c.Values(3), other.Values(3))
}
