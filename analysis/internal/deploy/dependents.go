package deploy

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Dependents lists, sorted, the files to check because their releases depend on one of the given files without
// taking it as a layer. Such a file is a part of a chart, a source object, a patch, or an input of a Terraform module.
// The paths are absolute. A folder stands for the overlays and clusters that start in it.
func (f *Finder) Dependents(files source.Files, paths []string) []string {
	files, forget := files.Memoized()
	defer forget()
	v := f.view(files, paths...)
	charts, found := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		info, err := files.Stat(path)
		if err != nil {
			continue
		}
		for _, part := range v.installedWith(path, info.Type.IsDir()) {
			found[part] = found[part] || f.worthChecking(files, v, part)
		}
		if info.Type.IsDir() {
			continue
		}
		if f.IsChartPart(files, path) {
			f.addUsingCharts(files, charts, enclosingChart(files, path))
		} else if hasExtension(path, ".tgz") {
			charts[path] = true
		}
		for _, user := range v.dependents(path) {
			// A kustomization passes on what it reads, such as a .env file, to the releases that are built with it.
			for _, part := range v.installedWith(user, false) {
				found[part] = found[part] || f.worthChecking(files, v, part)
			}
			for _, rel := range f.Outline(files, user).Releases {
				found[user] = true
				for _, l := range rel.Layers {
					found[l.Span().File] = true
				}
			}
		}
	}
	if len(charts) > 0 {
		all, _ := f.withReleases(files, nil, slices.Collect(maps.Keys(charts))) // Targets reports a folder that is too large.
		for _, path := range all {
			if slices.ContainsFunc(f.Outline(files, path).Releases, func(rel *release.Release) bool { return charts[rel.Chart.Path] }) {
				found[path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(path string) bool {
		isFile := filepath.IsAbs(path) && files.Exists(path) // and not a flag such as --set
		return !found[path] || !isFile || f.configIn(files, filepath.Dir(path)).Excludes(path)
	})
}

// installedWith lists the files of the releases that an overlay or a cluster makes with a file, or from a folder.
func (v *view) installedWith(path string, isFolder bool) []string {
	if isFolder {
		return slices.DeleteFunc(v.Deployments().AppliedFrom(path), func(part string) bool { return source.Under(path, part) })
	}
	var keys []tool.Key
	for _, offer := range v.record(path).Offers {
		keys = append(keys, offer.Key)
	}
	return v.Deployments().Dependents(path, keys)
}

// chartParts are the names in a chart's folder that Helm reads.
var chartParts = []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "values.yaml", "values.schema.json", ".helmignore", "templates", "crds", "charts"}

// IsChartPart reports whether Helm reads a file as a part of the chart that encloses it.
func (f *Finder) IsChartPart(files source.Files, path string) bool {
	chart := enclosingChart(files, path)
	if chart == "" {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(path, chart+string(filepath.Separator)), string(filepath.Separator))
	return slices.Contains(chartParts, first) || f.isCopied(files, path)
}

// IsPartOf reports whether path is a file that Helm reads as a part of the chart in a folder, which may be "".
func (f *Finder) IsPartOf(files source.Files, chart, path string) bool {
	if chart == "" || !source.Under(chart, path) {
		return false
	}
	return files.Exists(path) && !files.IsDir(path) && f.IsChartPart(files, path)
}

// addUsingCharts adds a chart, and those that have it as a subchart or as a file:// dependency.
func (f *Finder) addUsingCharts(files source.Files, charts map[string]bool, chart string) {
	if charts[chart] {
		return
	}
	charts[chart] = true
	if parent := filepath.Dir(filepath.Dir(chart)); filepath.Base(filepath.Dir(chart)) == "charts" && release.IsChart(files, parent) {
		f.addUsingCharts(files, charts, parent)
	}
	for _, other := range f.indexed(files).charts {
		metadata := filepath.Join(other, "Chart.yaml")
		text, _ := files.Read(metadata) // An unreadable chart depends on nothing.
		for _, d := range tool.Items(f.parses.YAML(metadata, text).Documents[0].Root, "dependencies") {
			if dir, isLocal := strings.CutPrefix(tool.RawText(d.Child("repository")), "file://"); isLocal && release.Resolve(other, dir) == chart {
				f.addUsingCharts(files, charts, other)
			}
		}
	}
}

// MustBeNamed reports whether a file counts only if the user asks to check it. With --chart, any values
// file in the workspace would pass for one of that chart's.
func (f *Finder) MustBeNamed(path string) bool {
	isGiven := slices.Contains(f.flags.paths(), path) || path == ownValues(f.flags.chart.Path)
	return f.flags.hasChart() && !isGiven
}
