package cluster

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Deployments is what the overlays and Flux Kustomizations of a workspace install. It is immutable.
type Deployments struct {
	clusters []*cluster
	followed map[string]*cluster // also those that turned out to be parts of others
	readers  map[string]func(*tool.Reader, *Install)

	// built holds the resources, generators and patches that some build uses.
	built map[source.Span]bool
	// unchanged holds those of Argo CD that are installed once and as they are written, and so need no install.
	unchanged  map[source.Span]bool
	links      map[installKey]*links
	needing    map[tool.Key][]*Install
	dependents map[string][]*Install
	findings   map[string][]finding.Finding
	gaps       map[string][]release.Gap
	unfollowed []unfollowed
	// managed holds the top folders of a repository from which its bootstrapped clusters are applied.
	managed map[string]bool

	versions map[string]uint64 // of the inputs
	buffers  []string          // the files that were unsaved
}

func newDeployments(e *evaluation, clusters []*cluster) *Deployments {
	d := &Deployments{
		clusters: clusters, followed: e.followed, readers: e.Readers, versions: map[string]uint64{}, buffers: e.Files.Buffers(),
		built: map[source.Span]bool{}, unchanged: map[source.Span]bool{}, needing: map[tool.Key][]*Install{}, dependents: map[string][]*Install{},
		links: map[installKey]*links{}, findings: map[string][]finding.Finding{}, gaps: map[string][]release.Gap{}, managed: map[string]bool{},
	}
	for _, c := range clusters {
		d.add(c)
		if c.isBootstrapped {
			root := e.NewReader(c.rootFile).Root
			for _, a := range c.applied {
				d.managed[topFolder(root, a.dir)] = true
			}
		}
	}
	count := map[source.Span]int{}
	for _, c := range clusters {
		for _, in := range c.installs {
			count[in.place()]++
		}
	}
	for _, c := range clusters {
		for _, in := range c.installs {
			if count[in.place()] == 1 && in.isUnchangedApplication() {
				d.unchanged[in.place()] = true
			} else {
				d.addInstall(in, e.linksOf(in))
			}
		}
	}
	return d
}

// topFolder returns the folder right below root that holds dir.
func topFolder(root, dir string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(dir, root+string(filepath.Separator)), string(filepath.Separator))
	return filepath.Join(root, first)
}

func (d *Deployments) add(c *cluster) {
	maps.Copy(d.versions, c.inputs)
	d.unfollowed = append(d.unfollowed, c.unfollowed...)
	d.report(c.findings, c.gaps)
	for _, a := range c.applied {
		d.report(a.Findings, a.Gaps)
		for _, at := range a.Used {
			d.built[at] = true
		}
	}
}

func (d *Deployments) addInstall(in *Install, l *links) {
	d.links[in.installKey()] = l
	maps.Copy(d.versions, l.versions)
	for _, key := range l.needs {
		d.needing[key] = append(d.needing[key], in)
	}
	for _, path := range l.dependencies {
		d.dependents[path] = append(d.dependents[path], in)
	}
}

func (d *Deployments) report(findings []finding.Finding, gaps []release.Gap) {
	for _, f := range findings {
		d.findings[f.File] = append(d.findings[f.File], f)
	}
	for _, gap := range gaps {
		isKnown := func(known release.Gap) bool { return known.Span == gap.Span && known.Cause == gap.Cause }
		if !slices.ContainsFunc(d.gaps[gap.File], isKnown) {
			d.gaps[gap.File] = append(d.gaps[gap.File], gap)
		}
	}
}

// Problems returns what the builds have found in a file, and what they have not followed.
func (d *Deployments) Problems(path string) ([]finding.Finding, []release.Gap) {
	return d.findings[path], d.gaps[path]
}

// IsInput reports whether a build looks at a file or folder, or an install needs it.
func (d *Deployments) IsInput(path string) bool {
	_, isRead := d.versions[path]
	return isRead || len(d.needing[tool.FileKey(path)]) > 0
}

// Needing returns the installs that need one of the keys, each once.
func (d *Deployments) Needing(keys ...tool.Key) (installs []*Install) {
	for _, key := range keys {
		installs = append(installs, d.needing[key]...)
	}
	return distinct(installs)
}

// Dependents returns the files in which the values are written of the installs that depend on a file, or that need one of the keys.
func (d *Deployments) Dependents(path string, keys []tool.Key) []string {
	return d.filesOf(slices.Concat(d.dependents[path], d.Needing(append(keys, tool.FileKey(path))...)))
}

// AppliedFrom is like [Deployments.Dependents] for the clusters and overlays whose roots lie in a folder.
func (d *Deployments) AppliedFrom(dir string) []string {
	var installs []*Install
	for _, c := range d.clusters {
		if source.Under(dir, c.rootFile) {
			installs = append(installs, c.installs...)
		}
	}
	return d.filesOf(installs)
}

func (d *Deployments) filesOf(installs []*Install) (paths []string) {
	for _, in := range installs {
		paths = append(paths, in.place().File)
		if d.links[in.installKey()] == nil {
			continue
		}
		for _, key := range d.links[in.installKey()].needs {
			if key.IsFile() {
				paths = append(paths, key.Name)
			}
		}
	}
	return distinct(paths)
}

// IsCurrent reports whether the unsaved files, the given ones and those that are built together with them are as they were.
func (d *Deployments) IsCurrent(files source.Files, paths []string) bool {
	all := slices.Concat(d.buffers, files.Buffers(), paths)
	for _, path := range paths {
		for _, in := range d.needing[tool.FileKey(path)] {
			all = append(append(all, d.links[in.installKey()].dependencies...), d.filesOf([]*Install{in})...)
		}
	}
	return !slices.ContainsFunc(distinct(all), func(path string) bool {
		version, isInput := d.versions[path]
		if !isInput {
			return false
		}
		info, _ := files.Stat(path)
		return info.Version != version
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
