package gitops

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/deploy/excerpt"
	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/sets"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// fluxComponents is the file in which "flux bootstrap" keeps Flux itself.
const fluxComponents = "gotk-components.yaml"

var (
	fluxVersion    = regexp.MustCompile(`# Flux Version: (\S+)`)
	firstFluxHelm4 = semver.MustParse("2.8.0")
	fluxWithHelm4  = host.Key{Kind: "Flux", Name: "Helm 4"}
)

func (r reader) offerFluxVersion(text []byte) {
	if m := fluxVersion.FindSubmatch(text); m != nil {
		if v, err := semver.NewVersion(string(m[1])); err == nil && !v.LessThan(firstFluxHelm4) {
			r.Offer(fluxWithHelm4, "")
		}
	}
}

func (o object) isPartialHelmRelease() bool {
	return o.at("spec", "chartRef", "kind") == nil && (o.at("spec", "chart", "spec", "chart") == nil || o.at("spec", "chart", "spec", "sourceRef") == nil)
}

func (r reader) readHelmRelease(o object) {
	s, isPatch := r.stackOf(o, o.isPartialHelmRelease())
	namespace := s.text("metadata", "namespace")
	rel := &release.Release{
		Name:       s.releaseName(),
		Namespace:  namespace,
		SkipSchema: s.text("spec", "install", "disableSchemaValidation") == "true" || s.text("spec", "upgrade", "disableSchemaValidation") == "true",
		ID:         release.ID{Declared: o.Place(cmp.Or(o.at("spec", "chart", "spec", "chart"), o.at("spec", "chartRef", "name"), o.at("metadata", "name"), o.at("kind")))},
	}
	if target, known := s.lookup("spec", "targetNamespace"); target != "" || !known {
		rel.Namespace = target
	}
	if strings.Contains(o.text("apiVersion"), "beta") {
		rel.HelmVersion = 3
	} else if r.IsOffered(fluxWithHelm4) {
		rel.HelmVersion = 4
	}
	r.readFluxChart(rel, s, namespace)

	var targeted []sets.Entry
	holder := s.holder("spec", "valuesFrom")
	for _, reference := range host.Items(holder.node, "spec", "valuesFrom") {
		if reference.Child("targetPath") != nil {
			targeted = append(targeted, r.targetPath(holder, reference, s, namespace))
		} else {
			rel.Layers = append(rel.Layers, r.valuesFrom(holder, reference, namespace)...)
		}
	}
	for _, part := range s {
		if n := part.at("spec", "values"); n != nil {
			rel.Layers = append(rel.Layers, r.Map(part.Doc, n))
		}
	}
	sets.Append(r.Reader, rel, targeted, nil)
	if isPatch || r.isPatched(o) || o.isIncomplete() || o.at("spec", "postRenderers") != nil {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "patches"))
	}
	r.Add(rel)
}

