package cluster

import (
	"maps"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/internal/panics"
)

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
		dir, _ := f.folderOf(k)
		canBeBuilt := dir != "" && f.isReady(k) && f.Files.Exists(dir)
		if canBeBuilt && f.unchanged(k, dir) == nil {
			r := f.requestOf(k, dir)
			f.startBuild(r.key, r.Request)
		}
	}
	return kustomizations
}

// applyKey is a Kustomization with its variables replaced, and its folder.
type applyKey struct {
	kustomization *overlay.Object
	variables     *variables
	dir           string
}

// unchanged returns what a Kustomization applied in another state of the files, if nothing that went into it has changed, or else nil.
func (f follower) unchanged(k Object, dir string) *applied {
	for _, c := range f.earlier {
		a := c.byKustomization[applyKey{k.Object, k.variables, dir}]
		if a != nil && f.areCurrent(a.Inputs) && areIdentical(a.referenced, f.referencedBy(k)) {
			return a
		}
	}
	return nil
}

// referencedBy returns the source of a Kustomization and the holders of its variables, as far as the cluster has them.
func (f follower) referencedBy(k Object) (objects []Object) {
	for _, path := range referencesOf(k) {
		objects = append(objects, f.find(k.Reference(path))...)
	}
	return objects
}

// areIdentical reports whether objects come from the very same builds and variables.
func areIdentical(a, b []Object) bool {
	return slices.EqualFunc(a, b, func(a, b Object) bool { return a.Object == b.Object && a.variables == b.variables })
}
