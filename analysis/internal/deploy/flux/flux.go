// Package flux reads the HelmReleases of Flux, with the sources, ConfigMaps and Secrets that they refer to.
package flux

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

var kinds = resource.Kinds{
	"HelmRelease":    "helm.toolkit.fluxcd.io/",
	"HelmRepository": "source.toolkit.fluxcd.io/",
	"GitRepository":  "source.toolkit.fluxcd.io/",
	"OCIRepository":  "source.toolkit.fluxcd.io/",
	"HelmChart":      "source.toolkit.fluxcd.io/",
	"Kustomization":  "kustomize.toolkit.fluxcd.io/",
	"ConfigMap":      "v1",
	"Secret":         "v1",
}

// Tool is Flux.
var Tool = tool.Tool{Name: "Flux", FileNames: resource.FileNames, Takes: kinds.AppearIn, Read: read}

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, kinds)
	if filepath.Base(r.Path) == fluxComponents {
		offerFluxVersion(r, text)
		return
	}
	doc := r.ParseManifest(r.Path, text)
	declares := false
	for _, o := range kinds.Objects(doc) {
		switch o.Kind {
		case "HelmRelease":
			r.OfferRelease(o, isPartialHelmRelease(o))
			r.Declare(func() { readHelmRelease(r, o) })
			declares = true
		case "Kustomization":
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

// isPartialHelmRelease reports whether o names no chart, and so must be a patch.
func isPartialHelmRelease(o resource.Object) bool {
	return o.At("spec", "chartRef", "kind") == nil && (o.At("spec", "chart", "spec", "chart") == nil || o.At("spec", "chart", "spec", "sourceRef") == nil)
}

func readHelmRelease(r resource.Reader, o resource.Object) {
	s, isPatch := r.StackOf(o, isPartialHelmRelease(o))
	namespace := s.Field("metadata", "namespace")
	rel := &release.Release{
		Name:       releaseName(s),
		Namespace:  namespace,
		SkipSchema: s.Field("spec", "install", "disableSchemaValidation") == "true" || s.Field("spec", "upgrade", "disableSchemaValidation") == "true",
		ID:         release.ID{Declared: o.Span(cmp.Or(o.At("spec", "chart", "spec", "chart"), o.At("spec", "chartRef", "name"), o.At("metadata", "name"), o.At("kind")))},
	}
	if target, known := s.Lookup("spec", "targetNamespace"); target != "" || !known {
		rel.Namespace = target
	}
	if strings.Contains(o.Field("apiVersion"), "beta") {
		rel.HelmVersion = 3
	} else if r.IsOffered(fluxWithHelm4) {
		rel.HelmVersion = 4
	}
	readChart(r, rel, s, namespace)

	var targeted []setflag.Entry
	owner := s.Topmost("spec", "valuesFrom")
	for _, reference := range tool.Items(owner.Node, "spec", "valuesFrom") {
		if reference.Child("targetPath") != nil {
			targeted = append(targeted, targetPath(r, owner, reference, s, namespace))
		} else {
			rel.Layers = append(rel.Layers, valuesFrom(r, owner, reference, namespace)...)
		}
	}
	for _, part := range s {
		if n := part.At("spec", "values"); n != nil {
			rel.Layers = append(rel.Layers, r.Map(part.Doc, n))
		}
	}
	setflag.Append(r.Reader, rel, targeted, nil)
	if r.IsPatched(o) || isPatch {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, "patches", tool.Patch))
	}
	if n := o.At("spec", "postRenderers"); n != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(o.KeySpan(n), "postRenderers", tool.PostRenderer))
	}
	rel.Layers = append(rel.Layers, o.HiddenParts(rel.ID.Declared)...)
	r.Add(rel)
}

func releaseName(s resource.Stack) string {
	if name, known := s.Lookup("spec", "releaseName"); name != "" || !known {
		return name
	}
	name := s.Field("metadata", "name")
	target, known := s.Lookup("spec", "targetNamespace")
	if target != "" {
		name = target + "-" + name
	}
	// Flux shortens a longer name with a hash.
	const maxLength = 53
	if !known || strings.HasSuffix(name, "-") || len(name) > maxLength {
		return ""
	}
	return name
}
