package check

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// readersOf returns the releases that a finding could hold for: those that read its layer, or else share its declaration.
func (r *FileResult) readersOf(m *mergedFinding) (readers []*release.Release) {
	if len(m.releases) == 0 && m.Layer == nil {
		return nil
	}
	hasIt := map[*release.Release]bool{}
	for _, rel := range m.releases {
		hasIt[rel] = true
	}
	isReader := func(rel *release.Release) bool {
		if m.Layer == nil {
			return rel.ID.Declared == m.releases[0].ID.Declared
		}
		return slices.ContainsFunc(rel.Layers, func(l *release.Layer) bool { return l.Span() == m.Layer.Span() })
	}
	for _, result := range r.Releases {
		if hasIt[result.Release] || isReader(result.Release) {
			readers = append(readers, result.Release)
		}
	}
	return readers
}

// countHolders counts the releases that have the key of a finding. A template may write it for only some of its readers.
func (r *FileResult) countHolders(m *mergedFinding) (n int) {
	if m.Layer == nil || m.Path.InList() { // An item may have another index in each release.
		return len(r.readersOf(m))
	}
	key := m.Layer.Root.Find(m.Path)
	if key == nil || key.KeyRange.Empty() {
		return len(r.readersOf(m))
	}
	holds := func(l *release.Layer) bool {
		other := l.Root.Find(m.Path)
		return other != nil && other.KeySpan() == key.KeySpan()
	}
	for _, result := range r.Releases {
		if slices.ContainsFunc(result.Release.Layers, holds) {
			n++
		}
	}
	return n
}

// namings lists the ways to name a release, the shortest first.
var namings = []func(*release.Release) string{
	nameOf,
	func(r *release.Release) string { return withInstance(nameOf(r), r) },
	func(r *release.Release) string { return withInstance(path.Join(r.Namespace, nameOf(r)), r) },
}

func nameOf(r *release.Release) string {
	if r.Name == "" && r.Instance == "" {
		return filepath.Base(r.ID.Declared.File)
	}
	return cmp.Or(r.Name, r.Instance)
}

func withInstance(name string, r *release.Release) string {
	if r.Name == "" || r.Instance == "" {
		return name
	}
	return name + " in " + r.Instance
}

// namesOf names each of some releases in the shortest way that tells it from all the readers.
func namesOf(some, readers []*release.Release) (names []string) {
	for i, naming := range namings {
		bearers := map[string]int{}
		for _, r := range readers {
			bearers[naming(r)]++
		}
		var ambiguous []*release.Release
		for _, r := range some {
			if name := naming(r); bearers[name] == 1 || i == len(namings)-1 {
				names = append(names, name)
			} else {
				ambiguous = append(ambiguous, r)
			}
		}
		some = ambiguous
	}
	slices.Sort(names)
	return slices.Compact(names)
}
