package deploy

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// index is the records of the saved files of the workspace. It is immutable.
type index struct {
	records       map[string]*record
	needs, offers map[tool.Key][]link // in the order of the paths
	dependents    map[string][]string // the files whose records depend on a path
	charts, crds  []string
	evidence      []tool.Evidence // in the order of the paths
	// names holds those of the objects in plain manifests, by kind.
	names func() map[string][]string
	// chartsByKey maps a top-level key to the charts that have it.
	chartsByKey func() map[string][]string
	// namesByTarget maps a path without symbolic links to the names under which it is indexed or listed.
	namesByTarget func() map[string][]string
}

// link is a file that needs or offers a key, in a namespace.
type link struct{ path, namespace string }

// indexed returns the index, and makes it on first use.
func (f *Finder) indexed(files source.Files) *index {
	if f.index.Load() == nil {
		f.scanning.Lock()
		defer f.scanning.Unlock()
		if f.index.Load() == nil {
			f.scan(files)
		}
	}
	return f.index.Load()
}

// Rescan notices new, changed and deleted files. It returns a fingerprint of
// those that matter (deploy tools' files, values, settings, charts and CRDs), so that a caller can poll.
func (f *Finder) Rescan(files source.Files) uint64 {
	f.scanning.Lock()
	defer f.scanning.Unlock()
	files, forget := files.Saved().Memoized()
	defer forget()
	f.scan(files)
	return f.index.Load().fingerprint(files)
}

func (f *Finder) scan(files source.Files) {
	f.copiedByFolder.Clear()
	files, forget := files.Saved().Memoized()
	defer forget()
	var paths, archives []string
	for _, root := range *f.roots.Load() {
		found, _ := scan.Files(files, root) // Targets reports a folder that is too large.
		archives = append(archives, archivesAmong(found)...)
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return !f.isScanned(path) })...)
	}
	f.archives.Store(&archives)
	slices.Sort(paths)
	paths = slices.Compact(paths)

	var old map[string]*record
	if previous := cmp.Or(f.index.Load(), f.inherited); previous != nil {
		old = previous.records
	}
	records, changed := make([]*record, len(paths)), f.index.Load() == nil || len(old) != len(paths)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		records[i] = old[path]
		if !records[i].isCurrent(files) {
			changed = true
			group.Go(func() error {
				records[i] = f.scanLinks(files, path)
				return nil
			})
		}
	}
	_ = group.Wait() // No scan fails.
	if changed {
		f.index.Store(newIndex(files, records))
	}
}

func newIndex(files source.Files, records []*record) *index {
	x := &index{
		records: map[string]*record{}, dependents: map[string][]string{},
		needs: map[tool.Key][]link{}, offers: map[tool.Key][]link{},
	}
	for _, r := range records {
		x.records[r.path] = r
		for _, need := range r.Needs {
			x.needs[need.Key] = append(x.needs[need.Key], link{r.path, need.Namespace})
		}
		for _, offer := range r.Offers {
			x.offers[offer.Key] = append(x.offers[offer.Key], link{r.path, offer.Namespace})
		}
		for _, path := range r.Dependencies {
			x.dependents[path] = append(x.dependents[path], r.path)
		}
		if filepath.Base(r.path) == "Chart.yaml" {
			x.charts = append(x.charts, filepath.Dir(r.path))
		}
		x.evidence = append(x.evidence, r.Evidence...)
		if r.isCRD {
			x.crds = append(x.crds, r.path)
		}
	}
	slices.Sort(x.charts)
	x.names = sync.OnceValue(func() map[string][]string { return objectNames(files, records) })
	x.chartsByKey = sync.OnceValue(func() map[string][]string { return chartsByKey(files.Saved(), x.charts) })
	x.namesByTarget = sync.OnceValue(func() map[string][]string { return x.groupByTarget(files) })
	return x
}

func (x *index) groupByTarget(files source.Files) map[string][]string {
	files, forget := files.Memoized()
	defer forget()
	names := map[string][]string{}
	for path, r := range x.records {
		names[r.target] = append(names[r.target], path)
	}
	for key := range x.needs {
		if key.IsFile() && x.records[key.Name] == nil {
			target := files.Resolve(key.Name)
			names[target] = append(names[target], key.Name)
		}
	}
	return names
}

// LinksFingerprint is like the result of [Finder.Rescan], but stays the same if a values file or a Chart.yaml is merely edited.
func (f *Finder) LinksFingerprint(files source.Files) (sum uint64) {
	for path, r := range f.indexed(files).records {
		switch {
		case r.isToolFile || len(r.Offers) > 0:
			sum += hashVersion(path, r.version) + r.dependencyVersion
		case r.affectsChecks():
			sum += hashVersion(path, 0)
		}
	}
	return sum
}

func (x *index) fingerprint(files source.Files) uint64 {
	var sum uint64
	for path, r := range x.records {
		if r.affectsChecks() {
			sum += hashVersion(path, r.version) + r.dependencyVersion
		}
	}
	var listed []string
	for key := range x.needs {
		if key.IsFile() {
			listed = append(listed, key.Name)
		}
	}
	return sum + versions(files, listed)
}
