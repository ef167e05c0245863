// Package cluster works out which objects each cluster gets. It builds every overlay that nothing includes, and follows
// the Flux Kustomizations from each root. The reader of a deploy tool then makes releases of what is installed.
package cluster

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// FluxKinds are the kinds of object that Flux makes releases from.
var FluxKinds = resource.Kinds{
	"HelmRelease":       "helm.toolkit.fluxcd.io/",
	"HelmRepository":    "source.toolkit.fluxcd.io/",
	"GitRepository":     "source.toolkit.fluxcd.io/",
	"OCIRepository":     "source.toolkit.fluxcd.io/",
	"HelmChart":         "source.toolkit.fluxcd.io/",
	"ArtifactGenerator": "source.extensions.fluxcd.io/",
	"Kustomization":     "kustomize.toolkit.fluxcd.io/",
	"ResourceSet":       "fluxcd.controlplane.io/",
	"ConfigMap":         "v1",
	"Secret":            "v1",
}

// builtKinds are all the kinds that builds keep.
var builtKinds = func() resource.Kinds {
	kinds := resource.Kinds{"Application": "argoproj.io/", "ApplicationSet": "argoproj.io/"}
	maps.Copy(kinds, FluxKinds)
	return kinds
}()

// cluster is all that is applied from one root: a folder of Flux Kustomizations, or an overlay that nothing includes.
// It is immutable once it has been followed.
type cluster struct {
	name, rootFile string
	start          root
	// isBootstrapped reports that the root applies itself, so that the repository shows all that Flux does.
	isBootstrapped bool

	applied    []*applied
	objects    map[tool.Key][]Object
	generators []Object // the ArtifactGenerators
	installs   []*Install
	places     map[source.Span]int // how many installs each resource has
	unfollowed []unfollowed
	findings   []finding.Finding
	gaps       []release.Gap

	// The rest tells whether the cluster can be used again, or else which of its builds.
	inputs          map[string]uint64
	lookups         map[tool.Ref][]string // the files of the workspace that offered an object
	byKustomization map[applyKey]*applied
	builds          map[buildKey]func() *overlay.Build
}

// applied is one build with the objects that it puts on a cluster.
type applied struct {
	*overlay.Build
	dir     string
	objects []Object
	// by is the Flux Kustomization, or nil for a root.
	by        *Object
	variables *variables
	// key and referenced tell whether it can be used again.
	key        buildKey
	referenced []Object
}

// unfollowed is a Flux Kustomization that is not built, and may apply what lies in a folder of the workspace.
type unfollowed struct {
	dir string
	// patches is zero unless it has patches or components.
	patches release.Gap
}

// find returns the objects of the cluster that a reference may name. The cluster may be nil.
func (c *cluster) find(ref tool.Ref) []Object {
	if c == nil {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(c.objects[ref.Key]), func(o Object) bool {
		return ref.Namespace != "" && o.Namespace() != "" && o.Namespace() != ref.Namespace
	})
	// Several Kustomizations may apply one text, as that of a shared component.
	return slices.CompactFunc(found, Object.isSame)
}

func (c *cluster) add(a *applied) {
	c.applied, c.generators = append(c.applied, a), append(c.generators, a.ofKind("ArtifactGenerator")...)
	for _, o := range a.objects {
		c.objects[o.key()] = append(c.objects[o.key()], o)
	}
}

// applies reports whether a file goes into what the cluster gets.
func (c *cluster) applies(path string) bool { return c.inputs[path] != 0 }

func (c *cluster) usesFlux() bool {
	return slices.ContainsFunc(c.applied, func(a *applied) bool { return a.by != nil })
}

func (a *applied) ofKind(kind string) []Object {
	return slices.DeleteFunc(slices.Clone(a.objects), func(o Object) bool { return o.Value["kind"] != kind })
}

func (o Object) isSame(other Object) bool {
	isEqual := func(field string) bool {
		return values.Equal(o.variables.value(o.Value[field]), other.variables.value(other.Value[field]))
	}
	if o.place() != other.place() || o.key() != other.key() {
		return false
	}
	return isEqual("spec") && isEqual("data") && isEqual("stringData")
}
