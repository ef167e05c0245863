package check

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// readersOf returns the releases that a finding could hold for: those that read its layer, or else share its declaration.
func (r *FileResult) readersOf(m *mergedFinding) []*release.Release {
	switch {
	case len(m.releases) == 0:
		return nil
	case !slices.Contains(r.Links.Releases, m.releases[0]): // The file is a part of the chart, and is blamed for an upgrade.
		return r.withReleasesOf(m, func(rel *release.Release) bool { return !rel.IsBareChart() })
	case m.Layer == nil:
		return r.withReleasesOf(m, func(rel *release.Release) bool { return rel.ID.Declared == m.releases[0].ID.Declared })
	case m.releases[0].Parent != nil: // The children of an app of apps get different parts of one layer.
		return r.receiversOf(m)
	}
	return r.layerReadersOf(m)
}

func (r *FileResult) layerReadersOf(m *mergedFinding) []*release.Release {
	return r.withReleasesOf(m, func(rel *release.Release) bool {
		return slices.ContainsFunc(rel.Layers, func(l *release.Layer) bool { return l.Span() == m.Layer.Span() })
	})
}

// receiversOf returns the releases that get the key or value of a finding.
func (r *FileResult) receiversOf(m *mergedFinding) []*release.Release {
	receivers := setOf(r.receivers()[m.Start])
	if len(receivers) == 0 {
		return r.layerReadersOf(m)
	}
	return r.withReleasesOf(m, func(rel *release.Release) bool { return receivers[rel] })
}

// withReleasesOf returns the file's releases that are selected, or have the finding.
func (r *FileResult) withReleasesOf(m *mergedFinding, selected func(*release.Release) bool) (releases []*release.Release) {
	hasIt := setOf(m.releases)
	for _, result := range r.Releases {
		if hasIt[result.Release] || selected(result.Release) {
			releases = append(releases, result.Release)
		}
	}
	return releases
}

func setOf(releases []*release.Release) map[*release.Release]bool {
	set := map[*release.Release]bool{}
	for _, r := range releases {
		set[r] = true
	}
	return set
}

// findReceivers lists the releases that get each key and value of the file, by its offset. Layers do not tell that, as a
// template may write a key for only some releases. An app of apps is not among those that it passes a value to.
func (r *FileResult) findReceivers() map[int][]*release.Release {
	receivers := map[int][]*release.Release{}
	for _, rel := range r.Links.Releases { // Parents come first.
		isParent := func(other *release.Release) bool {
			return other.Chart == rel.Parent.Chart && (other.ID == rel.Parent.ID || other.IsBareChart())
		}
		add := func(at source.Span) {
			if at.File != r.Links.Path || at.Empty() {
				return
			}
			if rel.Parent != nil {
				receivers[at.Start] = slices.DeleteFunc(receivers[at.Start], isParent)
			}
			receivers[at.Start] = append(receivers[at.Start], rel)
		}
		for _, layer := range rel.Layers {
			for n := range layer.Root.All() {
				add(n.KeySpan())
				if len(n.Children) == 0 { // A map begins where its first key does.
					add(n.Span())
				}
			}
		}
	}
	return receivers
}

// withoutBranches leaves out the alternatives of each release that is there itself or as an earlier alternative.
func withoutBranches(releases []*release.Release) (distinct []*release.Release) {
	for _, r := range releases { // The alternatives of a release come right after it.
		if n := len(distinct); n == 0 || !r.Alternative || !isSameRelease(distinct[n-1], r) {
			distinct = append(distinct, r)
		}
	}
	return distinct
}

// isSameRelease reports whether an alternative is one of another release, whose instance it names before its branch.
func isSameRelease(other, alternative *release.Release) bool {
	return other.ID.Declared == alternative.ID.Declared && strings.HasPrefix(alternative.Instance, other.Instance)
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
