package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// flags is the release that the command line describes.
type flags struct {
	chart release.ChartRef
	files []string
	sets  setFlags

	releaseName, namespace string
}

func newFlags(files source.Files, dir string, o Options) (flags, error) {
	f := flags{releaseName: o.ReleaseName, namespace: o.Namespace}
	if o.Chart != "" {
		f.chart = release.ParseVersionedChart(files, dir, o.Chart)
		if f.chart.Path != "" && !files.Exists(f.chart.Path) {
			return f, fmt.Errorf("the chart %s was not found: name a folder, a .tgz, repo/name, a URL or oci://", o.Chart)
		}
	}
	for _, file := range o.Files {
		f.files = append(f.files, release.Resolve(dir, file))
	}
	var err error
	f.sets, err = newSetFlags(files, dir, o)
	return f, err
}

func (f flags) hasChart() bool { return !f.chart.IsZero() }

// paths lists the files and pseudo files that the flags make layers of.
func (f flags) paths() []string {
	paths := slices.Clone(f.files)
	for _, s := range f.sets {
		paths = append(paths, s.name)
	}
	return paths
}

// load returns the layers of the -f files.
func (f flags) load(r *tool.Reader) []*release.Layer {
	var layers []*release.Layer
	for _, file := range f.files {
		layers = append(layers, r.Load(flagFile(file)))
	}
	return layers
}

// flagFile returns a values file of the command line, which reports a missing one itself.
func flagFile(path string) tool.ValuesFile {
	file := namedFile(path, source.Span{File: path})
	file.Absence = tool.MayBeElsewhere
	return file
}

// apply lays the flags that hold for every release over one.
func (f flags) apply(r *tool.Reader, rel *release.Release) {
	rel.Name, rel.Namespace = cmp.Or(f.releaseName, rel.Name), cmp.Or(f.namespace, rel.Namespace)
	if !rel.IsBareChart() {
		f.sets.appendTo(r, rel)
	}
}
