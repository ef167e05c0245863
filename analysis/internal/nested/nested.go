// Package nested finds the releases that a chart renders, as an app of apps does.
//
// A release whose manifests hold an Argo CD Application or a Flux HelmRelease is a parent,
// and each release that those declare is its child. The deploy tools' readers read the parent's
// output like a file. Each value is then traced back to the parent's values or template.
package nested

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Finder holds what the snapshots of a workspace share. It is safe for concurrent use.
type Finder struct {
	tracer   *trace.Tracer
	workers  int
	children *cache.Table[parentKey, *children]
}

// reserved is the memory for the children. Each file's check needs them all, so renders must not push them out.
const reserved = 192 << 20

// NewFinder returns a finder that works on up to workers parents at once.
func NewFinder(tracer *trace.Tracer, workers int) *Finder {
	return &Finder{tracer, max(workers, 1), cache.NewReservedTable[parentKey, *children](reserved)}
}

// Snapshot finds the nested releases in one state of the files. It is safe for concurrent use.
type Snapshot struct {
	*Finder
	files *instance.Snapshot

	// edited lists the files in which it differs from origin.
	edited []string

	mu     sync.Mutex
	origin *Snapshot // nil if there is none, or once the trees are known
	// trees are those of the workspace, and nil until they are needed. The candidates include the superseded ones.
	trees, candidates []*tree
	searched          atomic.Bool // trees is set
}

// Snapshot returns the snapshot that looks at the given one.
func (f *Finder) Snapshot(files *instance.Snapshot) *Snapshot {
	return &Snapshot{Finder: f, files: files}
}

// HasSearched reports whether the children of the workspace's charts have been found.
func (s *Snapshot) HasSearched() bool { return s.searched.Load() }

// With returns the snapshot that looks at files, which differ from its own only in the edited ones.
func (s *Snapshot) With(files *instance.Snapshot, edited []string) *Snapshot {
	return &Snapshot{Finder: s.Finder, files: files, edited: edited, origin: s}
}

// Links is like [instance.Snapshot.Links], and adds the children of the workspace's charts that concern the file.
// An error means that no worker could be started, or that ctx ended.
func (s *Snapshot) Links(ctx context.Context, path string) (*instance.Links, error) {
	trees, err := s.workspaceTrees(ctx)
	if err != nil {
		return nil, err
	}
	return extend(s.files.Links(path), trees), nil
}

// WithChildren adds the descendants of some of a file's releases. It is for parents that only a render
// reveals: a chart that was downloaded, or one that is given an Application among its values.
func (s *Snapshot) WithChildren(ctx context.Context, links *instance.Links, parents []*release.Release) (*instance.Links, error) {
	known, err := s.workspaceTrees(ctx)
	if err != nil {
		return nil, err
	}
	var roots []*tree
	for _, r := range parents {
		isKnown := r.Parent != nil || slices.ContainsFunc(known, func(t *tree) bool { return t.root.ID == r.ID })
		if !isKnown && IsDeclared(r) {
			roots = append(roots, &tree{root: r, links: links})
		}
	}
	if err := s.growAll(ctx, roots); err != nil {
		return nil, err
	}
	return extend(links, roots), nil
}

// Files lists the files in which the workspace's children are written. If charts is not nil, only the children of those count.
func (s *Snapshot) Files(ctx context.Context, charts func(dir string) bool) ([]string, error) {
	trees, err := s.workspaceTrees(ctx)
	var files []string
	for _, t := range trees {
		for _, c := range t.descendants {
			if charts == nil || charts(c.Chart.Path) {
				files = append(files, c.files...)
			}
		}
		if charts != nil {
			continue
		}
		for _, f := range t.findings {
			files = append(files, f.File)
		}
		for _, gap := range t.gaps {
			files = append(files, gap.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}

// extend returns links with what the trees hold of its file. The file's own releases stay first.
func extend(links *instance.Links, trees []*tree) *instance.Links {
	if len(trees) == 0 {
		return links
	}
	extended := *links
	extended.Releases, extended.Findings, extended.Gaps = slices.Clone(links.Releases), slices.Clip(links.Findings), slices.Clip(links.Gaps)
	if slices.ContainsFunc(trees, func(t *tree) bool { return t.listed[links.Path] }) {
		extended.Releases = slices.DeleteFunc(extended.Releases, func(r *release.Release) bool { return r.Guessed && r.Parent == nil })
	}
	included := map[release.ID]bool{}
	for _, r := range extended.Releases {
		included[r.ID] = true
	}
	for _, t := range trees {
		for _, c := range t.descendants {
			if included[c.Parent.ID] || slices.Contains(c.files, links.Path) {
				included[c.ID] = true
				extended.Releases = append(extended.Releases, c.Release)
			}
		}
		for _, f := range t.findings {
			if f.File == links.Path {
				extended.Findings = append(extended.Findings, f)
			}
		}
		for _, gap := range t.gaps {
			if gap.File == links.Path {
				extended.Gaps = append(extended.Gaps, gap)
			}
		}
	}
	extended.MayHoldValues = links.MayHoldValues && len(extended.Releases) == 0
	return &extended
}

// The limits on the descendants of one release.
const (
	maxDepth       = 12
	maxDescendants = 5000
)

var pastLimit = &values.Cause{
	Name: fmt.Sprintf("app of apps with more than %d levels or %d releases", maxDepth, maxDescendants),
	Cure: "look for a chart that deploys itself under ever new names",
}
