package deploy

import (
	"maps"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/argocd"
	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/flux"
	"github.com/valuesls/valuesls/analysis/internal/deploy/kustomize"
	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// installReaders holds what makes the releases of each kind of object that Kustomize builds.
var installReaders = map[string]func(*tool.Reader, *cluster.Install){
	"Application":     argocd.ReadInstall,
	"ApplicationSet":  argocd.ReadInstall,
	"HelmRelease":     flux.ReadInstall,
	overlay.HelmChart: kustomize.ReadInstall,
}

// installed returns the releases of the overlays and clusters that the file is a part of, or feeds by one of the keys.
func (s search) installed(keys []tool.Key, candidate string) (releases []*release.Release) {
	d := s.view.Deployments()
	for _, in := range d.Needing(keys...) {
		r := d.Read(in, func(path string) *tool.Reader {
			r := s.in(path).Reader
			r.Candidate, r.SameFile = candidate, s.SameFile
			return r
		})
		s.inheritChart(r, in)
		s.Findings, s.Gaps = append(s.Findings, r.Findings...), append(s.Gaps, r.Gaps...)
		for _, rel := range r.Releases {
			if in.IsMadeOf(s.Path) || drawsOn(rel, s.layerPath()) {
				releases = append(releases, rel)
			}
		}
	}
	return releases
}

// inheritChart gives the one release of an install the chart that the user has chosen for the file of its last patch, or else of its base.
func (s search) inheritChart(r *tool.Reader, in *cluster.Install) {
	for _, path := range slices.Backward(in.OwnFiles()) {
		if len(r.Releases) != 1 || s.view.record(path).releases != 1 {
			continue
		}
		other := s.in(path)
		text, _ := s.Files.Read(path) // An unreadable file chooses nothing.
		if choice := other.chosenChart(text); choice != nil {
			r.Findings = append(useChart(r.Releases[0], choice, r.Findings), other.Findings...)
			return
		}
	}
}

// keptStates is how many states of the files keep their deployments. Verifying a fix goes back and forth between a few.
const keptStates = 3

// deploymentCache keeps the latest deployments. Every file needs them, so they are not left to the cache that others compete for.
type deploymentCache struct {
	sync.Mutex
	latest  []deploymentState // the last used comes first
	results *overlay.Results
	// origin is that of the finder which this one is forked from, or nil.
	origin *deploymentCache
}

type deploymentState struct {
	saved, fresh *index
	// unsaved sums up the versions of the deploy tools' files that differ from the index.
	unsaved     uint64
	deployments *cluster.Deployments
}

// deploymentsOf returns what the overlays and Flux Kustomizations of a view install. It looks at the given files again.
func (f *Finder) deploymentsOf(files source.Files, v *view, reread []string) *cluster.Deployments {
	c := &f.deployments
	c.Lock()
	defer c.Unlock()
	state := deploymentState{saved: v.saved, fresh: v.fresh, unsaved: unsavedVersion(v)}
	i := slices.IndexFunc(c.latest, func(s deploymentState) bool {
		return s.saved == state.saved && s.unsaved == state.unsaved && s.deployments.IsCurrent(files, reread)
	})
	if i >= 0 {
		state = c.latest[i]
		c.latest = slices.Delete(c.latest, i, i+1)
	} else {
		files, forget := files.Memoized()
		defer forget()
		state.deployments = c.evaluate(c.evaluator(f, files, v), v, reread)
	}
	c.latest = slices.Insert(c.latest[:min(len(c.latest), keptStates-1)], 0, state)
	return state.deployments
}

// evaluate revises the latest deployments that have the same roots as the view, or else works them all out.
func (c *deploymentCache) evaluate(e cluster.Evaluator, v *view, reread []string) *cluster.Deployments {
	for _, s := range c.latest {
		earlier := &view{saved: s.saved, fresh: s.fresh}
		unindexed := slices.AppendSeq(slices.Collect(maps.Keys(s.fresh.records)), maps.Keys(v.fresh.records))
		offersOtherwise := func(path string) bool { return !offerAlike(earlier.record(path), v.record(path)) }
		if s.saved == v.saved && !slices.ContainsFunc(unindexed, offersOtherwise) {
			return e.Revise(s.deployments, slices.Concat(reread, unindexed))
		}
	}
	return e.Evaluate()
}

func (c *deploymentCache) evaluator(f *Finder, files source.Files, v *view) cluster.Evaluator {
	e := cluster.Evaluator{
		Files: files, Readers: installReaders, Results: c.results,
		// The result is shared, so it must not follow the file that this view prefers.
		Index:     &view{saved: v.saved, fresh: v.fresh, evidence: v.evidence},
		NewReader: func(path string) *tool.Reader { return f.reader(files, path) },
	}
	states := c.latest
	if c.origin != nil {
		c.origin.Lock()
		defer c.origin.Unlock()
		states = slices.Concat(states, c.origin.latest)
	}
	for _, s := range states {
		e.Earlier = append(e.Earlier, s.deployments)
	}
	return e
}

// unsavedVersion changes with each file of a deploy tool that differs from the index.
func unsavedVersion(v *view) (sum uint64) {
	for path, r := range v.fresh.records {
		if saved := v.saved.records[path]; r.isToolFile || (saved != nil && saved.isToolFile) {
			sum += hashVersion(path, r.version)
		}
	}
	return sum
}
