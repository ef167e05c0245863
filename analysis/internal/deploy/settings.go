package deploy

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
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
		r.Declare(func() { r.Add(configRelease(r, doc, entry, nil)) })
	}
	for i, fleet := range c.Fleets {
		fleetReader{r, doc, c, fleet, i}.read()
	}
}

// configRelease returns the release of an entry. bound holds the placeholders of a fleet's match.
func configRelease(r *tool.Reader, doc *tool.Doc, entry config.Release, bound config.Bindings) *release.Release {
	fill := func(text string) string { return config.Pattern(text).Fill(bound) }
	rel := &release.Release{
		Name: fill(entry.Name), Namespace: fill(entry.Namespace), ID: release.ID{Declared: doc.Span(entry.Chart)},
		Target: configTarget(entry),
	}
	chart := release.ParseVersionedChart(r.Files, r.Dir(), fill(entry.Chart.Text))
	if chart.Path == "" && entry.Version != "" {
		chart.Version = fill(entry.Version)
	}
	r.SetChart(rel, chart, tool.Fails)
	for _, item := range entry.Values {
		file := namedFile(release.Resolve(r.Dir(), fill(item.Text)), doc.Span(item.Node))
		if item.Optional {
			file.Absence = tool.Skipped
		}
		rel.Layers = append(rel.Layers, r.Load(file))
	}
	var entries []setflag.Entry
	for _, n := range entry.Set {
		entries = append(entries, setflag.Flag(r.Label("set"), filledFlag(doc, n, bound), release.Set)...)
	}
	for _, n := range entry.SetString {
		entries = append(entries, setflag.Flag(r.Label("setString"), filledFlag(doc, n, bound), release.SetString)...)
	}
	setflag.Append(r, rel, entries, nil)
	return rel
}

func configTarget(entry config.Release) release.Target {
	t := release.Target{APIVersions: entry.APIVersions}
	t.StateKubeVersion(entry.KubeVersion, "the release's kubeVersion in "+config.FileName)
	if entry.HelmVersion != 0 {
		t.Helm, t.HelmIsSetting = release.HelmMajor(entry.HelmVersion), true
		t.WhyHelm = "the release's helmVersion in " + config.FileName + " says so"
	}
	return t
}

// filledFlag returns the text of a set entry. With a placeholder, it cannot be edited.
func filledFlag(doc *tool.Doc, n *values.Node, bound config.Bindings) *embedded.Text {
	escaped := config.Bindings{}
	for name, text := range bound {
		escaped[name] = setflag.Escape(text)
	}
	if filled := config.Pattern(n.Text).Fill(escaped); filled != n.Text {
		return doc.Text.Value(filled, n.Range)
	}
	return doc.Text.Scalar(n)
}
