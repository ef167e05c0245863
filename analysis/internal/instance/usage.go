package instance

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// usage says how the workspace uses its local charts, as of one scan. Each part is worked out on first use.
type usage struct {
	fingerprint uint64
	// links is the part of it that leaves out the text of values files.
	links  uint64
	charts func() map[string]chartUsage
	// parents holds the charts whose templates may print releases.
	parents func() map[string]bool
}

type chartUsage struct {
	files        []string // that declare or feed its releases
	hasOverrides bool
	refs         []release.ChartRef // the ways in which they name it; every remote chart has the empty path
}

// Rescan looks at the saved files again, and returns a number that changes whenever one that matters does.
func (l *Loader) Rescan(saved source.Files) uint64 {
	files, crds := l.Finder.Rescan(saved), l.CRDs.Rescan(saved)
	fingerprint := files + crds
	if known := l.usage.Load(); known == nil || known.fingerprint != fingerprint {
		l.usage.Store(&usage{
			fingerprint: fingerprint,
			links:       l.Finder.LinksFingerprint(saved) + crds,
			charts:      sync.OnceValue(func() map[string]chartUsage { return l.linkAll(saved) }),
			parents:     sync.OnceValue(func() map[string]bool { return l.Finder.ParentCharts(saved) }),
		})
	}
	return fingerprint
}

func (l *Loader) linkAll(saved source.Files) map[string]chartUsage {
	saved, forget := saved.Memoized()
	defer forget()
	used := map[string]chartUsage{}
	targets, _ := l.Finder.Targets(saved, l.settings.Roots) // what cannot be listed gives no values
	for _, path := range targets {
		for _, r := range l.Finder.Outline(saved, path).Releases {
			u := used[r.Chart.Path]
			if !l.Finder.MustBeNamed(path) {
				u.files = slices.Compact(append(u.files, path))
			}
			u.hasOverrides = u.hasOverrides || (len(r.Layers) > 0 && !r.IsBareChart())
			if !slices.Contains(u.refs, r.Chart) {
				u.refs = append(u.refs, r.Chart)
			}
			used[r.Chart.Path] = u
		}
	}
	return used
}

// IsGivenValuesElsewhere reports whether some release in the workspace overrides the chart's defaults.
// The first call after a change on disk links every file.
func (in *Instance) IsGivenValuesElsewhere() bool {
	known := in.loader.usage.Load()
	return known != nil && known.charts()[in.Release.Chart.Path].hasOverrides
}

// NamesMadeElsewhere returns the names of the objects of a kind that the workspace's plain manifests make.
func (in *Instance) NamesMadeElsewhere(kind string) []string {
	return in.loader.Finder.NamesMade(in.Files, kind)
}

// Fingerprint changes whenever a scan finds that a file which matters has, apart from the text of values files.
func (s *Snapshot) Fingerprint() uint64 { return s.loader.usage.Load().links }

// IsParentChart reports whether dir holds a chart of the workspace whose templates may print releases.
func (s *Snapshot) IsParentChart(dir string) bool { return s.loader.usage.Load().parents()[dir] }

// HasParentCharts reports whether the workspace has any such chart.
func (s *Snapshot) HasParentCharts() bool { return len(s.loader.usage.Load().parents()) > 0 }

// ParentCharts yields those charts in order, each with the files that declare or feed its releases.
func (s *Snapshot) ParentCharts() iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		known := s.loader.usage.Load()
		for _, chart := range slices.Sorted(maps.Keys(known.parents())) {
			if !yield(chart, known.charts()[chart].files) {
				return
			}
		}
	}
}
