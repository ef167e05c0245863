package flux

import (
	"cmp"
	"fmt"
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
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// cluster is all that is applied from one root: a folder of Flux Kustomizations, or an overlay that nothing includes.
type cluster struct {
	name       string
	rootFile   string
	objects    map[tool.Key][]object
	generators []object // the ArtifactGenerators
	applied    []*applied
	findings   []finding.Finding
	gaps       []release.Gap
	// hasUnseenPatches reports a Kustomization that is not followed and has patches.
	hasUnseenPatches bool
}

// applied is one build with the objects that it puts on a cluster.
type applied struct {
	*overlay.Build
	objects []object
	byFlux  bool
}

// maxKustomizations is how many Flux Kustomizations of one cluster are followed.
const maxKustomizations = 2000

var (
	tooManyKustomizations = &values.Cause{Name: fmt.Sprintf("cluster with more than %d Flux Kustomizations", maxKustomizations)}
	otherSource           = &values.Cause{Name: "Flux Kustomization from another source", Cure: "name a copy of it with --source URL=PATH, or under sources in .valuesls.yaml"}
	unknownFolder         = &values.Cause{Name: "Flux Kustomization whose path cannot be worked out", Cure: "write the path out"}
)

// find returns the objects of the cluster that a reference may name. The cluster may be nil.
func (c *cluster) find(key tool.Key, namespace string) []object {
	if c == nil {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(c.objects[key]), func(o object) bool {
		return namespace != "" && o.namespace() != "" && o.namespace() != namespace
	})
	// Several Kustomizations may apply one text, as that of a shared component.
	return slices.CompactFunc(found, func(a, b object) bool {
		return a.place() == b.place() && values.Equal(a.variables.value(a.Value), b.variables.value(b.Value))
	})
}

func (c *cluster) add(a *applied) {
	c.applied, c.generators = append(c.applied, a), append(c.generators, a.ofKind("ArtifactGenerator")...)
	for _, o := range a.objects {
		c.objects[o.key()] = append(c.objects[o.key()], o)
	}
}

func (a *applied) reads(path string) bool {
	_, found := a.Inputs[path]
	return found
}

func (a *applied) ofKind(kind string) []object {
	return slices.DeleteFunc(slices.Clone(a.objects), func(o object) bool { return o.Value["kind"] != kind })
}

// follower follows the Kustomizations of one cluster.
type follower struct {
	*evaluation
	*cluster
	reader resource.Reader
}

// follow applies a root, and each Kustomization that it leads to.
func (f follower) follow(root *applied) {
	f.add(root)
	done := map[[2]string]bool{}
	identity := func(k object) [2]string { return [2]string{k.namespace(), k.key().Name} }
	pending := root.ofKind("Kustomization")
	if k, own := f.bootstrap(root); own != nil {
		// Flux has taken over the root, and applies it with variables and patches.
		*f.cluster = cluster{name: f.relative(f.folderOf(k)), rootFile: f.rootFile, objects: map[tool.Key][]object{}}
		f.add(own)
		done[identity(k)], pending = true, own.ofKind("Kustomization")
	}
	for len(pending) > 0 {
		// One Kustomization may make the source or the variables of another.
		i := max(0, slices.IndexFunc(pending, f.isReady))
		k := pending[i]
		if pending = slices.Delete(pending, i, i+1); done[identity(k)] {
			continue
		}
		if done[identity(k)] = true; len(done) > maxKustomizations {
			f.notFollowed(k, at("kind"), tooManyKustomizations)
			return
		}
		if a := f.apply(k); a != nil {
			f.add(a)
			pending = append(pending, a.ofKind("Kustomization")...)
		}
	}
}

func (f follower) relative(dir string) string {
	name, err := filepath.Rel(f.reader.Root, dir)
	if err != nil {
		return dir
	}
	return filepath.ToSlash(name)
}

// bootstrap returns the Kustomization of a root that applies its own text, and what it applies, or else nil.
func (f follower) bootstrap(root *applied) (object, *applied) {
	for _, k := range root.ofKind("Kustomization") {
		if dir := f.folderOf(k); dir != "" && source.Under(dir, f.rootFile) {
			if a := f.apply(k); a != nil && !a.Failed && a.reads(f.rootFile) {
				return k, a
			}
		}
	}
	return object{}, nil
}

func (f follower) isReady(k object) bool {
	references := append(k.items("spec", "postBuild", "substituteFrom"), at("spec", "sourceRef"))
	return !slices.ContainsFunc(references, func(reference values.Path) bool {
		key, namespace := referenceAt(k, reference)
		if key.Kind == "ExternalArtifact" {
			return len(f.generators) == 0
		}
		return len(f.find(key, namespace)) == 0 && key != bootstrapSource
	})
}

func (f follower) notFollowed(k object, path values.Path, cause *values.Cause) {
	f.gaps = append(f.gaps, release.Gap{Span: k.Span(path), Cause: cause})
	f.hasUnseenPatches = f.hasUnseenPatches || k.has("spec", "patches") || k.has("spec", "components")
}

func (f follower) scope() scope { return scope{Reader: f.reader, cluster: f.cluster} }

// folderOf returns the folder that a Kustomization applies, or "".
func (f follower) folderOf(k object) string {
	path, known := k.lookup("spec", "path")
	if from := f.scope().sourceAt(k, at("spec", "sourceRef")); known && !from.IsOther {
		return filepath.Join(f.reader.RootOf(from), filepath.Join("/", path))
	}
	return ""
}

// apply builds a Kustomization, or else says why not and returns nil.
func (f follower) apply(k object) *applied {
	dir, from := f.folderOf(k), f.scope().sourceAt(k, at("spec", "sourceRef"))
	switch {
	case !k.has("spec", "sourceRef"): // a patch that nothing lists
		return nil
	case from.IsOther:
		f.notFollowed(k, at("spec", "sourceRef", "name"), otherSource)
		return nil
	case dir == "":
		f.notFollowed(k, at("spec", "path"), unknownFolder)
		return nil
	case !f.reader.Files.Exists(dir):
		scratch := resource.NewReader(f.NewReader(f.rootFile), kinds)
		if from.Absence == tool.Fails {
			scratch.RequirePath(k.Span(at("spec", "path")), "the folder", dir)
		}
		f.findings = append(f.findings, scratch.Findings...)
		f.notFollowed(k, at("spec", "path"), unknownFolder)
		return nil
	}
	request, inPatches := requestOf(k, dir)
	built := f.build(buildKey{k.Object, fmt.Sprint(dir, k.variables.value(k.Value["spec"]), inPatches)}, f.reader, request)
	a := &applied{Build: built, byFlux: true}
	v, unseen := f.variablesOf(k), k.Hidden(request.At)
	for _, o := range built.Objects {
		if len(unseen) > 0 { // It may have further patches.
			o = o.HiddenBy(unseen[0].Gaps[0])
		}
		applies := object{Object: o, variables: v, inPatches: inPatches}
		if optsOutOfSubstitution(o) {
			applies.variables = &variables{literal: true}
		}
		a.objects = append(a.objects, applies)
	}
	return a
}

func optsOutOfSubstitution(o *overlay.Object) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		value, _ := values.Get(o.Value, values.Keys("metadata", field, "kustomize.toolkit.fluxcd.io/substitute"))
		return value == "disabled"
	})
}

