// Package review compares the work tree with a Git revision. It pairs the releases of
// the two, tells which of them a change reaches, and keeps the findings that are new.
package review

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/revision"
	"github.com/valuesls/valuesls/analysis/internal/trace"
)

// Side is the files before or after a change. It is safe for concurrent use.
type Side struct {
	*check.Snapshot
	renders *cache.Table[instance.Key, *trace.Baseline]
}

// NewSide returns the side that a snapshot is. An editor keeps that of the revision from one keystroke to the next.
func NewSide(s *check.Snapshot) *Side {
	return &Side{s, cache.NewTable[instance.Key, *trace.Baseline]()}
}

// Release is a release on one side, with the links of a file that declares or feeds it. The zero value is none.
type Release struct {
	*release.Release
	Links *instance.Links
	side  *Side
}

// Exists reports whether the side has the release.
func (r Release) Exists() bool { return r.Release != nil }

// Load returns the release with its chart.
func (r Release) Load() *instance.Instance { return r.side.Load(r.Links, r.Release, instance.Fresh) }

// Render renders the release as it is written. The result is nil if its chart is not at hand, or Helm cannot read its values.
func (r Release) Render(ctx context.Context) (*trace.Baseline, error) {
	key := r.Links.KeyOf(r.Release)
	if known, ok := r.side.renders.Get(key); ok {
		return known, nil
	}
	if in := r.Load(); in.Chart == nil || in.HasSyntaxError() {
		return nil, nil
	}
	rendered, err := r.side.RenderAsWritten(ctx, r.Links, r.Release)
	if err == nil {
		r.side.renders.Put(key, rendered, rendered.Size())
	}
	return rendered, err
}

// releasesOf returns those that a file declares or feeds, with the children of an app of apps.
func (s *Side) releasesOf(ctx context.Context, path string) (releases []Release, err error) {
	links, err := s.Nested.Links(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.each(links, links.Releases), nil
}

func (s *Side) each(links *instance.Links, releases []*release.Release) (all []Release) {
	for _, r := range releases {
		all = append(all, Release{r, links, s})
	}
	return all
}

// Review is a comparison of two sides. It is safe for concurrent use.
type Review struct {
	Before, After *Side

	changed          []string // sorted
	oldName, newName map[string]string

	groups       memo[groupKey, pairing]
	moved        memo[struct{}, pairing]
	touched      memo[string, bool]
	touchedRefs  memo[release.ChartRef, bool]
	upgrades     memo[instance.Key, upgradeFindings]
	candidates   memo[struct{}, func(string) bool]
	namesCRDs    memo[uint64, bool] // by the ID of a chart
	changedCRDs  func() changedCRDs
	maxUsersEach int // of a chart's file; zero for no limit
}

// New returns the review of the given changes.
func New(before, after *Side, changes revision.Changes) *Review {
	r := &Review{Before: before, After: after, changed: slices.Sorted(slices.Values(changes.Paths)), oldName: changes.Renamed, newName: map[string]string{}}
	for now, was := range maps.All(changes.Renamed) {
		r.newName[was] = now
	}
	r.changedCRDs = sync.OnceValue(r.findChangedCRDs)
	return r
}

// isChanged reports whether a file differs between the sides.
func (r *Review) isChanged(path string) bool {
	_, found := slices.BinarySearch(r.changed, path)
	return found
}

// memo computes the value of each key once. It keeps no error, as that may be the cancellation of one caller.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (value V, err error) {
	type entry struct {
		sync.Mutex
		value V
		done  bool
	}
	stored, _ := m.entries.LoadOrStore(key, &entry{})
	e := stored.(*entry)
	e.Lock()
	defer e.Unlock()
	if !e.done {
		e.value, err = compute()
		e.done = err == nil
	}
	return e.value, err
}
