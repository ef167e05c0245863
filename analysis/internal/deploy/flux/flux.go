// Package flux reads the HelmReleases of Flux, as its Kustomizations and Kustomize's overlays install them on each
// cluster, with the sources, ConfigMaps and Secrets that they refer to.
package flux

import (
	"path/filepath"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

var kinds = resource.Kinds{
	"HelmRelease":       "helm.toolkit.fluxcd.io/",
	"HelmRepository":    "source.toolkit.fluxcd.io/",
	"GitRepository":     "source.toolkit.fluxcd.io/",
	"OCIRepository":     "source.toolkit.fluxcd.io/",
	"HelmChart":         "source.toolkit.fluxcd.io/",
	"ArtifactGenerator": "source.extensions.fluxcd.io/",
	"Kustomization":     "kustomize.toolkit.fluxcd.io/",
	"ConfigMap":         "v1",
	"Secret":            "v1",
}

// Tool is Flux.
var Tool = tool.Tool{Name: "Flux", FileNames: resource.FileNames, Takes: kinds.AppearIn, Read: read}

// fileKind is that of the key which each file that Flux reads offers, under its path.
const fileKind = "Flux file"

// kustomizationsKey is offered by a file that holds Flux Kustomizations.
func kustomizationsKey(path string) tool.Key {
	return tool.Key{Kind: "Flux Kustomizations", Name: path}
}

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, kinds)
	if filepath.Base(r.Path) == fluxComponents {
		offerFluxVersion(r, text)
		return
	}
	doc := r.ParseManifest(r.Path, text)
	r.Offer(tool.Key{Kind: fileKind, Name: r.Path}, "")
	declares := false
	for _, o := range kinds.Objects(doc) {
		switch o.Kind {
		case "HelmRelease":
			r.OfferRelease(o, isPartialHelmRelease(o))
			reportMisplaced(r, o)
			declare(r, o)
			declares = true
		case "Kustomization":
			r.Offer(kustomizationsKey(r.Path), "")
			r.OfferPatches(doc, o.At("spec"))
		case "ConfigMap", "Secret":
			r.OfferValues(o.Key(), o.Namespace)
		default:
			r.Offer(o.Key(), o.Namespace)
		}
	}
	if declares {
		r.ReportSyntax(doc)
		r.ReportTemplate(doc)
	}
}

// fluxComponents is the file in which "flux bootstrap" keeps Flux itself.
const fluxComponents = "gotk-components.yaml"

var (
	fluxVersion    = regexp.MustCompile(`# Flux Version: (\S+)`)
	firstFluxHelm4 = semver.MustParse("2.8.0")
	fluxWithHelm4  = tool.Key{Kind: "Flux", Name: "Helm 4"}
)

func offerFluxVersion(r resource.Reader, text []byte) {
	if m := fluxVersion.FindSubmatch(text); m != nil {
		if v, err := semver.NewVersion(string(m[1])); err == nil && !v.LessThan(firstFluxHelm4) {
			r.Offer(fluxWithHelm4, "")
		}
	}
}