func (s stack) releaseName() string {
	if name, known := s.lookup("spec", "releaseName"); name != "" || !known {
		return name
	}
	name := s.text("metadata", "name")
	target, known := s.lookup("spec", "targetNamespace")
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

func (r reader) readFluxChart(rel *release.Release, s stack, namespace string) {
	ref := s.holder("spec", "chartRef")
	if ref.at("spec", "chartRef") == nil {
		r.readChartSpec(rel, s, namespace, "spec", "chart", "spec")
		return
	}
	kind := s.text("spec", "chartRef", "kind")
	found := r.find(kind, written(ref.at("spec", "chartRef", "name")), cmp.Or(s.text("spec", "chartRef", "namespace"), namespace))
	if kind == "OCIRepository" {
		rel.Chart = agreed(found, ociChart)
	} else if len(found) == 1 {
		r.readChartSpec(rel, found, found[0].namespace, "spec")
	}
}

// readChartSpec reads the spec of a HelmChart, which lies at the given keys.
func (r reader) readChartSpec(rel *release.Release, s stack, namespace string, keys ...string) {
	spec := func(more ...string) []string { return slices.Concat(keys, more) }
	name := s.text(spec("chart")...)
	version, versionKnown := s.lookup(spec("version")...)
	switch kind := s.text(spec("sourceRef", "kind")...); {
	case kind == "GitRepository":
		rel.Chart = r.gitChart(name, rel.ID.Declared)
	case kind == "HelmRepository" && name != "" && versionKnown:
		found := r.find(kind, s.text(spec("sourceRef", "name")...), cmp.Or(s.text(spec("sourceRef", "namespace")...), namespace))
		rel.Chart = agreed(found, func(o object) release.ChartRef {
			if url := o.text("spec", "url"); url != "" {
				return release.InRepository(url, name, version)
			}
			return release.ChartRef{}
		})
	}
	holder := s.holder(spec("valuesFiles")...)
	for _, file := range host.Items(holder.node, spec("valuesFiles")...) {
		layer := release.OpaqueLayer(holder.Place(file), "valuesFiles") // It lies within a remote chart.
		if rel.Chart.Path != "" && holder.String(file) != "" {
			layer = r.Load(host.Listing{
				Path: filepath.Join(r.Root, file.Text), At: holder.Place(file),
				Optional: s.text(spec("ignoreMissingValuesFiles")...) == "true",
			})
		}
		rel.Layers = append(rel.Layers, layer)
	}
}

func ociChart(o object) release.ChartRef {
	for _, field := range []string{"semver", "tag", "digest"} {
		if version, known := o.Lookup(o.node, "spec", "ref", field); version != "" || !known {
			if url := o.text("spec", "url"); known && strings.HasPrefix(url, "oci://") {
				return release.ChartAtURL(url, version)
			}
			break
		}
	}
	return release.ChartRef{}
}

// agreed returns the chart that all the sources name, or none.
func agreed(sources []object, chart func(object) release.ChartRef) release.ChartRef {
	if len(sources) == 0 || slices.ContainsFunc(sources, func(o object) bool { return chart(o) != chart(sources[0]) }) {
		return release.ChartRef{}
	}
	return chart(sources[0])
}

// referent returns the one ConfigMap or Secret that a reference names, and the key in it.
func (r reader) referent(holder object, reference *values.Node, namespace string) (o object, key string, ok bool) {
	key, known := holder.Lookup(reference, "valuesKey")
	found := r.find(holder.String(reference, "kind"), written(reference.Child("name")), namespace)
	if len(found) != 1 || !known {
		return object{}, "", false
	}
	return found[0], cmp.Or(key, "values.yaml"), true
}

func (r reader) valuesFrom(holder object, reference *values.Node, namespace string) []*release.Layer {
	unseen := release.OpaqueLayer(holder.Place(cmp.Or(reference.Child("name"), reference)), holder.label("valuesFrom"))
	o, key, ok := r.referent(holder, reference, namespace)
	if !ok {
		return []*release.Layer{unseen}
	}
	var layer *release.Layer
	if listing, ok := o.generatedFrom(key); ok {
		layer = r.Load(listing)
	} else if text := o.data(key); text != nil {
		layer = host.ParseDoc(o.Mask(text), o.Dialect).Layer(o.label(o.kind + " " + o.name))
	} else {
		return []*release.Layer{unseen}
	}
	layer.Sensitive = layer.Sensitive || o.kind == "Secret"
	if host.IsEncrypted(o.node) {
		layer.Editor = nil
	}
	if r.isPatched(o) {
		return []*release.Layer{layer, unseen}
	}
	return []*release.Layer{layer}
}

// data returns the text that a ConfigMap or Secret holds under a key, or nil if that cannot be read.
func (o object) data(key string) *excerpt.Text {
	if o.generated {
		for _, literal := range host.Items(o.node, "literals") {
			if text := o.Text.Scalar(literal); strings.HasPrefix(text.String(), key+"=") {
				return text.Slice(source.Range{Start: len(key) + 1, End: len(text.Bytes)})
			}
		}
		return nil
	}
	n := cmp.Or(o.at("stringData", key), o.at("data", key))
	if !host.Is(n, values.String) || strings.HasPrefix(n.Text, "ENC[") {
		return nil
	}
	if o.kind != "Secret" || n.Parent.Step != "data" {
		return o.Text.Scalar(n)
	}
	decoded, err := base64.StdEncoding.DecodeString(n.Value.(string))
	if err != nil {
		return nil
	}
	return o.Text.Value(string(decoded), n.Range)
}

// targetPath returns the entry of a reference that sets one value. Its findings go on the path.
func (r reader) targetPath(holder object, reference *values.Node, s stack, namespace string) sets.Entry {
	target := reference.Child("targetPath")
	e := sets.Entry{
		Label: holder.label("valuesFrom"), At: holder.Place(target), Route: release.Set,
		Sensitive: holder.String(reference, "kind") == "Secret",
		Rewrite: func(to sets.Rewrite) (source.Edits, error) {
			if to.Name == nil || to.Value != nil {
				return nil, release.ErrNotEditable
			}
			return holder.Edits(reference, values.SetTo(values.Keys("targetPath"), *to.Name))
		},
	}
	if holder.String(target) == "" {
		return e
	}
	e.Name = holder.Text.Scalar(target)
	o, key, ok := r.referent(holder, reference, namespace)
	// Which of the two wins differs between versions of Flux.
	clashes := slices.ContainsFunc(s, func(o object) bool { return o.at("spec", "values").Find(values.ParsePath(target.Text)) != nil })
	if !ok || clashes || r.isPatched(o) {
		return e
	}
	data := o.data(key)
	if data == nil || o.IsUnknown(data.String()) {
		return e
	}
	text := data.String()
	switch {
	case host.IsTrue(reference, "literal"):
		e.Route, text = release.SetString, sets.Escape(text)
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]):
		e.Route, text = release.SetString, strings.Trim(text, `"'`)
	}
	e.Value = holder.Text.Value(text, target.Range)
	return e
}
