package toolversion

import (
	"cmp"
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// FluxComponents is the file in which "flux bootstrap" keeps Flux itself.
const FluxComponents = "gotk-components.yaml"

const (
	fluxHeader        = "# Flux Version: "
	helm3DefaultsFlag = Helm3Defaults + "=true"
)

var (
	versionInHeader = lazyregexp.New(fluxHeader + `(\S+)`)
	versionInLabel  = lazyregexp.New(`app\.kubernetes\.io/version: *["']?([\w.+-]+)`)
	fluxManifests   = lazyregexp.New(`^\S*github\.com/fluxcd/flux2(?:/releases/download/([^/]+)/install\.yaml|/releases/(latest)/download/install\.yaml|(?:\.git)?/+manifests/install/?\?ref=([^&\s]+))$`)
	helm3Defaults   = lazyregexp.New(`(?m)^[^#\n]*` + helm3DefaultsFlag)
)

func has(text []byte, word string) bool { return source.Contains(text, word) }

// isFluxItself reports whether a file is the output of "flux install".
func isFluxItself(path string, text []byte) bool {
	hasController := has(text, "/helm-controller:") && has(text, "app.kubernetes.io/part-of: flux")
	return filepath.Base(path) == FluxComponents || has(text, fluxHeader) || hasController
}

func mayNameFlux(text []byte) bool {
	namesFlux := has(text, "FluxInstance") || has(text, "fluxcd") || has(text, "flux-instance")
	hasInstance := has(text, "distribution:") && namesFlux
	return hasInstance || has(text, "github.com/fluxcd/flux2/") || has(text, "github.com/fluxcd/flux2.git/")
}

func mayShowFlux(path string, text []byte) bool {
	return isFluxItself(path, text) || mayNameFlux(text) || has(text, helm3DefaultsFlag)
}

func readFlux(r *tool.Reader, text []byte) {
	if has(text, helm3DefaultsFlag) && helm3Defaults.Match(text) {
		r.OfferEvidence(tool.Evidence{Topic: Helm3Defaults})
	}
	switch {
	case isFluxItself(r.Path, text): // It is too large to parse for one line.
		for _, pattern := range []*lazyregexp.Regexp{versionInHeader, versionInLabel} {
			if m := pattern.FindSubmatch(text); m != nil {
				r.OfferEvidence(flux.evidence(string(m[1])))
				return
			}
		}
	case mayNameFlux(text):
		readNamedFlux(r, resource.NewReader(r, nil).ParseManifest(r.Path, text))
	}
}

// readNamedFlux reads the address of Flux's manifests, and a FluxInstance or the values of the chart that makes one.
func readNamedFlux(r *tool.Reader, doc *tool.Doc) {
	for _, d := range doc.YAML.Documents {
		for n := range d.Root.All() {
			isInstance := n.Step == "instance" || (n.Step == "spec" && tool.RawText(n.Parent.Child("kind")) == "FluxInstance")
			if version := tool.At(n, "distribution", "version"); isInstance && version != nil {
				r.OfferEvidence(flux.evidence(version.Text))
			}
			if m := fluxManifests.FindStringSubmatch(n.Text); m != nil {
				r.OfferEvidence(flux.evidence(cmp.Or(m[1:]...)))
			}
		}
	}
}
