package cluster

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Deployments is what the overlays and Flux Kustomizations of a workspace install. It is immutable.
type Deployments struct {
	summaries []*summary // one for each cluster
	// positions holds, in order, those of the summaries that may say something about a file or an object.
	positions map[tool.Key][]int
	followed  map[string]*cluster // by the ID of the root, with the discarded ones
	// discarded are the clusters that turned out to be parts of others, or were split into their files.
	discarded []*cluster
	readers   map[string]func(*tool.Reader, *Install)

	unfollowed []unfollowed
	// managed holds the top folders of a repository from which its bootstrapped clusters are applied.
	managed map[string]bool
	buffers []string // the files that were unsaved
}

func newDeployments(e *evaluation, clusters []*cluster) *Deployments {
	d := &Deployments{positions: map[tool.Key][]int{}, followed: e.followed, discarded: e.discarded, readers: e.Readers, buffers: e.Files.Buffers()}
	installs := map[source.Span]int{}
	for _, c := range clusters {
		for place, count := range c.places {
			installs[place] += count
		}
	}
	for i, c := range clusters {
		s := e.summarize(c, func(place source.Span) int { return installs[place] })
		d.summaries = append(d.summaries, s)
		for key := range s.keys() {
			if known := d.positions[key]; len(known) == 0 || known[len(known)-1] != i {
				d.positions[key] = append(known, i)
			}
		}
	}
	d.addFolders()
	return d
}

// addFolders gathers what the clusters say about whole folders.
func (d *Deployments) addFolders() {
	d.managed = map[string]bool{}
	for _, s := range d.summaries {
		d.unfollowed = append(d.unfollowed, s.cluster.unfollowed...)
		maps.Copy(d.managed, s.managed)
	}
}

// about yields the summaries that may say something about a file or an object.
func (d *Deployments) about(key tool.Key) iter.Seq[*summary] {
	return func(yield func(*summary) bool) {
		for _, i := range d.positions[key] {
			if !yield(d.summaries[i]) {
				return
			}
		}
	}
}

// anyAbout reports whether one of the summaries about a file meets a condition.
func (d *Deployments) anyAbout(path string, holds func(*summary) bool) bool {
	return slices.ContainsFunc(d.positions[tool.FileKey(path)], func(i int) bool { return holds(d.summaries[i]) })
}

func (d *Deployments) isBuilt(place source.Span) bool {
	return d.anyAbout(place.File, func(s *summary) bool { return s.built[place] })
}

func (d *Deployments) isUnchanged(place source.Span) bool {
	return d.anyAbout(place.File, func(s *summary) bool { return s.unchanged[place] })
}

// linksOf returns nil for an install that is unchanged, or is not among these.
func (d *Deployments) linksOf(in *Install) *links {
	for s := range d.about(tool.FileKey(in.cluster.rootFile)) {
		if l := s.links[in.installKey()]; l != nil {
			return l
		}
	}
	return nil
}

// version returns the version in which a file or folder was looked at.
func (d *Deployments) version(path string) (version uint64, isInput bool) {
	for s := range d.about(tool.FileKey(path)) {
		if version, isInput := s.versions[path]; isInput {
			return version, true
		}
	}
	return 0, false
}

// Problems returns what the builds have found in a file, and what they have not followed.
func (d *Deployments) Problems(path string) (findings []finding.Finding, gaps []release.Gap) {
	for s := range d.about(tool.FileKey(path)) {
		findings = append(findings, s.findings[path]...)
		for _, gap := range s.gaps[path] {
			isKnown := func(known release.Gap) bool { return known.Span == gap.Span && known.Cause == gap.Cause }
			if !slices.ContainsFunc(gaps, isKnown) {
				gaps = append(gaps, gap)
			}
		}
	}
	return findings, gaps
}

// IsInput reports whether a build looks at a file or folder, or an install needs it.
func (d *Deployments) IsInput(path string) bool {
	_, isRead := d.version(path)
	return isRead || len(d.Needing(tool.FileKey(path))) > 0
}

