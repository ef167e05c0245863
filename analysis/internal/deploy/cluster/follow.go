package cluster

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	earlier  []*cluster
	sources  map[sourceKey]resource.GitSource
	requests map[applyKey]request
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
		clear(f.sources)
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

func referencesOf(k Object) []values.Path {
	return append(k.Items("spec", "postBuild", "substituteFrom"), At("spec", "sourceRef"))
}

func (f follower) isReady(k Object) bool {
	return !slices.ContainsFunc(referencesOf(k), func(path values.Path) bool {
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

// sourceKey tells when a source must be looked up again, as the cluster has got more objects.
type sourceKey struct {
	tool.Ref
	objects, generators int
}

func (f follower) sourceOf(k Object) resource.GitSource {
	path := At("spec", "sourceRef")
	ref := k.Reference(path)
	key := sourceKey{ref, len(f.objects[ref.Key]), len(f.generators)}
	if _, known := f.sources[key]; !known {
		f.sources[key] = f.scope().SourceAt(k, path)
	}
	return f.sources[key]
}

// folderOf returns the folder that a Kustomization applies, or "", and its source.
func (f follower) folderOf(k Object) (string, resource.GitSource) {
	path, known := k.Lookup("spec", "path")
	from := f.sourceOf(k)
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
