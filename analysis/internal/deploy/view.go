package deploy

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// view is the index with the unsaved and the just-read files laid over it.
type view struct {
	saved, fresh *index
	// preferred breaks a tie between files that offer the same thing.
	preferred []string
	// skipsValues is set for an outline.
	skipsValues bool
	// deployments and evidence are worked out on first use.
	deployments func() *cluster.Deployments
	evidence    func() map[string][]tool.Evidence
}

// view returns the workspace as it is now, as far as the buffers and the given files go.
func (f *Finder) view(files source.Files, reread ...string) *view {
	saved := f.indexed(files)
	paths := slices.Concat(files.Buffers(), reread)
	for _, path := range paths {
		// A file may have thousands of dependencies, so it is looked at only if this one has changed.
		for _, dependent := range saved.dependents[path] {
			if saved.records[dependent].dependedOn[path] != version(files, path) {
				paths = append(paths, dependent)
			}
		}
	}
	slices.Sort(paths)
	var records []*record
	for _, path := range slices.Compact(paths) {
		if !filepath.IsAbs(path) || !isIndexed(path) || saved.records[path].isCurrent(files) {
			continue
		}
		r, _ := f.unindexed.Get(path)
		if !r.isCurrent(files) {
			r = &record{path: path, version: version(files, path)}
			if !isChartTemplate(files, path) {
				r = f.scanLinks(files, path)
			}
			f.unindexed.Put(path, r, r.size())
		}
		records = append(records, r)
	}
	v := &view{saved: saved, fresh: newIndex(files, records)}
	v.evidence = sync.OnceValue(v.evidenceByTopic)
	v.deployments = sync.OnceValue(func() *cluster.Deployments { return f.deploymentsOf(files, v, reread) })
	return v
}

// Deployments implements [cluster.Workspace].
func (v *view) Deployments() *cluster.Deployments { return v.deployments() }

// SkipsValues implements [tool.Workspace].
func (v *view) SkipsValues() bool { return v.skipsValues }

// indexedPaths lists the path of each record. One may come twice.
func (v *view) indexedPaths() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(v.saved.records)), maps.Keys(v.fresh.records))
}

func (v *view) record(path string) *record {
	for _, x := range []*index{v.fresh, v.saved} {
		if r := x.records[path]; r != nil {
			return r
		}
	}
	return &record{path: path}
}

// joined joins the saved links that still hold with the fresh ones.
func (v *view) joined(saved, fresh []link) []link {
	outdated := func(l link) bool { return v.fresh.records[l.path] != nil }
	return append(slices.DeleteFunc(slices.Clone(saved), outdated), fresh...)
}

func (v *view) needing(key tool.Key) []link { return v.joined(v.saved.needs[key], v.fresh.needs[key]) }

// IsOffered implements [tool.Workspace].
func (v *view) IsOffered(key tool.Key) bool {
	return len(v.fresh.offers[key]) > 0 || slices.ContainsFunc(v.saved.offers[key], func(l link) bool { return v.fresh.records[l.path] == nil })
}

