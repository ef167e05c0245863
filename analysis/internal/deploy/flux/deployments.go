package flux

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Deployments is what the overlays and Flux Kustomizations of a workspace install. It is immutable.
type Deployments struct {
	// installs holds the HelmReleases by where their base is written.
	installs map[source.Span][]install
	// built holds the resources, generators and patches that some build uses.
	built map[source.Span]bool
	files map[string]*FileUse
	// hasUnseenPatches reports a Flux Kustomization with patches that may apply any overlay.
	hasUnseenPatches bool
	builds           map[buildKey]*overlay.Build
}

// install is a HelmRelease on a cluster.
type install struct {
	object
	cluster *cluster
	byFlux  bool
	files   map[string]bool // that it may depend on
}

// FileUse is what the builds make of one file.
type FileUse struct {
	// Bases are the files that declare the HelmReleases which depend on this one.
	Bases    map[string]bool
	Findings []finding.Finding
	Gaps     []release.Gap
	builds   map[*overlay.Build]bool
}

// Use returns what the builds make of a file.
func (d *Deployments) Use(path string) FileUse {
	if use := d.files[path]; use != nil {
		return *use
	}
	return FileUse{}
}

// Changed lists the files that have changed since they were built together with this one.
func (u FileUse) Changed(files source.Files) (paths []string) {
	seen := map[string]bool{}
	for b := range u.builds {
		for path, version := range b.Inputs {
			if seen[path] {
				continue
			}
			if info, _ := files.Stat(path); info.Version != version {
				paths = append(paths, path)
			}
			seen[path] = true
		}
	}
	return paths
}

// PartKey is needed by an installed HelmRelease that depends on the file at path.
func PartKey(path string) tool.Key { return tool.Key{Kind: "part", Name: path} }

// Workspace is the workspace of a reader that wants the HelmReleases as they are installed.
type Workspace interface {
	Deployments() *Deployments
}

// Index is the index of a workspace.
type Index interface {
	tool.Workspace
	// AllOffering returns the files that offer a key, wherever they lie.
	AllOffering(key tool.Key) []string
}

// Evaluator works out deployments.
type Evaluator struct {
	Files     source.Files
	Workspace Index
	NewReader func(path string) *tool.Reader
	Results   *overlay.Results
	// Earlier are those of other states of the files. Their builds are used again where nothing has changed.
	Earlier []*Deployments
}

type evaluation struct {
	Evaluator
	builder  *overlay.Builder
	builds   map[buildKey]*overlay.Build
	versions map[string]uint64
}

// buildKey identifies a request: the Flux Kustomization, if there is one, and all that it says.
type buildKey struct {
	kustomization *overlay.Object
	request       string
}

// Evaluate builds each cluster and each overlay.
func (e Evaluator) Evaluate() *Deployments {
	ev := &evaluation{
		Evaluator: e, builder: overlay.NewBuilder(kinds, e.Results),
		builds: map[buildKey]*overlay.Build{}, versions: map[string]uint64{},
	}
	d := &Deployments{installs: map[source.Span][]install{}, built: map[source.Span]bool{}, files: map[string]*FileUse{}, builds: ev.builds}
	if len(e.Workspace.Names("HelmRelease")) > 0 {
		for _, c := range ev.clusters() {
			d.add(c)
		}
	}
	return d
}

// cached returns the build of a request if its files have not changed, and otherwise nil.
func (e *evaluation) cached(key buildKey) *overlay.Build {
	for _, d := range e.Earlier {
		if b := d.builds[key]; e.builds[key] == nil && b != nil && e.isCurrent(b) {
			e.builds[key] = b
		}
	}
	return e.builds[key]
}

func (e *evaluation) isCurrent(b *overlay.Build) bool {
	for path, version := range b.Inputs {
		if _, known := e.versions[path]; !known {
			info, _ := e.Files.Stat(path)
			e.versions[path] = info.Version
		}
		if e.versions[path] != version {
			return false
		}
	}
	return true
}

func (e *evaluation) build(key buildKey, r resource.Reader, request overlay.Request) *overlay.Build {
	if e.cached(key) == nil {
		e.builds[key] = e.builder.Build(r, request)
	}
	return e.builds[key]
}

// root is where a cluster may start.
type root struct {
	file    string
	request overlay.Request
}

// clusters follows each root that no other leads to.
func (e *evaluation) clusters() (clusters []*cluster) {
	reached := map[string]bool{}
	for _, start := range e.roots() {
		if reached[start.file] {
			continue
		}
		for _, c := range e.clustersAt(start) {
			for _, a := range c.applied {
				for path := range a.Inputs {
					reached[path] = true
				}
			}
			clusters = append(clusters, c)
		}
	}
	// A root that was followed early may turn out to be a part of a later one.
	lastReader := map[string]*cluster{}
	for _, c := range clusters {
		for _, a := range c.applied {
			for path := range a.Inputs {
				if a.byFlux || lastReader[path] == nil {
					lastReader[path] = c
				}
			}
		}
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return lastReader[c.rootFile] != c })
}

