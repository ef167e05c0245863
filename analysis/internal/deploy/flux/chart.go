package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingSource = &values.Cause{Name: "chart source that is not in the repository", Cure: "give --root a folder that holds it too, or name a copy of a HelmRepository with --source NAME=PATH"}

func (s scope) readChart(rel *release.Release, o cluster.Object) {
	if !o.Has("spec", "chartRef") {
		s.readChartSpec(rel, o, at("spec", "chart", "spec"))
		return
	}
	switch found, kind := s.findSources(o, at("spec", "chartRef")), o.Field("spec", "chartRef", "kind"); {
	case kind == "HelmChart" && len(found) == 1:
		s.readChartSpec(rel, found[0], at("spec"))
	case kind == "ExternalArtifact":
		s.SetGitChart(rel, s.SourceAt(o, at("spec", "chartRef")), ".")
	default:
		if len(found) > 0 {
			url, _ := found[0].Raw(at("spec", "url")).(string)
			if name := url[strings.LastIndexByte(url, '/')+1:]; !found[0].Base().IsUnknown(name) {
				rel.ChartName = name
			}
		}
		s.setCommonChart(rel, found, ociChart)
	}
}

// findSources returns the objects that the reference at a path may name, and reports a misspelt name.
func (s scope) findSources(o cluster.Object, reference values.Path) []cluster.Object {
	key, found := o.Reference(reference), s.Referenced(o, reference)
	if name := reference.Child("name"); len(found) == 0 && o.Field(name...) != "" {
		s.ReportMisspelt(o.Span(name), key.Kind, key.Name)
	}
	return found
}

// readChartSpec reads the spec of a HelmChart, which lies at a path of o.
func (s scope) readChartSpec(rel *release.Release, o cluster.Object, spec values.Path) {
	name := o.Field(spec.Child("chart")...)
	version, versionKnown := o.Lookup(spec.Child("version")...)
	found := s.findSources(o, spec.Child("sourceRef"))
	from := s.SourceAt(o, spec.Child("sourceRef"))
	kind, sourceName := o.Field(spec.Child("sourceRef", "kind")...), o.Field(spec.Child("sourceRef", "name")...)
	_, isMapped := s.LocalSource(sourceName)
	rel.ChartName = name
	switch {
	case kind != "GitRepository" && isMapped && name != "":
		s.SetChart(rel, release.InRepository(sourceName, name, version), tool.Fails)
	case kind == "GitRepository":
		from = s.SourceOfChart(from, name)
		s.SetGitChart(rel, from, name)
	case kind == "HelmRepository" && name != "" && versionKnown:
		s.setCommonChart(rel, found, func(repository cluster.Object) release.ChartRef {
			if url := repository.Field("spec", "url"); url != "" {
				return release.InRepository(url, name, version)
			}
			return release.ChartRef{}
		})
	default:
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	}
	// The paths start at the root of a Git source, and otherwise in the chart.
	dir := rel.Chart.Path
	if kind == "GitRepository" {
		dir = s.RootOf(from)
	}
	if o.Field(spec.Child("ignoreMissingValuesFiles")...) == "true" {
		from.Absence = tool.Skipped
	}
	files := o.Items(spec.Child("valuesFiles")...)
	if single := spec.Child("valuesFile"); o.Has(single...) { // of the beta APIs
		files = slices.Insert(files, 0, single)
	}
	s.readValuesFiles(rel, o, files, dir, from.Absence)
}

// readValuesFiles adds the files that Flux merges, and packages in the place of the chart's values.yaml.
func (s scope) readValuesFiles(rel *release.Release, o cluster.Object, items []values.Path, dir string, absence tool.Absence) {
	listsDefaults := false
	for _, item := range items {
		file := o.Resolve(item)
		if rel.Chart.Path == "" || file.Text == "" {
			rel.Layers = append(rel.Layers, release.UnreadLayer(o.Span(item), "valuesFiles", cmp.Or(file.Cause, tool.InRemoteChart)))
			continue
		}
		path := filepath.Join(dir, file.Text)
		listsDefaults = listsDefaults || path == filepath.Join(rel.Chart.Path, "values.yaml")
		rel.Layers = append(rel.Layers, s.Load(tool.ValuesFile{Path: path, At: o.Span(item), Absence: absence}))
	}
	// A file that cannot be read may hold any of the defaults.
	rel.ReplacesDefaults = len(items) > 0 && !listsDefaults && !rel.HasOpaqueLayer()
}

// ociChart returns the chart of an OCIRepository. An earlier field of its ref outranks a later one.
func ociChart(o cluster.Object) release.ChartRef {
	url := o.Field("spec", "url")
	if !strings.HasPrefix(url, "oci://") {
		return release.ChartRef{}
	}
	for _, field := range []string{"digest", "semver", "tag"} {
		if version, known := o.Lookup("spec", "ref", field); !known {
			return release.ChartRef{}
		} else if version != "" {
			return release.ChartAtURL(url, version)
		}
	}
	return release.ChartAtURL(url, "latest")
}

// setCommonChart gives a release the chart that all the sources name, if they agree.
func (s scope) setCommonChart(rel *release.Release, sources []cluster.Object, chart func(cluster.Object) release.ChartRef) {
	switch {
	case len(sources) == 0:
		tool.NotFollowed(rel, rel.ID.Declared, missingSource)
	case slices.ContainsFunc(sources, func(o cluster.Object) bool { return chart(o) != chart(sources[0]) }):
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	default:
		s.SetChart(rel, chart(sources[0]), tool.Fails)
	}
}
