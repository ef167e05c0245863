package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// scope is where the references of an object are looked up: on its cluster, and then in the whole workspace.
type scope struct {
	resource.Reader
	cluster *cluster // nil for an object that nothing builds
	// built holds the objects that belong to some cluster. It may be nil.
	built map[source.Span]bool
}

// bootstrapSource is the source that "flux bootstrap" makes for this repository.
var bootstrapSource = tool.Key{Kind: "GitRepository", Name: "flux-system"}

// referenceAt returns what the reference at a path names.
func referenceAt(o object, path values.Path) (key tool.Key, namespace string) {
	key = tool.Key{Kind: o.field(path.Child("kind")...), Name: o.name(path.Child("name")...)}
	return key, cmp.Or(o.field(path.Child("namespace")...), o.namespace())
}

// find returns the objects that a reference may name.
func (s scope) find(key tool.Key, namespace string) []object {
	found := s.cluster.find(key, namespace)
	if len(found) > 0 {
		return found
	}
	holdsValues := key.Kind == "ConfigMap" || key.Kind == "Secret"
	for _, o := range s.Find(key.Kind, key.Name, namespace) {
		// Sources are alike on all clusters, but the values of another overlay are not those of this one.
		isOfAnotherCluster := s.cluster != nil && (s.built == nil || s.built[placeOf(o)])
		if !holdsValues || !isOfAnotherCluster {
			found = append(found, unbuilt(o))
		}
	}
	return found
}

// isPatched reports whether a patch that is not applied may change an object.
func (s scope) isPatched(o object) bool {
	if o.IsBuilt {
		return len(o.Hidden(source.Span{})) > 0
	}
	return s.IsPatched(o.Base())
}

// sourceAt describes the source of files that the reference at a path names.
func (s scope) sourceAt(o object, path values.Path) resource.GitSource {
	key, namespace := referenceAt(o, path)
	if key.Kind == "ExternalArtifact" {
		return s.artifact(key.Name)
	}
	return s.source(key, namespace)
}

func (s scope) source(key tool.Key, namespace string) resource.GitSource {
	found := s.find(key, namespace)
	found = slices.CompactFunc(found, func(a, b object) bool { return values.Equal(a.Value["spec"], b.Value["spec"]) })
	switch {
	case len(found) == 0 && key == bootstrapSource:
		return resource.GitSource{Absence: tool.Fails}
	case len(found) == 0 && key.Name == bootstrapSource.Name: // The Flux Operator can make it from a registry or a bucket.
		return resource.UnknownGitSource
	case key.Kind != "GitRepository":
		return s.packagedSource(found)
	case len(found) != 1:
		return resource.UnknownGitSource
	}
	o := found[0]
	revision, known := gitRevision(o)
	git := s.GitSource(o.field("spec", "url"), revision)
	if !known || o.has("spec", "include") {
		return git.WithoutDownload()
	}
	return git
}

// gitRevision returns the revision that a GitRepository names. An earlier field outranks a later one.
func gitRevision(o object) (revision string, known bool) {
	for _, field := range []struct{ name, prefix string }{{"commit", ""}, {"name", ""}, {"semver", ""}, {"tag", "refs/tags/"}, {"branch", "refs/heads/"}} {
		if text, known := o.lookup("spec", "ref", field.name); text != "" || !known {
			return field.prefix + text, known
		}
	}
	return "", true
}

// packagedSource describes an OCIRepository or a Bucket, which is at hand only if the user names a copy.
func (s scope) packagedSource(found []object) resource.GitSource {
	if len(found) == 1 && found[0].field("spec", "url") != "" {
		if dir, ok := s.LocalSource(found[0].field("spec", "url")); ok {
			return resource.GitSource{Checkout: dir, Absence: tool.MayBeElsewhere}
		}
	}
	return resource.GitSource{IsOther: true}
}

// artifact describes what an ArtifactGenerator of the cluster makes under a name.
func (s scope) artifact(name string) resource.GitSource {
	if s.cluster != nil {
		for _, generator := range s.cluster.generators {
			for _, item := range generator.items("spec", "artifacts") {
				if generator.field(item.Child("name")...) == name {
					return s.copiedSource(generator, item)
				}
			}
		}
	}
	return resource.GitSource{IsOther: true}
}

// copiedSource describes an artifact as one folder of a source. That needs copies which keep the layout, as here of apps:
//
//   - {from: "@repo/apps/base/**", to: "@artifact/base/"}
//   - {from: "@repo/apps/prod/**", to: "@artifact/prod/"}
func (s scope) copiedSource(generator object, artifact values.Path) resource.GitSource {
	var folders []string
	for _, item := range generator.items(artifact.Child("copy")...) {
		from := strings.TrimSuffix(generator.field(item.Child("from")...), "**")
		to := strings.TrimPrefix(generator.field(item.Child("to")...), "@artifact")
		folder, keepsLayout := strings.CutSuffix(from, to)
		if !keepsLayout || !strings.HasSuffix(to, "/") || strings.Contains(folder, "*") {
			return resource.GitSource{IsOther: true}
		}
		folders = append(folders, folder)
	}
	if folders = slices.Compact(folders); len(folders) == 1 {
		alias, folder, _ := strings.Cut(strings.TrimPrefix(folders[0], "@"), "/")
		for _, item := range generator.items("spec", "sources") {
			if from := s.source(referenceAt(generator, item)); generator.field(item.Child("alias")...) == alias {
				from.Checkout = filepath.Join(s.RootOf(from), folder)
				return from
			}
		}
	}
	return resource.GitSource{IsOther: true}
}
