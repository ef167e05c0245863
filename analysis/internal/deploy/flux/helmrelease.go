package flux

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// isPartialHelmRelease reports whether o names no chart, and so must be a patch.
func isPartialHelmRelease(o resource.Object) bool {
	hasChartSpec := o.At("spec", "chart", "spec", "chart") != nil && o.At("spec", "chart", "spec", "sourceRef") != nil
	return !hasChartSpec && o.At("spec", "chartRef", "kind") == nil
}

// scope reads a HelmRelease.
type scope struct{ cluster.Scope }

var at = cluster.At

// ReadInstall declares the release of a HelmRelease as a cluster gets it.
func ReadInstall(base *tool.Reader, in *cluster.Install) {
	r := resource.NewReader(base, cluster.FluxKinds)
	for _, p := range in.Written() {
		if isInlinePatch := p.IsWhole() && !p.Text.IsWhole(); isInlinePatch { // A file is looked at when it is read.
			reportMisplaced(r, p.Object)
		}
	}
	r.Declare(func() { r.Add(scope{in.Scope(r)}.readHelmRelease(in.Object, in.Base())) })
}

// readUnbuilt declares the release of a HelmRelease that nothing builds.
func readUnbuilt(r resource.Reader, o resource.Object) {
	stack, isPatch := r.StackOf(o, isPartialHelmRelease(o))
	rel := scope{cluster.Scope{Reader: r}}.readHelmRelease(cluster.Unbuilt(stack...), o)
	if cause := cluster.WhyIncomplete(r, o, isPatch); cause != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, "patches", cause))
	}
	r.Add(rel)
	rel.Guessed = isPatch || cluster.IsLeftOver(r)
}

// declaration returns where a HelmRelease names its chart. One that is not built is declared in its own text, also if that is a patch.
func declaration(o cluster.Object, own resource.Object) source.Span {
	for _, path := range []values.Path{at("spec", "chart", "spec", "chart"), at("spec", "chartRef", "name"), at("metadata", "name")} {
		n := own.Node.Find(path)
		// A name that Kustomize has given a prefix is still the one that is written.
		isPatched := n != nil && path[0] != "metadata" && !values.Equal(n.Value, o.Raw(path))
		if n != nil && (!o.IsBuilt || !isPatched) {
			return own.Span(n)
		}
		if o.IsBuilt && o.Has(path...) {
			return o.Span(path)
		}
	}
	return own.Span(own.At("kind"))
}

func (s scope) readHelmRelease(o cluster.Object, own resource.Object) *release.Release {
	rel := &release.Release{
		Name:       releaseName(o),
		Namespace:  o.Namespace(),
		Target:     s.target(o),
		Upgrade:    upgrade(o),
		SkipSchema: o.Field("spec", "install", "disableSchemaValidation") == "true" || o.Field("spec", "upgrade", "disableSchemaValidation") == "true",
		ID:         release.ID{Declared: declaration(o, own)},
	}
	if target, known := o.Lookup("spec", "targetNamespace"); target != "" || !known {
		rel.Namespace = target
	}
	s.readChart(rel, o)
	s.readValues(rel, o)
	if o.Has("spec", "postRenderers") {
		origin := o.Origin(at("spec", "postRenderers"))
		rel.Layers = append(rel.Layers, release.UnreadLayer(origin.KeySpan(origin.Node), "postRenderers", tool.PostRenderer))
	}
	rel.Layers = append(rel.Layers, o.Hidden(rel.ID.Declared)...)
	return rel
}

func (s scope) readValues(rel *release.Release, o cluster.Object) {
	var targeted []setflag.Entry
	for _, reference := range o.Items("spec", "valuesFrom") {
		if o.Has(reference.Child("targetPath")...) {
			targeted = append(targeted, s.targetPath(o, reference))
		} else {
			rel.Layers = append(rel.Layers, s.valuesFrom(o, reference)...)
		}
	}
	if !s.LinksOnly() {
		rel.Layers = append(rel.Layers, s.ValuesLayers(o)...)
	}
	setflag.Append(s.Reader.Reader, rel, targeted, nil)
}

func releaseName(o cluster.Object) string {
	if name, known := o.Lookup("spec", "releaseName"); name != "" || !known {
		return name
	}
	name := o.Field("metadata", "name")
	target, known := o.Lookup("spec", "targetNamespace")
	if target != "" {
		name = target + "-" + name
	}
	if !known || strings.HasSuffix(name, "-") {
		return ""
	}
	// Flux shortens a longer name with a hash.
	const maxLength, hashBytes = 53, 6
	if sum := sha256.Sum256([]byte(name)); len(name) > maxLength {
		return fmt.Sprintf("%s-%x", name[:maxLength-2*hashBytes-1], sum[:hashBytes])
	}
	return name
}
