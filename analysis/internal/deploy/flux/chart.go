package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

func readChart(r resource.Reader, rel *release.Release, s resource.Stack, namespace string) {
	ref := s.Topmost("spec", "chartRef")
	if ref.At("spec", "chartRef") == nil {
		readChartSpec(r, rel, s, namespace, "spec", "chart", "spec")
		return
	}
	kind := s.Field("spec", "chartRef", "kind")
	found := r.Find(kind, resource.RawText(ref.At("spec", "chartRef", "name")), cmp.Or(s.Field("spec", "chartRef", "namespace"), namespace))
	if kind == "OCIRepository" {
		rel.Chart = commonChart(found, ociChart)
	} else if len(found) == 1 {
		readChartSpec(r, rel, found, found[0].Namespace, "spec")
	}
}

// readChartSpec reads the spec of a HelmChart, which lies at the given keys.
func readChartSpec(r resource.Reader, rel *release.Release, s resource.Stack, namespace string, keys ...string) {
	spec := func(more ...string) []string { return slices.Concat(keys, more) }
	name := s.Field(spec("chart")...)
	version, versionKnown := s.Lookup(spec("version")...)
	switch kind := s.Field(spec("sourceRef", "kind")...); {
	case kind == "GitRepository":
		rel.Chart = r.GitChart(name, rel.ID.Declared)
	case kind == "HelmRepository" && name != "" && versionKnown:
		found := r.Find(kind, s.Field(spec("sourceRef", "name")...), cmp.Or(s.Field(spec("sourceRef", "namespace")...), namespace))
		rel.Chart = commonChart(found, func(o resource.Object) release.ChartRef {
			if url := o.Field("spec", "url"); url != "" {
				return release.InRepository(url, name, version)
			}
			return release.ChartRef{}
		})
	}
	owner := s.Topmost(spec("valuesFiles")...)
	for _, file := range tool.Items(owner.Node, spec("valuesFiles")...) {
		layer := release.OpaqueLayer(owner.Span(file), "valuesFiles") // It lies within a remote chart.
		if rel.Chart.Path != "" && owner.String(file) != "" {
			layer = r.Load(tool.ValuesFile{
				Path: filepath.Join(r.Root, file.Text), At: owner.Span(file),
				Optional: s.Field(spec("ignoreMissingValuesFiles")...) == "true",
			})
		}
		rel.Layers = append(rel.Layers, layer)
	}
}

func ociChart(o resource.Object) release.ChartRef {
	for _, field := range []string{"semver", "tag", "digest"} {
		if version, known := o.Lookup(o.Node, "spec", "ref", field); version != "" || !known {
			if url := o.Field("spec", "url"); known && strings.HasPrefix(url, "oci://") {
				return release.ChartAtURL(url, version)
			}
			break
		}
	}
	return release.ChartRef{}
}

// commonChart returns the chart that all the sources name, or none.
func commonChart(sources []resource.Object, chart func(resource.Object) release.ChartRef) release.ChartRef {
	if len(sources) == 0 || slices.ContainsFunc(sources, func(o resource.Object) bool { return chart(o) != chart(sources[0]) }) {
		return release.ChartRef{}
	}
	return chart(sources[0])
}
