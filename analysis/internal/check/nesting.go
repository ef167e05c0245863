package check

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// checkWithChildren checks the releases of a file together with those that their charts render.
func (s *Snapshot) checkWithChildren(ctx context.Context, path string, skip Selection) (*instance.Links, []*ReleaseResult, error) {
	links, err := s.Nested.Links(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	results, err := s.checkReleases(ctx, links, Manifests, skip)
	if err != nil {
		return nil, nil, err
	}
	var parents []*release.Release
	for _, result := range results {
		if result.IsParent {
			parents = append(parents, result.Release)
		}
	}
	extended, err := s.Nested.WithChildren(ctx, links, parents)
	if err != nil || extended == links {
		return links, results, err
	}
	results, err = s.checkReleases(ctx, extended, Manifests, skip)
	return extended, results, err
}

// nesting is what apps of apps have to do with a release.
type nesting struct {
	children []*release.Release
	// chartIsDeployedAsChild is worked out for a bare chart alone.
	chartIsDeployedAsChild bool
}

func (s *Snapshot) nestingOf(ctx context.Context, links *instance.Links, r *release.Release, depth Need) nesting {
	n := nesting{children: links.ChildrenOf(r)}
	if r.IsBareChart() && depth == Manifests {
		// The children were found before any release was checked, so this cannot fail.
		files, _ := s.Nested.Files(ctx, func(chart string) bool { return chart == r.Chart.Path })
		n.chartIsDeployedAsChild = len(files) > 0
	}
	return n
}

// leaveToChildren keeps the values that an app of apps merely passes on from the rules that experiment.
// What such a value does shows only in the child's manifests.
func (p *Pass) leaveToChildren() {
	if len(p.nesting.children) == 0 || p.Chart == nil {
		return
	}
	passedOn := map[source.Span]bool{}
	for _, child := range p.nesting.children {
		for _, layer := range child.Layers {
			for n := range layer.Root.All() {
				passedOn[n.Span()] = true
			}
		}
	}
	p.effective = nil
	p.written = slices.DeleteFunc(slices.Clone(p.written), func(v Value) bool { return passedOn[v.Span()] && !p.Index().IsNamed(v.Path) })
}
