package charts

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// archiveMark separates an archive's path from the name of a member.
const archiveMark = "!/"

// Bundle is a chart's files with its subcharts unpacked: plain data that can be sent to a worker.
type Bundle struct {
	Origin    string // the folder, or "x.tgz!/name"
	Files     map[string][]byte
	Subcharts []*Bundle

	// These are not sent.
	outlines map[string]*tmplindex.Outline // of its templates
	// valuesUseFiles says that a template within the values may ask .Files for any file.
	valuesUseFiles bool
}

// PathOf returns where the named file is: on disk, or as a member of an archive.
func (b *Bundle) PathOf(name string) string {
	if strings.Contains(b.Origin, archiveMark) {
		return b.Origin + "/" + name
	}
	return filepath.Join(b.Origin, filepath.FromSlash(name))
}

// Load gives the bundle to Helm's loader. Subcharts keep their order.
func (b *Bundle) Load() (*chart.Chart, error) {
	c, err := b.loadWithDefaults()
	if err != nil {
		return nil, err
	}
	for _, sub := range b.Subcharts {
		loaded, err := sub.Load()
		if err != nil {
			return nil, err
		}
		c.AddDependency(loaded)
	}
	return c, nil
}

// loadWithDefaults keeps values.yaml from Helm's loader, which would parse it again, unless there is an error to word.
func (b *Bundle) loadWithDefaults() (*chart.Chart, error) {
	names := slices.Sorted(maps.Keys(b.Files))
	text, hasDefaults := b.Files[valuesFile]
	defaults, err := parseValues(text)
	if !hasDefaults || err != nil {
		return b.loadOwn(names)
	}
	c, err := b.loadOwn(slices.DeleteFunc(names, func(name string) bool { return name == valuesFile }))
	if err != nil {
		return nil, err
	}
	c.Values, c.Raw = defaults, append(c.Raw, &chart.File{Name: valuesFile, Data: text})
	return c, nil
}

func (b *Bundle) loadOwn(names []string) (*chart.Chart, error) {
	var files []*loader.BufferedFile
	for _, name := range names {
		if data, ok := b.Files[name]; ok {
			files = append(files, &loader.BufferedFile{Name: name, Data: data})
		}
	}
	c, err := loader.LoadFiles(files)
	if err != nil {
		return nil, b.loaderError(err)
	}
	return c, nil
}

func (b *Bundle) metadata() (*chart.Metadata, error) {
	c, err := b.loadOwn([]string{"Chart.yaml", "requirements.yaml"})
	if err != nil {
		return nil, err
	}
	return c.Metadata, nil
}

// Size returns the bytes of all files.
func (b *Bundle) Size() (size int) {
	b.Walk(func(b *Bundle) {
		for _, data := range b.Files {
			size += len(data)
		}
	})
	return size
}

// Walk calls visit for b and every subchart below it.
func (b *Bundle) Walk(visit func(*Bundle)) {
	visit(b)
	for _, sub := range b.Subcharts {
		sub.Walk(visit)
	}
}
