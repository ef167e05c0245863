package charts

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Defaults is one version of a chart's own values.yaml.
type Defaults struct {
	Text []byte
	Own  values.Map
	// All also has the defaults of every subchart, enabled or not.
	All values.Map

	helm     release.Helm // that read it
	includes []string     // what the templates within Own include
}

// Defaults reads the chart's values.yaml as it is now.
func (c *Chart) Defaults(files source.Files, boundary source.Boundary, helm release.Helm) (*Defaults, error) {
	text, err := c.defaultsText(files, boundary)
	if err != nil {
		return nil, err
	}
	if !hasLaterDocument(text) {
		helm = release.Helm3 // all versions read it alike, and so share the result
	}
	if last := c.defaults.Load(); last != nil && last.helm == helm && bytes.Equal(last.Text, text) {
		return last, nil
	}
	own, err := ReadDefaults(text, helm)
	if err != nil {
		return nil, newFileError(c.Bundle.PathOf(valuesFile), err.Error())
	}
	d := &Defaults{Text: text, Own: own, All: values.Merge(c.WithoutDefaults().All, own), helm: helm, includes: tmplindex.IncludesIn(own)}
	c.defaults.Store(d)
	return d, nil
}

// ReadDefaults reads a values.yaml. Helm 3 takes its first document, and Helm 4 merges them all.
// The caller must not change the result.
func ReadDefaults(text []byte, helm release.Helm) (values.Map, error) {
	if helm == release.Helm4 && hasLaterDocument(text) {
		return loader4.LoadValues(bytes.NewReader(text))
	}
	return parseValues(text)
}

func hasLaterDocument(text []byte) bool { return bytes.Contains(text, []byte("\n---")) }

// DefaultsOf returns the values.yaml of a loaded chart, as a version of Helm reads it.
func DefaultsOf(c *chart.Chart, helm release.Helm) values.Map {
	i := slices.IndexFunc(c.Raw, func(f *chart.File) bool { return f.Name == valuesFile })
	if helm == release.Helm4 && i >= 0 && hasLaterDocument(c.Raw[i].Data) {
		if all, err := ReadDefaults(c.Raw[i].Data, helm); err == nil {
			return all
		}
	}
	return c.Values
}

func (c *Chart) defaultsText(files source.Files, boundary source.Boundary) ([]byte, error) {
	if Packed(c.Bundle.Origin) {
		return c.Parts[0].Bundle.Files[valuesFile], nil
	}
	return readDefaults(files, c.Path, boundary)
}

// valuesUseFiles reports whether a template within the user's values or any defaults may use .Files:
//
//	port: '{{ .Files.Get "files/port.txt" }}'
func (c *Chart) valuesUseFiles(r Request) bool {
	type key struct{}
	inSubcharts := Derive(c, key{}, func() bool { return tmplindex.UsesFilesIn(c.WithoutDefaults().All) })
	if inSubcharts || tmplindex.UsesFilesIn(r.Values) {
		return true
	}
	// Most defaults have no such template, and need not be parsed while the user types in them.
	if text, _ := c.defaultsText(r.Files, r.Boundary); !hasFilesInBraces(text) {
		return false
	}
	defaults, err := c.Defaults(r.Files, r.Boundary, release.Helm3)
	return err == nil && tmplindex.UsesFilesIn(defaults.Own)
}

// hasFilesInBraces tells {{ .Files.Get "a" }} from a key such as extraFiles.
func hasFilesInBraces(text []byte) bool {
	for afterBraces := range bytes.SplitSeq(text, []byte("{{")) {
		if action, _, isClosed := bytes.Cut(afterBraces, []byte("}}")); isClosed && bytes.Contains(action, []byte("Files")) {
			return true
		}
	}
	return false
}

// WithoutDefaults returns the defaults that the subcharts alone provide.
// Against these, the chart's own values.yaml can be checked like any override.
func (c *Chart) WithoutDefaults() *Defaults {
	type key struct{}
	return Derive(c, key{}, func() *Defaults {
		all := values.Map{}
		for _, p := range slices.Backward(c.Parts[1:]) {
			own := values.Merge(nil, p.Helm.Values)
			all = values.Merge(all, values.Apply(nil, values.SetTo(p.Prefix, own)))
		}
		return &Defaults{All: all}
	})
}

// IncludesInDefaults returns the names that templates within the defaults include:
// in those of the subcharts, and in the chart's own as [Chart.Defaults] last read them.
func (c *Chart) IncludesInDefaults() []string {
	type key struct{}
	inSubcharts := Derive(c, key{}, func() []string { return tmplindex.IncludesIn(c.WithoutDefaults().All) })
	if own := c.defaults.Load(); own != nil {
		return slices.Concat(inSubcharts, own.includes)
	}
	return slices.Clip(inSubcharts)
}

func readDefaults(files source.Files, dir string, boundary source.Boundary) ([]byte, error) {
	file := filepath.Join(dir, valuesFile)
	if !boundary.Allows(files, file) {
		return nil, errors.New("values.yaml links to a place outside the workspace")
	}
	text, err := files.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