// Names implements [tool.Workspace].
func (v *view) Names(kind string) []string {
	var names []string
	for _, x := range []*index{v.saved, v.fresh} {
		for key := range x.offers {
			if key.Kind == kind && v.IsOffered(key) {
				names = append(names, key.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// EvidenceOn implements [tool.Workspace].
func (v *view) EvidenceOn(topic string) []tool.Evidence { return v.evidence()[topic] }

func (v *view) evidenceByTopic() map[string][]tool.Evidence {
	isOutdated := func(e tool.Evidence) bool { return v.fresh.records[e.File] != nil }
	all := append(slices.DeleteFunc(slices.Clone(v.saved.evidence), isOutdated), v.fresh.evidence...)
	slices.SortStableFunc(all, func(a, b tool.Evidence) int { return strings.Compare(a.File, b.File) })
	byTopic := map[string][]tool.Evidence{}
	for _, e := range all {
		byTopic[e.Topic] = append(byTopic[e.Topic], e)
	}
	return byTopic
}

// AllOffering implements [cluster.Index].
func (v *view) AllOffering(key tool.Key) (paths []string) {
	for _, l := range v.joined(v.saved.offers[key], v.fresh.offers[key]) {
		paths = append(paths, l.path)
	}
	return paths
}

// otherNames lists the other paths that lead to the same file, through symbolic links.
func (v *view) otherNames(files source.Files, path string) []string {
	if !filepath.IsAbs(path) {
		return nil
	}
	target := files.Resolve(path)
	names := slices.Concat(v.saved.namesByTarget()[target], v.fresh.namesByTarget()[target])
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == path })
}

// dependents lists the other files that need something of the file at path, or whose links were worked out from it.
func (v *view) dependents(path string) []string {
	paths := slices.Concat(v.saved.dependents[path], v.fresh.dependents[path])
	for _, offer := range v.record(path).Offers {
		for _, l := range v.needing(offer.Key) {
			paths = append(paths, l.path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(other string) bool { return other == path })
}

// Offering implements [tool.Workspace].
func (v *view) Offering(want tool.Ref, from string) []string {
	saved, fresh := v.saved.offers[want.Key], v.fresh.offers[want.Key]
	if len(saved)+len(fresh) == 0 {
		return nil
	}
	for dir := range scan.Upwards(filepath.Dir(from)) {
		var paths []string
		for _, l := range v.joined(below(saved, dir), below(fresh, dir)) {
			if l.namespace == "" || want.Namespace == "" || l.namespace == want.Namespace {
				paths = append(paths, l.path)
			}
		}
		if len(paths) > 0 {
			return v.best(slices.Compact(paths), from)
		}
	}
	return nil
}

// best narrows the files that offer one thing to from itself, or else to the first preferred one.
func (v *view) best(paths []string, from string) []string {
	if slices.Contains(paths, from) {
		return []string{from}
	}
	for _, path := range v.preferred {
		if slices.Contains(paths, path) {
			return []string{path}
		}
	}
	return paths
}

// below returns the part of sorted links that lies in dir.
func below(links []link, dir string) []link {
	search := func(path string) int {
		i, _ := slices.BinarySearchFunc(links, path, func(l link, path string) int { return strings.Compare(l.path, path) })
		return i
	}
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	return links[search(dir+string(filepath.Separator)):search(dir+string(filepath.Separator+1))]
}

// patternUsers returns the deploy tools' files with a partly unknown path that may stand for path, as users does.
func (v *view) patternUsers(path string) map[string][]tool.Key {
	users := map[string][]tool.Key{}
	if !mayFitPattern(path) {
		return users
	}
	for dir := range scan.Upwards(filepath.Dir(path)) {
		for _, l := range v.needing(tool.FolderKey(dir)) {
			users[l.path] = append(users[l.path], tool.FolderKey(dir))
		}
	}
	return users
}

// mayFitPattern reports whether a file is named like one that a release could list, such as values.yaml.gotmpl.
func mayFitPattern(path string) bool {
	return strings.Contains(filepath.Base(path), ".y") || isIndexed(path)
}

// keysOf returns the keys by which a release may take values from the file at path: its own, and those
// of the ConfigMaps and Secrets that it holds or that are generated from it.
func (v *view) keysOf(path string) []tool.Key {
	keys, offerers := []tool.Key{tool.FileKey(path), tool.IncludeKey(path)}, []string{path}
	for _, l := range v.needing(keys[0]) {
		offerers = append(offerers, l.path)
	}
	for _, offerer := range offerers {
		for _, offer := range v.record(offerer).Offers {
			if offer.HoldsValues {
				keys = append(keys, offer.Key)
			}
		}
	}
	return keys
}

// users returns the other files whose releases path may feed, each with
// the keys that such a release needs, or with nil if it may be any.
// From then on, the view prefers path to other files that offer the same.
func (v *view) users(path string) map[string][]tool.Key {
	users := map[string][]tool.Key{}
	v.preferred = []string{path}
	for _, l := range v.needing(tool.FileKey(path)) {
		users[l.path] = []tool.Key{tool.FileKey(path)}
		v.preferred = append(v.preferred, l.path)
	}
	// A file can also feed a release as a ConfigMap, or through one that is generated from it.
	for _, offerer := range v.preferred {
		for _, offer := range v.record(offerer).Offers {
			if !offer.HoldsValues {
				continue
			}
			for _, l := range v.needing(offer.Key) {
				if slices.Contains(v.Offering(tool.Ref{Key: offer.Key, Namespace: l.namespace}, l.path), offerer) {
					users[l.path] = append(users[l.path], offer.Key)
				}
			}
		}
	}
	for _, l := range v.needing(tool.IncludeKey(path)) {
		users[l.path] = nil
	}
	delete(users, path)
	return users
}