// Needing returns the installs that need one of the keys, each once.
func (d *Deployments) Needing(keys ...tool.Key) (installs []*Install) {
	for _, key := range keys {
		for s := range d.about(key) {
			installs = append(installs, s.needing[key]...)
		}
	}
	return distinct(installs)
}

// Dependents returns the files in which the values are written of the installs that depend on a file, or that need one of the keys.
func (d *Deployments) Dependents(path string, keys []tool.Key) []string {
	var installs []*Install
	for s := range d.about(tool.FileKey(path)) {
		installs = append(installs, s.dependents[path]...)
	}
	return d.filesOf(append(installs, d.Needing(append(keys, tool.FileKey(path))...)...))
}

// AppliedFrom is like [Deployments.Dependents] for the clusters and overlays whose roots lie in a folder.
func (d *Deployments) AppliedFrom(dir string) []string {
	var installs []*Install
	for _, s := range d.summaries {
		if source.Under(dir, s.cluster.rootFile) {
			installs = append(installs, s.cluster.installs...)
		}
	}
	return d.filesOf(installs)
}

func (d *Deployments) filesOf(installs []*Install) (paths []string) {
	for _, in := range installs {
		paths = append(paths, in.place().File)
		l := d.linksOf(in)
		if l == nil {
			continue
		}
		for _, key := range l.needs {
			if key.IsFile() {
				paths = append(paths, key.Name)
			}
		}
	}
	return distinct(paths)
}

// IsCurrent reports whether the unsaved files, the given ones and those that are built together with them are as they were.
func (d *Deployments) IsCurrent(files source.Files, paths []string) bool {
	return len(d.changed(files, paths)) == 0
}

// changed returns the files that keep the deployments from being current.
func (d *Deployments) changed(files source.Files, paths []string) []string {
	var installs []*Install
	for _, path := range paths {
		installs = append(installs, d.Needing(tool.FileKey(path))...)
	}
	installs = distinct(installs)
	all := slices.Concat(d.buffers, files.Buffers(), paths, d.filesOf(installs))
	for _, in := range installs {
		all = append(all, d.linksOf(in).dependencies...)
	}
	return slices.DeleteFunc(distinct(all), func(path string) bool {
		version, isInput := d.version(path)
		if !isInput {
			return true
		}
		info, _ := files.Stat(path)
		return info.Version == version
	})
}

// Read returns a reader that has read the releases of an install.
func (d *Deployments) Read(in *Install, newReader func(path string) *tool.Reader) *tool.Reader {
	own, r := *in, newReader(in.place().File)
	own.deployments = d
	isLeftOver := false
	if !in.cluster.usesFlux() {
		isLeftOver = d.isLeftOver(r.Root, in.cluster.rootFile)
		if gap := d.unappliedPatches(in.cluster.rootFile); gap.Cause != nil {
			own.Object.Object = own.HiddenBy(gap)
		}
	}
	d.readers[in.Kind()](r, &own)
	for _, rel := range r.Releases {
		rel.ID.Instance += " " + in.id
		rel.Instance = strings.TrimSuffix(in.instance+", "+rel.Instance, ", ")
		rel.Root, rel.Guessed = in.cluster.rootFile, rel.Guessed || isLeftOver
		for _, l := range rel.Layers {
			l.Sensitive = l.Sensitive || in.HoldsSecret()
		}
	}
	return r
}

// isLeftOver reports whether a file that no Flux Kustomization leads to lies among those which Flux applies, so that nothing installs it.
func (d *Deployments) isLeftOver(root, path string) bool {
	mayBeApplied := slices.ContainsFunc(d.unfollowed, func(u unfollowed) bool { return source.Under(u.dir, path) })
	return d.managed[topFolder(root, path)] && !mayBeApplied
}

// unappliedPatches returns those of a Kustomization that is not followed and may apply the file at path. It is zero if there are none.
func (d *Deployments) unappliedPatches(path string) release.Gap {
	for _, u := range d.unfollowed {
		if u.patches.Cause != nil && source.Under(u.dir, path) {
			return u.patches
		}
	}
	return release.Gap{}
}
