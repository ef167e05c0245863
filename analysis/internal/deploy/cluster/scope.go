package cluster

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Scope is where the references of an object are looked up: on its cluster, and then in the whole workspace.
// With only a reader, it is that of an object which nothing builds.
type Scope struct {
	resource.Reader
	cluster *cluster
	install *Install
}

// bootstrapSource is the source that "flux bootstrap" makes for this repository.
var bootstrapSource = tool.Key{Kind: "GitRepository", Name: "flux-system"}

// Referenced returns the objects that the reference at a path may name.
func (s Scope) Referenced(o Object, path values.Path) []Object { return s.Named(o.Reference(path)) }

// Named returns the objects that may have a name.
func (s Scope) Named(ref tool.Ref) []Object {
	holdsValues := ref.Kind == "ConfigMap" || ref.Kind == "Secret"
	found := s.cluster.find(ref)
	if s.install != nil && s.install.found != nil {
		s.install.found[ref] = slices.Clone(found)
	}
	if len(found) > 0 {
		s.link(found, holdsValues)
		return found
	}
	for _, o := range s.Find(ref.Kind, ref.Name, ref.Namespace) {
		// Sources are alike on all clusters, but the values of another overlay are not those of this one.
		if !holdsValues || !s.mayBeOfAnotherCluster(o) {
			found = append(found, Unbuilt(o))
		}
	}
	return found
}

// link records that the install takes something from objects of its cluster.
func (s Scope) link(objects []Object, holdValues bool) {
	if !s.LinksOnly() {
		return
	}
	for _, o := range objects {
		for _, path := range o.files() {
			if holdValues {
				s.Need(tool.FileKey(path))
			} else {
				s.DependOn(path)
			}
		}
	}
}

func (s Scope) mayBeOfAnotherCluster(o resource.Object) bool {
	if s.install == nil || s.install.deployments == nil {
		return s.cluster != nil
	}
	return s.install.deployments.isBuilt(placeOf(o))
}

// Place returns where the object is installed from.
func (s Scope) Place() toolversion.Place {
	if s.cluster == nil {
		return toolversion.Place{File: s.Path}
	}
	return toolversion.Place{File: s.cluster.rootFile, Applies: s.cluster.applies}
}

// IsOfOtherClusters reports whether a file is applied by some Flux clusters, but not by that of the object.
func (s Scope) IsOfOtherClusters(path string) bool {
	knowsAllClusters := s.install != nil && s.install.deployments != nil
	if !knowsAllClusters || !s.cluster.usesFlux() || s.cluster.applies(path) {
		return false
	}
	return s.install.deployments.anyAbout(path, func(other *summary) bool { return other.cluster.usesFlux() && other.cluster.applies(path) })
}

// IsRenamed reports whether the object that a reference was written for is built along with it, and has another name by now.
func (s Scope) IsRenamed(ref tool.Ref) bool {
	if s.install == nil || len(s.install.applied.Gaps) > 0 {
		return false
	}
	return slices.ContainsFunc(s.install.applied.objects, func(o Object) bool {
		return o.Base().Key() == ref.Key && o.key() != ref.Key && o.Namespace() == ref.Namespace
	})
}

// SourceAt describes the source of files that the reference at a path names.
func (s Scope) SourceAt(o Object, path values.Path) resource.GitSource {
	ref := o.Reference(path)
	if ref.Kind == "ExternalArtifact" {
		return s.artifact(ref.Name)
	}
	return s.source(ref)
}

func (s Scope) source(ref tool.Ref) resource.GitSource {
	key, found := ref.Key, s.Named(ref)
	found = slices.CompactFunc(found, func(a, b Object) bool { return values.Equal(a.Value["spec"], b.Value["spec"]) })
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
	git := s.GitSource(o.Field("spec", "url"), revision)
	if !known || o.Has("spec", "include") {
		return git.WithoutDownload()
	}
	return git
}

// gitRevision returns the revision that a GitRepository names. An earlier field outranks a later one.
func gitRevision(o Object) (revision string, known bool) {
	for _, field := range []struct{ name, prefix string }{{"commit", ""}, {"name", ""}, {"semver", ""}, {"tag", "refs/tags/"}, {"branch", "refs/heads/"}} {
		if text, known := o.Lookup("spec", "ref", field.name); text != "" || !known {
			return field.prefix + text, known
		}
	}
	return "", true
}

// packagedSource describes an OCIRepository or a Bucket, which is at hand only if the user names a copy.
func (s Scope) packagedSource(found []Object) resource.GitSource {
	if len(found) == 1 && found[0].Field("spec", "url") != "" {
		if dir, ok := s.LocalSource(found[0].Field("spec", "url")); ok {
			return resource.GitSource{Checkout: dir, Absence: tool.MayBeElsewhere}
		}
	}
	return resource.GitSource{IsOther: true}
}

// artifact describes what an ArtifactGenerator of the cluster makes under a name.
func (s Scope) artifact(name string) resource.GitSource {
	if s.cluster != nil {
		for _, generator := range s.cluster.generators {
			for _, item := range generator.Items("spec", "artifacts") {
				if generator.Field(item.Child("name")...) == name {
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
func (s Scope) copiedSource(generator Object, artifact values.Path) resource.GitSource {
	var folders []string
	for _, item := range generator.Items(artifact.Child("copy")...) {
		from := strings.TrimSuffix(generator.Field(item.Child("from")...), "**")
		to := strings.TrimPrefix(generator.Field(item.Child("to")...), "@artifact")
		folder, keepsLayout := strings.CutSuffix(from, to)
		if !keepsLayout || !strings.HasSuffix(to, "/") || strings.Contains(folder, "*") {
			return resource.GitSource{IsOther: true}
		}
		folders = append(folders, folder)
	}
	if folders = slices.Compact(folders); len(folders) == 1 {
		alias, folder, _ := strings.Cut(strings.TrimPrefix(folders[0], "@"), "/")
		for _, item := range generator.Items("spec", "sources") {
			if from := s.source(generator.Reference(item)); generator.Field(item.Child("alias")...) == alias {
				from.Checkout = filepath.Join(s.RootOf(from), folder)
				return from
			}
		}
	}
	return resource.GitSource{IsOther: true}
}