// clustersAt follows a root. Files of a folder that cannot be applied together are a cluster each.
func (e *evaluation) clustersAt(start root) (clusters []*cluster) {
	f := follower{evaluation: e, cluster: &cluster{rootFile: start.file, objects: map[tool.Key][]object{}}}
	f.reader = resource.NewReader(e.NewReader(start.file), kinds)
	f.name = f.relative(start.request.Dir)
	if len(start.request.Files) == 1 && start.request.Dir == "" {
		f.name = f.relative(start.file)
	}
	built := e.build(buildKey{request: start.request.Dir + "\n" + strings.Join(start.request.Files, "\n")}, f.reader, start.request)
	if built.Failed && len(start.request.Files) > 1 {
		for _, file := range start.request.Files {
			clusters = append(clusters, e.clustersAt(root{file, overlay.Request{Files: []string{file}, At: source.Span{File: file}}})...)
		}
		return clusters
	}
	a := &applied{Build: built}
	for _, o := range built.Objects {
		a.objects = append(a.objects, object{Object: o})
	}
	f.follow(a)
	return []*cluster{f.cluster}
}

// roots lists where clusters may start. Those with Flux Kustomizations come first, as they lead to most of the others.
func (e *evaluation) roots() []root {
	isListed := func(path string) bool { return e.Workspace.IsOffered(resource.ListedKey(path)) }
	var withFlux, overlays, bases []root
	loose := map[string][]string{}
	for _, file := range e.Workspace.Names(fileKind) {
		if !isListed(file) {
			loose[filepath.Dir(file)] = append(loose[filepath.Dir(file)], file)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(loose)) {
		if i := slices.IndexFunc(loose[dir], func(file string) bool { return e.Workspace.IsOffered(kustomizationsKey(file)) }); i >= 0 {
			withFlux = append(withFlux, root{loose[dir][i], overlay.Request{Dir: dir, Files: loose[dir], At: source.Span{File: loose[dir][i]}}})
		}
	}
	leadsToFlux := e.includersOf(e.Workspace.Names(kustomizationsKey("").Kind))
	for _, file := range e.Workspace.Names(resource.OverlayKey("").Kind) {
		start := root{file, overlay.Request{Dir: filepath.Dir(file)}}
		switch {
		case isListed(start.request.Dir): // It is a root only if it lies in a cycle.
			bases = append(bases, start)
		case leadsToFlux[start.request.Dir]:
			withFlux = append(withFlux, start)
		default:
			overlays = append(overlays, start)
		}
	}
	slices.SortStableFunc(withFlux, func(a, b root) int {
		return cmp.Compare(strings.Count(a.file, string(filepath.Separator)), strings.Count(b.file, string(filepath.Separator)))
	})
	return slices.Concat(withFlux, overlays, bases)
}

// includersOf returns the folders whose kustomizations include one of the files, through any number of bases.
func (e *evaluation) includersOf(paths []string) map[string]bool {
	includers := map[string]bool{}
	for i := 0; i < len(paths); i++ {
		for _, file := range e.Workspace.AllOffering(resource.ListedKey(paths[i])) {
			if dir := filepath.Dir(file); !includers[dir] {
				includers[dir], paths = true, append(paths, dir)
			}
		}
	}
	return includers
}

func (d *Deployments) use(path string) *FileUse {
	if d.files[path] == nil {
		d.files[path] = &FileUse{Bases: map[string]bool{}, builds: map[*overlay.Build]bool{}}
	}
	return d.files[path]
}

func (d *Deployments) add(c *cluster) {
	d.hasUnseenPatches = d.hasUnseenPatches || c.hasUnseenPatches
	findings, gaps := c.findings, c.gaps
	for _, a := range c.applied {
		// Other kustomizations have nothing to do with Helm.
		if a.byFlux || a.Kinds["HelmRelease"] || a.Kinds["Kustomization"] {
			findings, gaps = append(findings, a.Findings...), append(gaps, a.Gaps...)
		}
		for path := range a.Inputs {
			d.use(path).builds[a.Build] = true
		}
		releases := a.ofKind("HelmRelease")
		for _, at := range a.Used {
			d.built[at] = d.built[at] || a.Kinds["HelmRelease"]
		}
		for _, o := range releases {
			d.addInstall(install{object: o, cluster: c, byFlux: a.byFlux, files: map[string]bool{}}, a.Build)
		}
	}
	for _, f := range findings {
		d.use(f.File).Findings = append(d.use(f.File).Findings, f)
	}
	for _, gap := range gaps {
		if use := d.use(gap.File); !slices.ContainsFunc(use.Gaps, func(known release.Gap) bool { return known.Span == gap.Span && known.Cause == gap.Cause }) {
			use.Gaps = append(use.Gaps, gap)
		}
	}
}

func (d *Deployments) addInstall(in install, built *overlay.Build) {
	paths := in.object.files()
	for path := range built.Inputs {
		if resource.IsKustomization(path) {
			paths = append(paths, path)
		}
	}
	for _, reference := range append(in.items("spec", "valuesFrom"), at("spec", "chartRef"), at("spec", "chart", "spec", "sourceRef")) {
		for _, o := range in.cluster.find(referenceAt(in.object, reference)) {
			paths = append(paths, o.files()...)
		}
	}
	base := in.place()
	for _, path := range paths {
		if path != "" && !in.files[path] {
			use := d.use(path)
			in.files[path], use.Bases[base.File], use.builds[built] = true, true, true
		}
	}
	d.installs[base] = append(d.installs[base], in)
}
