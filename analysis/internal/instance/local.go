package instance

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Finder returns the one that links the snapshot's files.
func (s *Snapshot) Finder() *deploy.Finder { return s.loader.Finder }

// LocalCharts lists the archive or the folders of the workspace that a chart may be made from, with those of its
// dependencies. It loads no chart. A remote one counts as each of the workspace's that has its name.
func (s *Snapshot) LocalCharts(ref release.ChartRef) (paths []string) {
	l := locator{Loader: s.loader, files: s.Files}
	var add func(...string)
	add = func(found ...string) {
		for _, path := range found {
			if slices.Contains(paths, path) {
				continue
			}
			paths = append(paths, path)
			for _, d := range l.identify(path).Dependencies {
				if folder, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal {
					add(release.Resolve(path, filepath.FromSlash(folder)))
				} else {
					add(s.chartsByName()[d.Name]...)
				}
			}
		}
	}
	if ref.Path != "" {
		add(ref.Path)
	} else if ref.Name != "" {
		add(s.chartsByName()[ref.Name]...)
	}
	return paths
}

// findChartsByName leaves out wrappers, as one often has the name of the chart that it wraps.
func (s *Snapshot) findChartsByName() map[string][]string {
	byName := map[string][]string{}
	for _, folder := range s.loader.Finder.Charts(s.Files) {
		if id := (locator{Loader: s.loader, files: s.Files}).identify(folder); !id.Wraps() {
			byName[id.Name] = append(byName[id.Name], folder)
		}
	}
	return byName
}

// FilesUsing lists the files that declare or feed the releases whose chart is selected, as of the last scan.
func (s *Snapshot) FilesUsing(selected func(release.ChartRef) bool) (files []string) {
	for _, used := range s.loader.usage.Load().charts() {
		if slices.ContainsFunc(used.refs, selected) {
			files = append(files, used.files...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
