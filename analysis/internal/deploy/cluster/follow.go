package cluster

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/internal/panics"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxKustomizations is how many Flux Kustomizations of one cluster are followed.
const maxKustomizations = 2000

var (
	tooManyKustomizations = &values.Cause{Name: fmt.Sprintf("cluster with more than %d Flux Kustomizations", maxKustomizations)}
	otherSource           = &values.Cause{Name: "Flux Kustomization from another source", Cure: "name a copy of it with --source URL=PATH, or under sources in .valuesls.yaml"}
	unknownFolder         = &values.Cause{Name: "Flux Kustomization whose folder cannot be found", Cure: "write out the path of a folder in the repository"}
	unappliedPatches      = &values.Cause{Name: "patch of a Flux Kustomization that is not followed", Cure: otherSource.Cure}
)

// follower follows the Kustomizations of one cluster.
type follower struct {
	*evaluation
	*cluster
	reader resource.Reader
	// earlier are the clusters of this root in other states of the files.
	earlier []*cluster
}

// buildKey identifies a request: the Flux Kustomization, if there is one, and all that it says.
type buildKey struct {
	kustomization *overlay.Object
	request       string
}

// startBuild starts a build, unless it is known. What it returns waits for the result.
func (f follower) startBuild(key buildKey, request overlay.Request) func() *overlay.Build {
	for _, c := range f.earlier {
		if b := c.builds[key]; f.builds[key] == nil && b != nil && f.areCurrent(b().Inputs) {
			f.builds[key] = b
		}
	}
	if f.builds[key] == nil {
		builder, r := f.builder, f.reader
		r.Reader = new(*r.Reader) // The follower goes on using its own.
		build := sync.OnceValue(func() *overlay.Build { return builder.Build(r, request) })
		f.builds[key] = build
		f.running.Go(func() error {
			// A panic shows again where the result is asked for.
			return panics.Catch(func() error {
				build()
				return nil
			})
		})
	}
	return f.builds[key]
}

func (f follower) build(key buildKey, request overlay.Request) *overlay.Build {
	b := f.startBuild(key, request)()
	maps.Copy(f.inputs, b.Inputs)
	return b
}

// startBuilds lets the Kustomizations whose sources are known be built side by side.
func (f follower) startBuilds(kustomizations []Object) []Object {
	for _, k := range kustomizations {
		if dir, _ := f.folderOf(k); dir != "" && f.isReady(k) && f.Files.Exists(dir) {
			key, request, _ := f.requestOf(k, dir)
			f.startBuild(key, request)
		}
	}
	return kustomizations
}

