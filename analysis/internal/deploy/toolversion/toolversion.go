// Package toolversion works out which Helm a repository's Flux or Argo CD embeds, from the files that install that tool.
package toolversion

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// The topics of evidence.
const (
	Flux   = "Flux"
	ArgoCD = "Argo CD"
	// Helm3Defaults is the feature gate with which Flux goes on applying on the client.
	Helm3Defaults = "UseHelm3Defaults"
)

// Tool records the evidence in YAML files. A file stays what it is, whether values or a manifest.
var Tool = tool.Tool{
	Name: "versions of Flux and Argo CD", FileNames: resource.FileNames, ReadsValues: true,
	Takes: func(path string, text []byte) bool { return mayShowFlux(path, text) || mayShowArgoCD(text) },
	Read: func(r *tool.Reader, text []byte) {
		if !r.LinksOnly() {
			return
		}
		if mayShowFlux(r.Path, text) {
			readFlux(r, text)
		}
		if mayShowArgoCD(text) {
			readArgoCD(r, text)
		}
	},
}

// Place is where a release is installed from.
type Place struct {
	// File is the root of its cluster or overlay, or else the file that declares it.
	File string
	// Applies reports whether a file is applied along with it. It may be nil.
	Applies func(path string) bool
}

// HelmOf returns the Helm that a tool embeds, or zero, and a clause that says why.
// What the release's own cluster applies counts first, and otherwise the nearest files in the folder tree.
func HelmOf(r *tool.Reader, topic string, at Place) (helm release.Helm, why string) {
	found := withoutOverridden(relevant(r, r.EvidenceOn(topic), at))
	if len(found) == 0 {
		return 0, "no file shows the version of " + topic
	}
	name := func(e tool.Evidence) string { return fmt.Sprintf("%s in %s", e.Shows, r.Relative(e.File)) }
	first := found[0]
	if i := slices.IndexFunc(found, func(e tool.Evidence) bool { return e.Helm != first.Helm }); i >= 0 {
		return 0, fmt.Sprintf("%s and %s may embed different ones", name(first), name(found[i]))
	}
	if first.Helm == 0 {
		return 0, name(first) + " does not show which one it embeds"
	}
	return first.Helm, name(first) + " embeds it"
}

// Undeclared returns the target of a chart in the repository, for values that no deploy tool is known to pass.
// Where the repository's tools embed Helm 4, the chart may need that. Nothing shows that it is applied on the server.
func Undeclared(r *tool.Reader, chart string) (t release.Target) {
	for _, topic := range []string{Flux, ArgoCD} {
		if len(r.EvidenceOn(topic)) == 0 {
			continue
		}
		helm, why := HelmOf(r, topic, Place{File: filepath.Join(chart, "Chart.yaml")})
		if helm != release.Helm4 {
			return release.Target{}
		}
		t = release.Target{Helm: helm, WhyHelm: why, Apply: release.ClientSide, WhyApply: "no release shows how it is applied"}
	}
	return t
}

func relevant(r *tool.Reader, all []tool.Evidence, at Place) []tool.Evidence {
	if len(all) == 0 {
		return nil
	}
	if at.Applies != nil {
		if own := inFiles(all, at.Applies); len(own) > 0 {
			return own
		}
	}
	for dir := range scan.Upwards(filepath.Dir(at.File)) {
		if near := inFiles(all, func(path string) bool { return source.Under(dir, path) }); len(near) > 0 || dir == r.Root {
			return near
		}
	}
	return nil
}

func inFiles(all []tool.Evidence, counts func(path string) bool) (found []tool.Evidence) {
	for _, e := range all {
		if counts(e.File) {
			found = append(found, e)
		}
	}
	return found
}

func withoutOverridden(all []tool.Evidence) []tool.Evidence {
	return slices.DeleteFunc(slices.Clone(all), func(e tool.Evidence) bool {
		return !e.Overrides && slices.ContainsFunc(all, func(other tool.Evidence) bool {
			return other.Overrides && source.Under(filepath.Dir(other.File), e.File)
		})
	})
}
