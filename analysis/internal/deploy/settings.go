package deploy

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/sets"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// configIn returns the nearest settings at or above dir, within its repository.
func (f *Finder) configIn(files source.Files, dir string) *config.Config {
	repository := scan.Repository(dir)
	for above := range scan.Upwards(dir) {
		path := filepath.Join(above, config.FileName)
		if text, err := files.Read(path); err == nil {
			if r := f.reader(files, path); r.Boundary.Allows(r.Files, path) {
				return parseConfig(r, text)
			}
		}
		if above == repository {
			break
		}
	}
	return &config.Config{}
}

func parseConfig(r *host.Reader, text []byte) *config.Config {
	// The file's own name is taken in the cache by its YAML.
	return host.Parsed(r.Cache, r.Path+" settings", text, func(*config.Config) *config.Config {
		return config.Parse(r.Files, r.Path, r.Cache.YAML(r.Path, text).Documents[0].Root, r.Boundary)
	})
}

func isConfig(path string, _ []byte) bool { return filepath.Base(path) == config.FileName }

// readConfig reads the settings file as a host of releases.
func readConfig(r *host.Reader, text []byte) {
	doc, c := r.Parse(r.Path, text, host.Dialect{}), parseConfig(r, text)
	r.NoteSyntax(doc)
	r.Findings = append(r.Findings, c.Findings...)
	for _, entry := range c.Releases {
		r.Declare(func() { readConfigRelease(r, doc, entry) })
	}
}

func readConfigRelease(r *host.Reader, doc *host.Doc, entry config.Release) {
	rel := &release.Release{
		Name: entry.Name, Namespace: entry.Namespace, ID: release.ID{Declared: doc.Place(entry.Chart)},
		HelmVersion: entry.HelmVersion, KubeVersion: entry.KubeVersion,
	}
	chart := release.ParseVersionedChart(r.Files, r.Dir(), entry.Chart.Text)
	if chart.Path == "" && entry.Version != "" {
		chart.Version = entry.Version
	}
	rel.Chart = r.Chart(chart, rel.ID.Declared)
	for _, file := range entry.Values {
		rel.Layers = append(rel.Layers, r.Load(host.Listing{Path: release.Resolve(r.Dir(), file.Text), At: doc.Place(file)}))
	}
	var entries []sets.Entry
	for _, n := range entry.Set {
		entries = append(entries, sets.Flag(r.Label("set"), doc.Text.Scalar(n), release.Set)...)
	}
	for _, n := range entry.SetString {
		entries = append(entries, sets.Flag(r.Label("setString"), doc.Text.Scalar(n), release.SetString)...)
	}
	sets.Append(r, rel, entries, nil)
	r.Add(rel)
}
