package flux

import (
	"slices"
	"strings"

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

// declare declares a release for each cluster that a HelmRelease is installed on, and none for a patch.
// One that nothing builds is read as it is written.
func declare(r resource.Reader, o resource.Object) {
	d := &Deployments{}
	if w, ok := r.Workspace.(Workspace); ok {
		d = w.Deployments()
	}
	if !d.built[placeOf(o)] {
		r.Declare(func() {
			stack, isPatch := r.StackOf(o, isPartialHelmRelease(o))
			scope{Reader: r}.readHelmRelease(unbuilt(stack...), o, r.IsPatched(o) || isPatch)
		})
		return
	}
	for _, in := range d.installs[placeOf(o)] {
		r.Declare(func() {
			for _, key := range r.Wanted {
				if key == PartKey(key.Name) && in.files[key.Name] {
					r.Need(key)
				}
			}
			if !r.LinksOnly() {
				mayBePatched := d.hasUnseenPatches && !in.byFlux && r.IsPatched(o)
				scope{Reader: r, cluster: in.cluster, built: d.built}.readHelmRelease(in.object, o, mayBePatched)
			}
		})
	}
}

// declaration returns where a HelmRelease names its chart. One that is not built is declared in its own text, also if that is a patch.
func declaration(o object, own resource.Object) source.Span {
	for _, path := range []values.Path{at("spec", "chart", "spec", "chart"), at("spec", "chartRef", "name"), at("metadata", "name")} {
		if n := own.Node.Find(path); n != nil && (!o.IsBuilt || path[0] == "metadata" || values.Equal(n.Value, o.raw(path))) {
			return own.Span(n)
		}
		if o.IsBuilt && o.has(path...) {
			return o.Span(path)
		}
	}
	return own.Span(own.At("kind"))
}

func (s scope) readHelmRelease(o object, own resource.Object, mayBePatched bool) {
	rel := &release.Release{
		Name:       releaseName(o),
		Namespace:  o.namespace(),
		SkipSchema: o.field("spec", "install", "disableSchemaValidation") == "true" || o.field("spec", "upgrade", "disableSchemaValidation") == "true",
		ID:         release.ID{Declared: declaration(o, own)},
	}
	if s.cluster != nil {
		rel.Instance = s.cluster.name
	}
	if target, known := o.lookup("spec", "targetNamespace"); target != "" || !known {
		rel.Namespace = target
	}
	if strings.Contains(o.field("apiVersion"), "beta") {
		rel.HelmVersion = 3
	} else if s.IsOffered(fluxWithHelm4) {
		rel.HelmVersion = 4
	}
	s.readChart(rel, o)
	s.inheritChart(rel, o)
	s.readValues(rel, o)
	if mayBePatched {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, "patches", tool.Patch))
	}
	if o.has("spec", "postRenderers") {
		origin := o.Origin(at("spec", "postRenderers"))
		rel.Layers = append(rel.Layers, release.UnreadLayer(origin.KeySpan(origin.Node), "postRenderers", tool.PostRenderer))
	}
	rel.Layers = append(rel.Layers, o.Hidden(rel.ID.Declared)...)
	s.Add(rel)
}

// inheritChart gives a release the chart that the user has chosen for the file of its last patch, or else of its base.
func (s scope) inheritChart(rel *release.Release, o object) {
	for _, p := range slices.Backward(o.Written()) {
		if s.LinksOnly() || p.Kind != "HelmRelease" || resource.IsKustomization(p.Text.File) {
			continue
		}
		choice := s.ChosenChart(p.Text.File)
		if choice != nil && len(resource.Kinds{"HelmRelease": kinds["HelmRelease"]}.Objects(p.Doc)) == 1 {
			rel.Chart, rel.Unfollowed = choice.Chart, choice.Unfollowed
			return
		}
	}
}

func (s scope) readValues(rel *release.Release, o object) {
	var targeted []setflag.Entry
	for _, reference := range o.items("spec", "valuesFrom") {
		if o.has(reference.Child("targetPath")...) {
			targeted = append(targeted, s.targetPath(o, reference))
		} else {
			rel.Layers = append(rel.Layers, s.valuesFrom(o, reference)...)
		}
	}
	for _, l := range o.Layers(s.Reader, o.dialect().Placeholders, "spec", "values") {
		substitute(s.Reader, l, o.variables, o.inPatches)
		rel.Layers = append(rel.Layers, l)
	}
	setflag.Append(s.Reader.Reader, rel, targeted, nil)
}

func releaseName(o object) string {
	if name, known := o.lookup("spec", "releaseName"); name != "" || !known {
		return name
	}
	name := o.field("metadata", "name")
	target, known := o.lookup("spec", "targetNamespace")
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
