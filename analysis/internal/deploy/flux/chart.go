package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	missingSource = &values.Cause{Name: "chart source that is not in the repository", Cure: "give --root a folder that holds it too"}
)

func readChart(r resource.Reader, rel *release.Release, s resource.Stack, namespace string) {
	if !s.Has("spec", "chartRef") {
		readChartSpec(r, rel, s, namespace, "spec", "chart", "spec")
		return
	}
	found := findSources(r, s, namespace, "spec", "chartRef")
	if s.Field("spec", "chartRef", "kind") == "HelmChart" && len(found) == 1 {
		readChartSpec(r, rel, found, found[0].Namespace, "spec")
		return
	}
	setCommonChart(r, rel, found, ociChart)
}

// findSources returns the objects that the reference at the given keys may name, and reports a misspelt name.
func findSources(r resource.Reader, s resource.Stack, namespace string, keys ...string) []resource.Object {
	field := func(key string) []string { return append(slices.Clip(keys), key) }
	kind, owner := s.Field(field("kind")...), s.Topmost(field("name")...)
	name := owner.At(field("name")...)
	found := r.Find(kind, tool.RawText(name), cmp.Or(s.Field(field("namespace")...), namespace))
	if len(found) == 0 && owner.String(name) != "" {
		r.ReportMisspelt(owner.Span(name), kind, name.Text)
	}
	return found
}

// readChartSpec reads the spec of a HelmChart, which lies at the given keys.
func readChartSpec(r resource.Reader, rel *release.Release, s resource.Stack, namespace string, keys ...string) {
	spec := func(more ...string) []string { return slices.Concat(keys, more) }
	name := s.Field(spec("chart")...)
	version, versionKnown := s.Lookup(spec("version")...)
	found := findSources(r, s, namespace, spec("sourceRef")...)
	var git resource.GitSource
	switch kind := s.Field(spec("sourceRef", "kind")...); {
	case kind == "GitRepository":
		git = gitSource(r, found, s.Field(spec("sourceRef", "name")...))
		r.SetGitChart(rel, git, name)
	case kind == "HelmRepository" && name != "" && versionKnown:
		setCommonChart(r, rel, found, func(o resource.Object) release.ChartRef {
			if url := o.Field("spec", "url"); url != "" {
				return release.InRepository(url, name, version)
			}
			return release.ChartRef{}
		})
	default:
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	}
	if s.Field(spec("ignoreMissingValuesFiles")...) == "true" {
		git.Absence = tool.Skipped
	}
	owner := s.Topmost(spec("valuesFiles")...)
	for _, file := range tool.Items(owner.Node, spec("valuesFiles")...) {
		if rel.Chart.Path == "" || owner.String(file) == "" {
			rel.Layers = append(rel.Layers, release.UnreadLayer(owner.Span(file), "valuesFiles", cmp.Or(owner.WhyUnknown(file.Text), tool.InRemoteChart)))
			continue
		}
		rel.Layers = append(rel.Layers, r.Load(tool.ValuesFile{Path: filepath.Join(r.Root, file.Text), At: owner.Span(file), Absence: git.Absence}))
	}
}

// gitSource describes the GitRepository of a name, from the objects that may be it.
func gitSource(r resource.Reader, found []resource.Object, name string) resource.GitSource {
	if len(found) == 0 && name == "flux-system" { // "flux bootstrap" makes it for this repository.
		return resource.GitSource{Absence: tool.Fails}
	}
	if len(found) != 1 {
		return resource.UnknownGitSource
	}
	o := found[0]
	git := r.GitSource(o.Field("spec", "url"), o.Field("spec", "ref", "branch"))
	isPinned := o.At("spec", "ref") != nil && (len(o.At("spec", "ref").Children) > 1 || o.Field("spec", "ref", "branch") == "")
	if isPinned || o.At("spec", "include") != nil {
		git.Absence = tool.MayBeElsewhere
	}
	return git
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

// setCommonChart gives a release the chart that all the sources name, if they agree.
func setCommonChart(r resource.Reader, rel *release.Release, sources []resource.Object, chart func(resource.Object) release.ChartRef) {
	switch {
	case len(sources) == 0:
		tool.NotFollowed(rel, rel.ID.Declared, missingSource)
	case slices.ContainsFunc(sources, func(o resource.Object) bool { return chart(o) != chart(sources[0]) }):
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	default:
		r.SetChart(rel, chart(sources[0]), tool.Fails)
	}
}
