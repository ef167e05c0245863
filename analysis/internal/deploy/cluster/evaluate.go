package cluster

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// FluxFileKey is offered by each file with objects of [FluxKinds].
func FluxFileKey(path string) tool.Key { return tool.Key{Kind: "Flux file", Name: path} }

// KustomizationsKey is offered by each file with Flux Kustomizations.
func KustomizationsKey(path string) tool.Key {
	return tool.Key{Kind: "Flux Kustomizations", Name: path}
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
	Index     Index
	NewReader func(path string) *tool.Reader
	// Readers holds, by kind, what makes the releases of an installed object.
	Readers map[string]func(*tool.Reader, *Install)
	Results *overlay.Results
	// Earlier are those of other states of the files. Their clusters and builds are used again where nothing has changed.
	Earlier []*Deployments
}

type evaluation struct {
	Evaluator
	builder   *overlay.Builder
	running   errgroup.Group // the builds
	versions  map[string]uint64
	followed  map[string]*cluster // by the ID of the root
	discarded []*cluster
}

// Evaluate builds each cluster and each overlay.
func (e Evaluator) Evaluate() *Deployments {
	ev := e.start()
	defer ev.finish()
	return newDeployments(ev, ev.clusters())
}

func (e Evaluator) start() *evaluation {
	ev := &evaluation{
		Evaluator: e, builder: overlay.NewBuilder(builtKinds, e.Results),
		versions: map[string]uint64{}, followed: map[string]*cluster{},
	}
	ev.running.SetLimit(runtime.GOMAXPROCS(0))
	return ev
}

func (e *evaluation) finish() {
	_ = e.running.Wait() // A build that nothing has asked for does not matter.
}

func (e *evaluation) version(path string) uint64 {
	if _, known := e.versions[path]; !known {
		info, _ := e.Files.Stat(path)
		e.versions[path] = info.Version
	}
	return e.versions[path]
}

func (e *evaluation) areCurrent(inputs map[string]uint64) bool {
	for path, version := range inputs {
		if e.version(path) != version {
			return false
		}
	}
	return true
}

func (e *evaluation) isCurrent(c *cluster) bool {
	for ref, paths := range c.lookups {
		if !slices.Equal(e.Index.Offering(ref, c.rootFile), paths) {
			return false
		}
	}
	return e.areCurrent(c.inputs)
}

// root is where a cluster may start: a kustomization, or the files of a folder that none lists.
type root struct {
	file    string
	request overlay.Request
	// isBase reports that a kustomization lists it. It is then a root only if no overlay leads to it, as in a cycle.
	isBase bool
}

func (r root) id() string { return r.request.Dir + "\n" + strings.Join(r.request.Files, "\n") }

// clusters follows each root that no other leads to.
func (e *evaluation) clusters() (clusters []*cluster) {
	// readers holds a cluster that has read each file. One whose Flux Kustomization did so outranks the others.
	readers := map[string]*cluster{}
	for _, start := range e.roots() {
		if readers[start.file] != nil || (start.isBase && e.isInOverlay(start.request.Dir)) {
			continue
		}
		for _, c := range e.clustersAt(start) {
			for _, a := range c.applied {
				for path := range a.Inputs {
					if a.by != nil || start.isBase || readers[path] == nil {
						readers[path] = c
					}
				}
			}
			clusters = append(clusters, c)
		}
	}
	// A root that was followed early may turn out to be a part of a later one.
	isPart := func(c *cluster) bool { return readers[c.rootFile] != c }
	for _, c := range clusters {
		if isPart(c) {
			e.discarded = append(e.discarded, c)
		}
	}
	return slices.DeleteFunc(clusters, isPart)
}

// clustersAt follows a root. Files of a folder that cannot be applied together are a cluster each.
func (e *evaluation) clustersAt(start root) (clusters []*cluster) {
	c := e.clusterAt(start)
	if e.followed[start.id()] = c; !c.applied[0].Failed || len(start.request.Files) < 2 {
		return []*cluster{c}
	}
	e.discarded = append(e.discarded, c)
	for _, file := range start.request.Files {
		clusters = append(clusters, e.clustersAt(root{file: file, request: overlay.Request{Files: []string{file}, At: source.Span{File: file}}})...)
	}
	return clusters
}

