package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Revise is like [Evaluator.Evaluate] after an edit of unsaved files, but visits only the clusters of d that read them.
// The index must offer what it did for d. Of the saved files, it looks at those that [Deployments.IsCurrent] does.
// It evaluates everything if one of those has changed, or if the edit may matter to another cluster.
func (e Evaluator) Revise(d *Deployments, paths []string) *Deployments {
	ev := e.start()
	defer ev.finish()
	if revised := ev.revise(d, d.changed(e.Files, paths)); revised != nil {
		return revised
	}
	return newDeployments(ev, ev.clusters())
}

// revise returns nil unless replacing the clusters that read the edited files is enough.
func (e *evaluation) revise(d *Deployments, edited []string) *Deployments {
	buffers := slices.Concat(d.buffers, e.Files.Buffers())
	if slices.ContainsFunc(d.discarded, func(c *cluster) bool { return e.hasEdited(c, buffers) }) {
		return nil // The edit may bring that cluster back.
	}
	replaced := map[int]*cluster{}
	for _, path := range edited {
		if !slices.Contains(buffers, path) {
			return nil
		}
		for _, i := range d.positions[tool.FileKey(path)] {
			if replaced[i] != nil {
				continue
			}
			old := d.summaries[i].cluster
			if replaced[i] = e.clusterAt(old.start); !readAlike(old, replaced[i]) || !installAlike(old, replaced[i], edited) {
				return nil
			}
		}
	}
	installsOf := func(place source.Span) (count int) {
		for _, i := range d.positions[tool.FileKey(place.File)] {
			count += cmp.Or(replaced[i], d.summaries[i].cluster).places[place]
		}
		return count
	}
	revised := &Deployments{
		summaries: slices.Clone(d.summaries), positions: d.positions, followed: maps.Clone(d.followed), discarded: d.discarded,
		readers: d.readers, buffers: e.Files.Buffers(),
	}
	for i, c := range replaced {
		s := e.summarize(c, installsOf)
		if !d.canReplace(i, s, edited) {
			return nil
		}
		revised.summaries[i], revised.followed[c.start.id()] = s, c
	}
	revised.addFolders()
	return revised
}

// hasEdited reports whether one of the buffers differs from what a cluster has read.
func (e *evaluation) hasEdited(c *cluster, buffers []string) bool {
	return slices.ContainsFunc(buffers, func(path string) bool {
		version, isRead := c.inputs[path]
		return isRead && version != e.version(path)
	})
}

// readAlike reports whether two clusters of one root are the same to [evaluation.clusters], which chooses the other roots.
func readAlike(a, b *cluster) bool {
	anyVersions := func(uint64, uint64) bool { return true }
	return slices.EqualFunc(a.applied, b.applied, func(a, b *applied) bool {
		return a.Failed == b.Failed && (a.by == nil) == (b.by == nil) && maps.EqualFunc(a.Inputs, b.Inputs, anyVersions)
	})
}

// installAlike reports whether two clusters install the resources of the other files equally often.
// Whether another cluster's Application counts as unchanged depends on that.
func installAlike(a, b *cluster, edited []string) bool {
	return equalExcept(a.places, b.places, func(place source.Span) bool { return slices.Contains(edited, place.File) })
}

// canReplace reports whether the positions hold for another summary at i, and it has seen the other files as the rest have.
func (d *Deployments) canReplace(i int, s *summary, edited []string) bool {
	for key := range s.keys() {
		if _, isListed := slices.BinarySearch(d.positions[key], i); !isListed {
			return false
		}
	}
	return equalExcept(d.summaries[i].versions, s.versions, func(path string) bool { return slices.Contains(edited, path) })
}

func equalExcept[K, V comparable](a, b map[K]V, isLeftOut func(K) bool) bool {
	rest := func(all map[K]V) map[K]V {
		all = maps.Clone(all)
		maps.DeleteFunc(all, func(key K, _ V) bool { return isLeftOut(key) })
		return all
	}
	return maps.Equal(rest(a), rest(b))
}
