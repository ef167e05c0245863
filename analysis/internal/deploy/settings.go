package deploy

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// configIn returns the nearest settings at or above dir, within its repository.
func (f *Finder) configIn(files source.Files, dir string) *config.Config {
	repository := scan.Repository(files, dir)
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

func parseConfig(r *tool.Reader, text []byte) *config.Config {
	return tool.Parsed(r.Parses, r.Path, text, func(*config.Config) *config.Config {
		return config.Parse(r.Files, r.Path, r.Parses.YAML(r.Path, text).Documents[0].Root, r.Boundary)
	})
}

func isConfig(path string) bool { return filepath.Base(path) == config.FileName }

// settingsTool reads the releases that the settings file declares.
var settingsTool = tool.Tool{Name: "valuesls", Read: readConfig}

func readConfig(r *tool.Reader, text []byte) {
	doc, c := r.Parse(r.Path, text, tool.Dialect{}), parseConfig(r, text)
	r.ReportSyntax(doc)
	r.Findings = append(r.Findings, c.Findings...)
	for _, entry := range c.Releases {
		r.Declare(func() { readConfigRelease(r, doc, entry) })
	}
}

func readConfigRelease(r *tool.Reader, doc *tool.Doc, entry config.Release) {
	rel := &release.Release{
		Name: entry.Name, Namespace: entry.Namespace, ID: release.ID{Declared: doc.Span(entry.Chart)},
		HelmVersion: entry.HelmVersion, KubeVersion: entry.KubeVersion,
	}
	chart := release.ParseVersionedChart(r.Files, r.Dir(), entry.Chart.Text)
	if chart.Path == "" && entry.Version != "" {
		chart.Version = entry.Version
	}
	r.SetChart(rel, chart, tool.Fails)
	for _, file := range entry.Values {
		rel.Layers = append(rel.Layers, r.Load(namedFile(release.Resolve(r.Dir(), file.Text), doc.Span(file))))
	}
	var entries []setflag.Entry
	for _, n := range entry.Set {
		entries = append(entries, setflag.Flag(r.Label("set"), doc.Text.Scalar(n), release.Set)...)
	}
	for _, n := range entry.SetString {
		entries = append(entries, setflag.Flag(r.Label("setString"), doc.Text.Scalar(n), release.SetString)...)
	}
	setflag.Append(r, rel, entries, nil)
	r.Add(rel)
}
