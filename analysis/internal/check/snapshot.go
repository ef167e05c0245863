package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/nested"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/internal/panics"
)

// Snapshot checks one state of the files. It checks a release once for all the
// files that declare and feed it. It is safe for concurrent use.
type Snapshot struct {
	*instance.Snapshot
	// Nested adds the releases that charts render to the links of a file.
	Nested  *nested.Snapshot
	driver  *Driver
	results *cache.Table[instance.Key, *ReleaseResult]
}

// resultsSize is the memory for a snapshot's results. A release has many files, and renders must not push its result out between them.
const resultsSize = 32 << 20

// Snapshot returns the snapshot that checks the given one.
func (d *Driver) Snapshot(files *instance.Snapshot) *Snapshot {
	return d.snapshot(files, d.nested.Snapshot(files))
}

func (d *Driver) snapshot(files *instance.Snapshot, children *nested.Snapshot) *Snapshot {
	return &Snapshot{files, children, d, cache.NewReservedTable[instance.Key, *ReleaseResult](resultsSize)}
}

// With returns the snapshot in which the edits are made.
func (s *Snapshot) With(edits source.Edits) (*Snapshot, error) {
	edited, err := s.Snapshot.With(edits)
	if err != nil {
		return nil, err
	}
	return s.driver.snapshot(edited, s.Nested.With(edited, slices.Collect(maps.Keys(edits)))), nil
}

// Tracer returns the one that the checks render with.
func (s *Snapshot) Tracer() *trace.Tracer { return s.driver.Tracer }

// FileResult holds all findings that concern a file, the silenced ones too.
type FileResult struct {
	Links *instance.Links
	Text  []byte
	// Own are the findings about the file as such.
	Own      []finding.Finding
	Releases []*ReleaseResult

	receivers func() map[int][]*release.Release
}

// ReleaseResult holds the findings of a release, in whichever of its files they lie.
type ReleaseResult struct {
	Release *release.Release
	// ChartTitle and ChartPath are set if the chart is at hand.
	ChartTitle, ChartPath string
	Findings              []finding.Finding
	// Workarounds get the rejected values out of the way of a render.
	Workarounds trace.Workarounds
	// IsParent reports that its manifests declare further releases.
	IsParent bool
}

// Quick runs the rules that need no render.
func (s *Snapshot) Quick(path string) (*FileResult, error) {
	result, err := s.check(context.Background(), path, Chart, nil)
	if err == nil {
		s.withholdWhatChildrenMaySupply(result.Releases)
	}
	return result, err
}

// Check runs all rules. An error means that the file cannot be read, that no worker could be started, or that ctx ended.
func (s *Snapshot) Check(ctx context.Context, path string) (*FileResult, error) {
	return s.check(ctx, path, Manifests, nil)
}

// CheckExcept is like [Snapshot.Check], and leaves the results of the skipped releases empty.
func (s *Snapshot) CheckExcept(ctx context.Context, path string, skip Selection) (*FileResult, error) {
	return s.check(ctx, path, Manifests, skip)
}

// CheckRelease runs all rules on one of a file's releases.
func (s *Snapshot) CheckRelease(ctx context.Context, links *instance.Links, r *release.Release) (*ReleaseResult, error) {
	result := &ReleaseResult{Release: r}
	return result, s.checkRelease(ctx, links, result, Manifests)
}

// Selection picks some releases. A nil one picks none.
type Selection func(*release.Release) bool

func (s *Snapshot) check(ctx context.Context, path string, depth Need, skip Selection) (*FileResult, error) {
	text, err := s.Text(path)
	result := &FileResult{Links: s.Links(path), Text: text}
	result.receivers = sync.OnceValue(result.findReceivers)
	pass := &FilePass{Links: result.Links, snapshot: s, text: text}
	if _, tooLarge := errors.AsType[*source.TooLargeError](err); tooLarge {
		if deploy.IsValuesName(path) {
			pass.TooLarge = err
			result.Own = pass.run(Text)
		}
		return result, nil
	}
	if err != nil {
		return nil, err
	}
	if depth == Manifests {
		result.Links, result.Releases, err = s.checkWithChildren(ctx, path, skip)
	} else {
		result.Releases, err = s.checkReleases(ctx, result.Links, depth, skip)
	}
	if err != nil {
		return nil, err
	}
	pass.Links = result.Links
	result.Own = pass.run(depth)
	return result, nil
}

func (s *Snapshot) checkReleases(ctx context.Context, links *instance.Links, depth Need, skip Selection) ([]*ReleaseResult, error) {
	results := make([]*ReleaseResult, len(links.Releases))
	for i, r := range links.Releases {
		results[i] = &ReleaseResult{Release: r}
	}
	// Releases of one chart go together, so that each chart is loaded once.
	byChart := slices.SortedStableFunc(slices.Values(results), func(a, b *ReleaseResult) int {
		return cmp.Compare(ChartKey(a.Release), ChartKey(b.Release))
	})
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.driver.workers)
	for _, result := range byChart {
		if skip == nil || !skip(result.Release) {
			group.Go(func() error { return s.checkRelease(ctx, links, result, depth) })
		}
	}
	return results, group.Wait()
}

// ChartKey is the same for releases that name the same chart.
func ChartKey(r *release.Release) string {
	return r.Chart.Path + r.Chart.Repo + r.Chart.Name + r.Chart.Version
}

// findingSize is about the memory that a finding takes.
const findingSize = 1000

// checkRelease fills in the result of its release.
func (s *Snapshot) checkRelease(ctx context.Context, links *instance.Links, result *ReleaseResult, depth Need) error {
	key := links.KeyOf(result.Release)
	if known, ok := s.results.Get(key); ok {
		// It may come from the check of another file, whose links hold their own copy of the release.
		own := result.Release
		*result = *known
		result.Release = own
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// One release must not take the others, or an editor's session, with it.
	err := panics.Catch(func() error {
		in := s.loadFor(ctx, links, result.Release, depth)
		if in.Chart != nil {
			result.ChartTitle, result.ChartPath = in.Chart.Title(), in.Chart.Path
		}
		err := s.driver.run(ctx, in, s.nestingOf(ctx, links, result.Release, depth), depth, result)
		result.Findings = s.withoutDownloadedFiles(result.Findings)
		return err
	})
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		return s.driver.run(ctx, s.Failed(fmt.Errorf("valuesls failed on this release, which is a bug in valuesls: %s", bug.Cause)), nesting{}, Text, result)
	}
	if err == nil && depth == Manifests {
		s.results.Put(key, result, findingSize*(1+len(result.Findings)))
	}
	return err
}

// loadFor loads a release, and starts its render early if one will be needed.
func (s *Snapshot) loadFor(ctx context.Context, links *instance.Links, r *release.Release, depth Need) *instance.Instance {
	if depth < Render || r.Chart.IsZero() {
		return s.Load(links, r, instance.AllowStale)
	}
	s.Tracer().Warm()
	in := s.Load(links, r, instance.Fresh)
	if in.Chart != nil {
		s.Tracer().Prefetch(ctx, in)
	}
	return in
}