// follow applies a root, and each Kustomization that it leads to.
func (f follower) follow(root *applied) {
	f.add(root)
	done := map[[2]string]bool{}
	identity := func(k Object) [2]string { return [2]string{k.Namespace(), k.key().Name} }
	if k, own := f.bootstrap(root); own != nil {
		// Flux has taken over the root, and applies it with variables and patches.
		f.name, f.isBootstrapped, done[identity(k)] = f.relative(own.dir), true, true
		f.applied, f.generators, root = nil, nil, own
		clear(f.objects)
		f.add(own)
	}
	for pending := f.startBuilds(root.ofKind("Kustomization")); len(pending) > 0; {
		// One Kustomization may make the source or the variables of another.
		i := max(0, slices.IndexFunc(pending, f.isReady))
		k := pending[i]
		if pending = slices.Delete(pending, i, i+1); done[identity(k)] {
			continue
		}
		if done[identity(k)] = true; len(done) > maxKustomizations {
			f.notFollowed(k, At("kind"), tooManyKustomizations, f.reader.Root)
			return
		}
		if a := f.apply(k); a != nil {
			f.add(a)
			pending = append(pending, f.startBuilds(a.ofKind("Kustomization"))...)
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
func (f follower) bootstrap(root *applied) (Object, *applied) {
	for _, k := range root.ofKind("Kustomization") {
		if dir, _ := f.folderOf(k); dir == "" || !source.Under(dir, f.rootFile) {
			continue
		}
		if a := f.apply(k); a != nil && !a.Failed && a.Inputs[f.rootFile] != 0 {
			return k, a
		}
	}
	return Object{}, nil
}

func (f follower) isReady(k Object) bool {
	references := append(k.Items("spec", "postBuild", "substituteFrom"), At("spec", "sourceRef"))
	return !slices.ContainsFunc(references, func(path values.Path) bool {
		ref := k.Reference(path)
		if ref.Kind == "ExternalArtifact" {
			return len(f.generators) == 0
		}
		return len(f.find(ref)) == 0 && ref.Key != bootstrapSource
	})
}

// notFollowed records a Kustomization that may apply what lies in dir.
func (f follower) notFollowed(k Object, path values.Path, cause *values.Cause, dir string) {
	f.gaps = append(f.gaps, release.Gap{Span: k.Span(path), Cause: cause})
	u := unfollowed{dir: dir}
	if k.Has("spec", "patches") || k.Has("spec", "components") {
		u.patches = release.Gap{Span: k.Span(path), Cause: unappliedPatches}
	}
	f.unfollowed = append(f.unfollowed, u)
}

func (f follower) scope() Scope { return Scope{Reader: f.reader, cluster: f.cluster} }

// folderOf returns the folder that a Kustomization applies, or "", and its source.
func (f follower) folderOf(k Object) (string, resource.GitSource) {
	path, known := k.Lookup("spec", "path")
	from := f.scope().SourceAt(k, At("spec", "sourceRef"))
	if !known || from.IsOther {
		return "", from
	}
	return f.reader.RealFolder(filepath.Join(f.reader.RootOf(from), filepath.Join("/", path))), from
}

// apply builds a Kustomization, or else says why not and returns nil.
func (f follower) apply(k Object) *applied {
	path := At("spec", "path")
	dir, from := f.folderOf(k)
	// The source may be a copy of this repository. Of a path with variables, the folders before them count.
	written, _ := k.Raw(path).(string)
	if before, _, hasVariable := strings.Cut(written, "${"); hasVariable {
		written = filepath.Dir(before + "x")
	}
	here := filepath.Join(f.reader.Root, written)
	switch {
	case !k.Has("spec", "sourceRef"): // a patch that nothing lists
	case from.IsOther:
		f.notFollowed(k, At("spec", "sourceRef", "name"), otherSource, here)
	case dir == "":
		f.notFollowed(k, path, unknownFolder, here)
	case !f.Files.Exists(dir):
		if f.inputs[dir] = 0; from.Absence == tool.Fails {
			f.reader.RequirePath(k.Span(path), "the folder", dir)
		}
		f.notFollowed(k, path, unknownFolder, dir)
	default:
		return f.applyFolder(k, dir)
	}
	return nil
}

func (f follower) applyFolder(k Object, dir string) *applied {
	key, request, inPatches := f.requestOf(k, dir)
	a := &applied{Build: f.build(key, request), dir: dir, by: &k}
	v, unseen := f.variablesOf(k), k.Hidden(request.At)
	if len(unseen) > 0 { // It may have further patches and variables.
		v = &variables{open: unseen[0].Gaps[0].Cause}
	}
	a.variables = v
	for _, o := range a.Objects {
		if len(unseen) > 0 {
			o = o.HiddenBy(unseen[0].Gaps[0])
		}
		applies := Object{Object: o, variables: v, inPatches: inPatches}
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
func (f follower) requestOf(k Object, dir string) (buildKey, overlay.Request, substitutions) {
	inPatches := substitutions{}
	request := overlay.Request{
		Dir: dir, At: k.Span(At("spec", "path")), Images: k.variables.value(k.Raw(At("spec", "images"))),
		Namespace: k.name("spec", "targetNamespace"), NamePrefix: k.name("spec", "namePrefix"), NameSuffix: k.name("spec", "nameSuffix"),
		SkipsMissingComponents: k.Field("spec", "ignoreMissingComponents") == "true",
	}
	request.MayLackFiles = slices.ContainsFunc(f.scope().Referenced(k, At("spec", "sourceRef")), func(from Object) bool { return from.Has("spec", "include") })
	for _, item := range k.Items("spec", "patches") {
		written := k.Origin(item.Child("patch"))
		patch := overlay.Patch{
			Target: k.variables.value(k.Raw(item.Child("target"))),
			At:     written.KeySpan(written.Node), NameAt: k.Span(item.Child("target", "name")),
		}
		if text := k.Text(item.Child("patch")); text != nil {
			patch.Doc = overlay.ParsePatch(k.variables.fill(text, inPatches))
		}
		request.Patches = append(request.Patches, patch)
	}
	for _, item := range k.Items("spec", "components") {
		request.Components = append(request.Components, overlay.Listed{Path: k.Field(item...), At: k.Span(item)})
	}
	return buildKey{k.Object, fmt.Sprint(dir, k.variables.value(k.Value["spec"]), inPatches.summary(), request.MayLackFiles)}, request, inPatches
}

// variablesOf returns the variables of a Kustomization, or nil if Flux has none to substitute.
func (f follower) variablesOf(k Object) *variables {
	v := &variables{defined: map[string]Scalar{}}
	for _, reference := range k.Items("spec", "postBuild", "substituteFrom") {
		found := f.scope().Referenced(k, reference)
		if len(found) != 1 || len(found[0].Hidden(source.Span{})) > 0 {
			v.addUnread(MissingObject)
			continue
		}
		for _, name := range found[0].Keys() {
			v.define(name, found[0].EntryText(name))
		}
	}
	table, _ := k.Raw(At("spec", "postBuild", "substitute")).(values.Map)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		v.define(name, k.Resolve(At("spec", "postBuild", "substitute", name)))
	}
	if len(v.defined) == 0 && v.open == nil {
		return nil
	}
	return v
}
