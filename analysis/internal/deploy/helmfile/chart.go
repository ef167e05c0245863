package helmfile

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	ownDownload = &values.Cause{Name: "chart that helmfile builds or downloads"}
	plainFolder = &values.Cause{Name: "folder of manifests in the place of a chart"}
)

func (e *entry) readChart(rel *release.Release) {
	name := textOf(e.fields["Chart"])
	if override := e.field("chart"); override.exists() {
		name = override.text()
	}
	switch chart := e.chart(name); {
	// With dependencies, helmfile builds another chart. "git::" and the like are downloads of its own.
	case e.setting("dependencies").exists() || strings.Contains(name, "::"):
		tool.NotFollowed(rel, rel.ID.Declared, ownDownload)
	// helmfile also takes a kustomization or plain manifests.
	case chart.Path != "" && e.Files.IsDir(chart.Path) && !release.IsChart(e.Files, chart.Path):
		tool.NotFollowed(rel, rel.ID.Declared, plainFolder)
	default:
		e.SetChart(rel, chart, e.absence())
	}
}

func (e *entry) chart(name string) release.ChartRef {
	if name == "" {
		return release.ChartRef{}
	}
	version := textOf(e.fields["ChartVersion"])
	ref := release.ParseChart(e.Files, e.dir, name, version)
	alias, rest, _ := strings.Cut(name, "/")
	if repository := e.repository(alias); repository.exists() && rest != "" {
		url := repository.at("url").text()
		if url == "" || strings.HasPrefix(url, "git+") {
			return release.ChartRef{}
		}
		if repository.at("oci").isTrue() && !strings.HasPrefix(url, "oci://") {
			url = "oci://" + url
		}
		ref = release.InRepository(url, rest, version)
	}
	if ref.Path == "" && e.fields["ChartVersion"].Cause() != nil {
		return release.ChartRef{}
	}
	return ref
}

// repository returns the one with a name. Helm keeps those that helmfile has added for an outer or an earlier file.
func (s *state) repository(name string) node {
	for outer := s; outer != nil; outer = outer.parent {
		for _, n := range slices.Backward(itemsOf(slices.Concat(outer.parts...), "repositories")) {
			if n.at("name").text() == name {
				return n
			}
		}
	}
	return node{}
}
