// Package flux reads the HelmReleases of Flux, with the sources, ConfigMaps and Secrets that they refer to.
package flux

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Tool is Flux.
var Tool = tool.Tool{
	Name: "Flux", FileNames: resource.FileNames, Read: read,
	Takes: func(path string, text []byte) bool {
		return filepath.Base(path) == toolversion.FluxComponents || cluster.FluxKinds.AppearIn(path, text)
	},
}

var resourceSet = &values.Cause{Name: "ResourceSet of the Flux Operator", Cure: "check the output of flux-operator build resourceset"}

var mayMakeReleases = lazyregexp.New(`kind: *(HelmRelease|Kustomization)\b`)

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, cluster.FluxKinds)
	if filepath.Base(r.Path) == toolversion.FluxComponents {
		return // It declares no releases, and is slow to parse.
	}
	doc := r.ParseManifest(r.Path, text)
	r.Offer(cluster.FluxFileKey(r.Path), "")
	declares := false
	for _, o := range cluster.FluxKinds.Objects(doc) {
		switch o.Kind {
		case "HelmRelease":
			r.OfferRelease(o, isPartialHelmRelease(o))
			reportMisplaced(r, o)
			if _, isAsWritten := cluster.AsWritten(r, o); isAsWritten {
				r.Declare(func() { readUnbuilt(r, o) })
			}
			declares = true
		case "Kustomization":
			r.Offer(cluster.KustomizationsKey(r.Path), "")
		case "ResourceSet":
			if mayMakeReleases.Match(doc.Text.Bytes[o.Node.Range.Start:o.Node.Range.End]) {
				r.NotFollowed(o.Span(o.At("kind")), resourceSet)
			}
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