func (e *evaluation) clusterAt(start root) *cluster {
	f := follower{evaluation: e, sources: map[sourceKey]resource.GitSource{}, requests: map[applyKey]request{}}
	for _, d := range e.Earlier {
		if c := d.followed[start.id()]; c != nil && e.isCurrent(c) {
			return c
		} else if c != nil {
			f.earlier = append(f.earlier, c)
		}
	}
	f.reader = resource.NewReader(e.NewReader(start.file), FluxKinds)
	f.reader.Workspace = e.Index
	f.cluster = &cluster{
		name: f.relative(cmp.Or(start.request.Dir, start.file)), rootFile: start.file, start: start,
		objects: map[tool.Key][]Object{}, places: map[source.Span]int{},
		inputs: map[string]uint64{}, lookups: map[tool.Ref][]string{},
		byKustomization: map[applyKey]*applied{}, builds: map[buildKey]func() *overlay.Build{},
	}
	a := &applied{Build: f.build(buildKey{request: start.id()}, start.request), dir: filepath.Dir(start.file)}
	for _, o := range a.Objects {
		a.objects = append(a.objects, Object{Object: o})
	}
	f.follow(a)
	f.findings = f.reader.Findings
	for _, ref := range f.reader.Needs {
		f.lookups[ref] = e.Index.Offering(ref, start.file)
		f.reader.Dependencies = append(f.reader.Dependencies, f.lookups[ref]...)
	}
	for _, path := range f.reader.Dependencies {
		f.inputs[path] = e.version(path)
	}
	f.addInstalls()
	return f.cluster
}

// roots lists where clusters may start. Those with Flux Kustomizations come first, as they lead to most of the others.
func (e *evaluation) roots() []root {
	isListed := func(path string) bool { return e.Index.IsOffered(resource.ListedKey(path)) }
	var withFlux, overlays, bases []root
	loose := map[string][]string{}
	for _, file := range e.Index.Names(FluxFileKey("").Kind) {
		if !isListed(file) {
			loose[filepath.Dir(file)] = append(loose[filepath.Dir(file)], file)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(loose)) {
		if i := slices.IndexFunc(loose[dir], func(file string) bool { return e.Index.IsOffered(KustomizationsKey(file)) }); i >= 0 {
			withFlux = append(withFlux, root{file: loose[dir][i], request: overlay.Request{Dir: dir, Files: loose[dir], At: source.Span{File: loose[dir][i]}}})
		}
	}
	leadsToFlux := e.includersOf(e.Index.Names(KustomizationsKey("").Kind))
	leadsToReleases := e.includersOf(e.Index.Names(resource.ReleasesKey("").Kind))
	for _, file := range e.Index.Names(resource.OverlayKey("").Kind) {
		switch dir := filepath.Dir(file); {
		case !leadsToFlux[dir] && !leadsToReleases[dir]: // It has nothing to do with Helm.
		case isListed(dir):
			bases = append(bases, root{file: file, request: overlay.Request{Dir: dir}, isBase: true})
		case leadsToFlux[dir]:
			withFlux = append(withFlux, root{file: file, request: overlay.Request{Dir: dir}})
		default:
			overlays = append(overlays, root{file: file, request: overlay.Request{Dir: dir}})
		}
	}
	depth := func(r root) int { return strings.Count(r.file, string(filepath.Separator)) }
	slices.SortStableFunc(withFlux, func(a, b root) int { return depth(a) - depth(b) })
	return slices.Concat(withFlux, overlays, bases)
}

// isInOverlay reports whether an overlay that nothing lists includes a folder.
func (e *evaluation) isInOverlay(dir string) bool {
	for includer := range e.includersOf([]string{dir}) {
		isOverlay := slices.ContainsFunc(resource.KustomizationNames, func(name string) bool {
			return e.Index.IsOffered(resource.OverlayKey(filepath.Join(includer, name)))
		})
		if isOverlay && !e.Index.IsOffered(resource.ListedKey(includer)) {
			return true
		}
	}
	return false
}

// includersOf returns the folders whose kustomizations are or include one of the files, through any number of bases.
func (e *evaluation) includersOf(paths []string) map[string]bool {
	includers := map[string]bool{}
	for i := 0; i < len(paths); i++ {
		files := e.Index.AllOffering(resource.ListedKey(paths[i]))
		if resource.IsKustomization(paths[i]) {
			files = append(files, paths[i])
		}
		for _, file := range files {
			if dir := filepath.Dir(file); !includers[dir] {
				includers[dir], paths = true, append(paths, dir)
			}
		}
	}
	return includers
}