// requestOf returns what a Kustomization adds to the kustomization at its path.
func requestOf(k object, dir string) (overlay.Request, substitutions) {
	inPatches := substitutions{}
	request := overlay.Request{
		Dir: dir, At: k.Span(at("spec", "path")), Images: k.variables.value(k.raw(at("spec", "images"))),
		Namespace: k.name("spec", "targetNamespace"), NamePrefix: k.name("spec", "namePrefix"), NameSuffix: k.name("spec", "nameSuffix"),
	}
	for _, item := range k.items("spec", "patches") {
		patch := overlay.Patch{Target: k.variables.value(k.raw(item.Child("target"))), At: k.Span(item)}
		if text := k.Text(item.Child("patch")); text != nil {
			patch.Doc = overlay.ParsePatch(k.variables.fill(text, inPatches))
		}
		request.Patches = append(request.Patches, patch)
	}
	for _, item := range k.items("spec", "components") {
		component := overlay.Listed{Path: k.field(item...), At: k.Span(item)}
		request.Components = append(request.Components, component)
	}
	request.SkipsMissingComponents = k.field("spec", "ignoreMissingComponents") == "true"
	return request, inPatches
}

// variablesOf returns the variables of a Kustomization, or nil if Flux has none to substitute.
func (f follower) variablesOf(k object) *variables {
	v := &variables{defined: map[string]variable{}}
	for _, reference := range k.items("spec", "postBuild", "substituteFrom") {
		found := f.scope().find(referenceAt(k, reference))
		if len(found) != 1 || len(found[0].Hidden(source.Span{})) > 0 {
			v.addUnread(missingObject)
			continue
		}
		for _, name := range found[0].Keys() {
			v.define(name, found[0].entryText(name))
		}
	}
	table, _ := k.raw(at("spec", "postBuild", "substitute")).(values.Map)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		v.define(name, k.resolve(at("spec", "postBuild", "substitute", name)))
	}
	if len(v.defined) == 0 && v.open == nil {
		return nil
	}
	return v
}

// entryText returns the text that a ConfigMap or Secret holds under a key.
func (o object) entryText(key string) variable {
	e := o.Entry(key)
	if e.Text == nil {
		return variable{cause: o.whyNoData()}
	}
	made := substitutions{}
	filled := o.variables.fill(e.Text, made)
	v := variable{text: filled.String(), at: e.Text.Span(source.Range{End: len(e.Text.Bytes)}), isSecret: o.kind() == "Secret"}
	v.cause = cmp.Or(filled.CauseIn(v.text), e.Holder.With(o.dialect()).WhyUnknown(v.text), tool.WhyUnreadable(e.Text.Bytes))
	for _, s := range made {
		v.isSecret = v.isSecret || s.isSecret
	}
	if strings.HasPrefix(v.text, "ENC[") {
		v.cause = tool.SOPS
	}
	return v
}
