package deploy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/terraform"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// For returns the releases that the file at path declares or feeds. It reads
// the file, its layers and its settings afresh, but does not walk the disk.
func (f *Finder) For(files source.Files, path string) Result {
	s := search{Finder: f, Reader: f.reader(files, path)}
	result := Result{Config: f.configIn(files, f.home(path))}
	s.view = f.view(files, path, result.Config.Path)
	s.Workspace = s.view
	result.Releases = s.releases()
	for _, rel := range result.Releases {
		if !slices.ContainsFunc(rel.Layers, func(l *release.Layer) bool { return l.Defaults }) {
			f.flags.appendSets(s.Reader, rel)
		}
		rel.ID.Instance = cmp.Or(rel.ID.Instance, path) + " " + digest(rel)
	}
	type identity struct {
		at      source.Span
		message string
	}
	seen := map[identity]bool{}
	for _, n := range s.Findings {
		if id := (identity{n.Span, n.Message}); n.Span.File == path && !seen[id] {
			seen[id], result.Findings = true, append(result.Findings, n)
		}
	}
	return result
}

// digest sums up what may differ between the releases of one declaration, depending
// on the file that was asked about. That file may choose another chart in a comment,
// stand for values-{{ env }}.yaml, or be one of two ConfigMaps with the same name.
func digest(rel *release.Release) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q %d %t %t", rel.Name, rel.Namespace, rel.Chart, rel.KubeVersion, rel.HelmVersion, rel.SkipSchema, rel.Guessed)
	for _, l := range rel.Layers {
		_, _ = fmt.Fprintf(sum, " %q %d %t", l.Span().File, l.Root.Range, l.Opaque)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// home returns the folder whose settings hold for path. A flag is at home where the files or the chart are.
func (f *Finder) home(path string) string {
	switch roots := *f.roots.Load(); {
	case filepath.IsAbs(path):
		return filepath.Dir(path)
	case len(f.flags.files) > 0:
		return filepath.Dir(f.flags.files[0])
	case f.flags.chart.Path != "":
		return f.flags.chart.Path
	case len(roots) > 0:
		return roots[0]
	}
	return "."
}

// search finds the releases of the one file that its reader is for.
type search struct {
	*Finder
	*host.Reader
	view *view
}

// releases asks each way of linking a file in turn.
func (s search) releases() []*release.Release {
	if slices.Contains(s.flags.paths(), s.Path) {
		return []*release.Release{s.fromFlags()}
	}
	text, err := s.Files.Read(s.Path)
	if err != nil || isTemplate(s.Files, s.Path) {
		return nil
	}
	chart, declared, chosen := s.chosenChart(text)
	if read := hostOf(s.Files, s.Path, text); read != nil {
		read(s.Reader, text)
		if chosen && len(s.Releases) == 1 {
			s.Releases[0].Chart = chart
		}
		return append(s.Releases, s.listing()...)
	}
	if isOwnValues(s.Files, s.Path) && (!chosen || chart.Path == s.Dir()) {
		return s.ownDefaults()
	}
	if s.flags.chart != (release.ChartRef{}) && !isManifest(text) && !isTemplateOrCode(s.Path) {
		return []*release.Release{{Chart: chart, Layers: append(s.flags.load(s.Reader), s.layer())}}
	}
	listed := s.listing()
	if len(listed) == 0 && !isManifest(text) && filepath.Base(s.Path) != "Chart.yaml" {
		listed = s.matching()
	}
	switch {
	case len(listed) == 0 && chosen && !isTemplateOrCode(s.Path) && (s.flags.chart == release.ChartRef{}):
		listed = []*release.Release{{Layers: []*release.Layer{s.layer()}}}
	case len(listed) == 0 && looksLikeValues(s.Files, s.Path, text):
		return []*release.Release{s.guess(s.Path, []*release.Layer{s.unlistedLayer(text)})}
	}
	for _, rel := range listed {
		if chosen {
			rel.Chart, rel.ID.Declared = chart, declared
		} else if (rel.Chart == release.ChartRef{}) && looksLikeValues(s.Files, s.Path, text) {
			rel.Chart.Path = enclosingChart(s.Files, s.Path)
			rel.Guessed = rel.Chart.Path != ""
		}
	}
	return listed
}

func (s search) layer() *release.Layer {
	return s.Load(host.Listing{Path: s.Path, At: source.Span{File: s.Path}})
}

// unlistedLayer allows for a tool that we cannot see, which fills in the file's ${variables}.
func (s search) unlistedLayer(text []byte) *release.Layer {
	l := host.Listing{Path: s.Path, At: source.Span{File: s.Path}, Dialect: host.Dialect{Placeholder: host.Variable}}
	if terraformDirective.Match(text) {
		l.Template = terraform.Template
	}
	return s.Load(l)
}

var terraformDirective = regexp.MustCompile(`%\{~?\s*end(if|for)`)

// chosenChart returns the chart that a flag, the editor or a comment gives the file.
func (s search) chosenChart(text []byte) (chart release.ChartRef, declared source.Span, chosen bool) {
	if s.flags.chart != (release.ChartRef{}) {
		return s.flags.chart, source.Span{}, true
	}
	if chart, ok := s.links[s.Path]; ok {
		return chart, source.Span{}, true
	}
	at, ok := commentedChart(text)
	if !ok {
		return release.ChartRef{}, source.Span{}, false
	}
	declared = source.Span{File: s.Path, Range: at}
	return s.Chart(release.ParseVersionedChart(s.Files, s.Dir(), string(text[at.Start:at.End])), declared), declared, true
}

// ownDefaults returns a chart with its own values, and the releases that give those values to another chart.
func (s search) ownDefaults() []*release.Release {
	own := &release.Release{Chart: release.ChartRef{Path: s.Dir()}, Layers: []*release.Layer{s.layer()}}
	own.Layers[0].Defaults = true
	others := slices.DeleteFunc(s.listing(), func(rel *release.Release) bool { return rel.Chart == own.Chart || rel.Chart == release.ChartRef{} })
	return append([]*release.Release{own}, others...)
}

// fromFlags returns the release of the command line. Without --chart, its first linked file decides the chart.
func (s search) fromFlags() *release.Release {
	rel := &release.Release{ID: release.ID{Instance: "command line"}, Chart: s.flags.chart, Layers: s.flags.load(s.Reader)}
	for _, file := range s.flags.files {
		if (rel.Chart != release.ChartRef{}) {
			break
		}
		other := search{Finder: s.Finder, Reader: s.reader(s.Files, file), view: s.view}
		other.Workspace = s.view
		text, _ := s.Files.Read(file) // Loading the layer has reported any failure.
		var chosen bool
		if rel.Chart, rel.ID.Declared, chosen = other.chosenChart(text); chosen {
			s.Findings = append(s.Findings, other.Findings...)
		} else if listed := other.listing(); len(listed) > 0 {
			rel.Chart, rel.ID.Declared = listed[0].Chart, listed[0].ID.Declared
		} else {
			rel.Chart = other.guess(file, slices.Clone(rel.Layers)).Chart
		}
	}
	if home := s.home(s.Path); (rel.Chart == release.ChartRef{}) && len(s.flags.files) == 0 && filepath.IsAbs(home) && release.IsChart(s.Files, home) {
		rel.Chart.Path = home
	}
	return rel
}

// listing returns the releases elsewhere that the file feeds.
func (s search) listing() []*release.Release { return s.fed(s.view.users(s.Path), "") }

// matching returns the releases whose partly unknown paths fit the file, if they agree on a chart.
func (s search) matching() []*release.Release {
	found := s.fed(s.view.matchers(s.Path), s.Path)
	if slices.ContainsFunc(found, func(rel *release.Release) bool { return rel.Chart != found[0].Chart || rel.Chart == release.ChartRef{} }) {
		return nil
	}
	return found
}

// fed returns the users' releases that have the file as a layer. Those in settings rank above those of hosts.
func (s search) fed(users map[string][]host.Key, candidate string) []*release.Release {
	var configured, hosted []*release.Release
	for _, path := range slices.Sorted(maps.Keys(users)) {
		text, err := s.Files.Read(path)
		read := hostOf(s.Files, path, text)
		if err != nil || read == nil {
			continue
		}
		r := s.reader(s.Files, path)
		r.Workspace, r.Wanted, r.Candidate = s.view, users[path], candidate
		read(r, text)
		s.Findings = append(s.Findings, r.Findings...)
		fed := slices.DeleteFunc(r.Releases, func(rel *release.Release) bool {
			return !slices.ContainsFunc(rel.Layers, func(l *release.Layer) bool { return l.Span().File == s.Path })
		})
		if isConfig(path, text) {
			configured = append(configured, fed...)
		} else {
			hosted = append(hosted, fed...)
		}
	}
	if len(configured) > 0 {
		return configured
	}
	return hosted
}
