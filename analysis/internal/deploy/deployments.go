package deploy

import (
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/flux"
	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// keptStates is how many states of the files keep their deployments. Verifying a fix goes back and forth between a few.
const keptStates = 3

// deploymentCache keeps the latest deployments. Every file needs them, so they are not left to the cache that others compete for.
type deploymentCache struct {
	sync.Mutex
	latest  []deploymentState // the last used comes first
	results *overlay.Results
}

type deploymentState struct {
	saved *index
	// unsaved sums up the versions of the files that differ from the index, and may be built.
	unsaved     uint64
	deployments *flux.Deployments
}

// currentView is like view, and also rereads the files that are built together with the first.
func (f *Finder) currentView(files source.Files, reread ...string) *view {
	v := f.view(files, reread...)
	if changed := v.Deployments().Use(reread[0]).Changed(files); len(changed) > 0 {
		return f.view(files, append(reread, changed...)...)
	}
	return v
}

// deploymentsOf returns what the overlays and Flux Kustomizations of a view install.
func (f *Finder) deploymentsOf(files source.Files, v *view) *flux.Deployments {
	c := &f.deployments
	c.Lock()
	defer c.Unlock()
	state := deploymentState{saved: v.saved, unsaved: unsavedVersion(v)}
	i := slices.IndexFunc(c.latest, func(s deploymentState) bool { return s.saved == state.saved && s.unsaved == state.unsaved })
	if i >= 0 {
		state, c.latest = c.latest[i], slices.Delete(slices.Clone(c.latest), i, i+1)
	} else {
		state.deployments = c.evaluator(f, files, v).Evaluate()
	}
	c.latest = slices.Insert(c.latest[:min(len(c.latest), keptStates-1)], 0, state)
	return state.deployments
}

func (c *deploymentCache) evaluator(f *Finder, files source.Files, v *view) flux.Evaluator {
	if c.results == nil {
		c.results = overlay.NewResults()
	}
	// The result is shared, so it must not follow the file that this view prefers.
	neutral := &view{saved: v.saved, fresh: v.fresh}
	e := flux.Evaluator{Files: files, Workspace: neutral, Results: c.results, NewReader: func(path string) *tool.Reader {
		r := f.reader(files, path)
		r.Workspace = neutral
		return r
	}}
	for _, s := range c.latest {
		e.Earlier = append(e.Earlier, s.deployments)
	}
	return e
}

// unsavedVersion changes with each file of a deploy tool that differs from the index, and with what such a file depends on.
func unsavedVersion(v *view) (sum uint64) {
	for path, r := range v.fresh.records {
		if saved := v.saved.records[path]; r.isToolFile || (saved != nil && saved.isToolFile) {
			sum += hashVersion(path, r.version) + r.dependencyVersion
		}
	}
	return sum
}
