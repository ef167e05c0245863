package cluster

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

// Install is an object that makes releases, on one cluster.
type Install struct {
	Object
	cluster  *cluster
	applied  *applied
	id       string
	instance string
	// deployments is set while the install is read for its releases.
	deployments *Deployments
	// found is set while it is read for its links, and gets what it finds on the cluster.
	found map[tool.Ref][]Object
}

// Scope returns where the references of the install are looked up.
func (in *Install) Scope(r resource.Reader) Scope {
	return Scope{Reader: r, cluster: in.cluster, install: in}
}

// IsMadeOf reports whether the file at path is the resource, or a patch in a file of its own.
func (in *Install) IsMadeOf(path string) bool {
	return in.place().File == path || slices.Contains(in.OwnFiles(), path)
}

// OwnFiles lists the files that consist of resources or strategic-merge patches of the install, from the base up.
func (in *Install) OwnFiles() (paths []string) {
	for _, p := range in.Written() {
		if p.IsWhole() && p.Text.IsWhole() {
			paths = append(paths, p.Text.File)
		}
	}
	return paths
}

func (f follower) addInstalls() {
	byPlace := map[string][]*Install{}
	for _, a := range f.applied {
		for _, o := range a.objects {
			place := fmt.Sprint(o.place())
			isRepeated := func(other *Install) bool { return o.isSame(other.Object) && o.Namespace() == other.Namespace() }
			if f.Readers[o.Kind()] == nil || slices.ContainsFunc(byPlace[place], isRepeated) {
				continue
			}
			in := &Install{Object: o, cluster: f.cluster, applied: a, id: fmt.Sprint(f.rootFile, place, len(byPlace[place])), instance: f.name}
			f.installs, byPlace[place] = append(f.installs, in), append(byPlace[place], in)
			f.places[o.place()]++
		}
	}
	// One cluster may install a base several times, as for each tenant.
	for _, same := range byPlace {
		for _, in := range same {
			if len(same) > 1 && in.applied.by != nil {
				in.instance += ", " + in.applied.by.name("metadata", "name")
			}
		}
	}
}

func (in *Install) isUnchangedApplication() bool {
	isApplication := in.Kind() == "Application" || in.Kind() == "ApplicationSet"
	return isApplication && len(in.Parts) == 1 && in.key() == in.Base().Key()
}

// links is how an install relates to the files of the workspace.
type links struct {
	// needs has the files in which its values may be written, and the objects that it looks up.
	needs []tool.Key
	// dependencies are the other files that it is worked out from, and versions holds those that the needs depend on.
	dependencies []string
	versions     map[string]uint64
	// found holds the objects of the cluster that it has looked up.
	found map[tool.Ref][]Object
}

// installKey is the same for an install in all states of the files that apply it alike.
type installKey struct {
	object    *overlay.Object
	variables *variables
	by        *Object
}

func (in *Install) installKey() installKey {
	return installKey{in.Object.Object, in.variables, in.applied.by}
}

func (l *links) holdOn(c *cluster) bool {
	for ref, found := range l.found {
		if !areIdentical(c.find(ref), found) {
			return false
		}
	}
	return true
}

// linksOf reads an install for what it needs, as the index does with a file.
func (e *evaluation) linksOf(in *Install) *links {
	for _, d := range e.Earlier {
		if l := d.linksOf(in); l != nil && e.areCurrent(l.versions) && l.holdOn(in.cluster) {
			return l
		}
	}
	r := e.NewReader(in.place().File)
	l, own := &links{versions: map[string]uint64{}, found: map[tool.Ref][]Object{}}, *in
	own.found = l.found
	e.Readers[in.Kind()](r, &own)
	for _, need := range r.Needs {
		l.needs = append(l.needs, need.Key)
	}
	for _, path := range in.files() {
		l.needs = append(l.needs, tool.FileKey(path))
	}
	for _, path := range r.Dependencies {
		l.versions[path] = e.version(path)
	}
	l.dependencies = slices.Concat(r.Dependencies, in.applied.Kustomizations, []string{in.cluster.rootFile})
	if by := in.applied.by; by != nil {
		l.dependencies = append(l.dependencies, by.Files()...)
	}
	l.needs, l.dependencies = distinct(l.needs), distinct(l.dependencies)
	return l
}

func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		wasSeen := seen[item]
		seen[item] = true
		return wasSeen
	})
}
