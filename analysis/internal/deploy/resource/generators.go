package resource

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// KustomizationNames are the names that Kustomize looks for in a folder.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether Kustomize takes a file for its own.
func IsKustomization(path string) bool {
	return slices.Contains(KustomizationNames, filepath.Base(path))
}

// OverlayKey is offered by each kustomization that is no component, under its path.
func OverlayKey(path string) tool.Key { return tool.Key{Kind: "overlay", Name: path} }

// ListedKey is offered by each kustomization that lists the file or folder at path.
func ListedKey(path string) tool.Key { return tool.Key{Kind: "listed", Name: path} }

// RealFolder returns the folder of the repository that a symbolic link at path leads to, and otherwise path.
// Kustomize resolves what a base lists from there.
func (r Reader) RealFolder(path string) string {
	if !r.Files.IsDir(path) {
		return path
	}
	if inRoot, err := filepath.Rel(r.Files.Resolve(r.Root), r.Files.Resolve(path)); err == nil && filepath.IsLocal(inRoot) {
		return filepath.Join(r.Root, inRoot)
	}
	return path
}

// Generators returns the ConfigMaps and Secrets that a kustomization makes.
func Generators(doc *tool.Doc) []Object {
	var objects []Object
	for _, list := range []struct{ key, kind string }{{"configMapGenerator", "ConfigMap"}, {"secretGenerator", "Secret"}} {
		for _, n := range tool.Items(doc.Root(), list.key) {
			objects = append(objects, Object{
				Doc: doc, Node: n, Generated: true,
				Kind: list.kind, Name: tool.RawText(n.Child("name")), Namespace: doc.String(n, "namespace"),
			})
		}
	}
	return objects
}

// GeneratorFile is a file that a generator puts under a key.
type GeneratorFile struct {
	Key string
	tool.ValuesFile
}

// GeneratorFiles returns the files of a generator, and none for any other object:
//
//	files:
//	  - values.yaml
//	  - values.yaml=prod.yaml
func (o Object) GeneratorFiles() []GeneratorFile {
	if !o.Generated {
		return nil
	}
	var files []GeneratorFile
	for _, n := range tool.Items(o.Node, "files") {
		key, path, named := strings.Cut(n.Text, "=")
		if !named {
			key, path = filepath.Base(n.Text), n.Text
		}
		path = release.Resolve(filepath.Dir(o.Text.File), path)
		files = append(files, GeneratorFile{key, tool.ValuesFile{Path: path, At: o.Span(n), Dialect: Dialect}})
	}
	return files
}
