package deploy

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// search finds the releases of the one file that its reader is for.
type search struct {
	*Finder
	*tool.Reader
	view *view
}

// in returns the search for another file, in the same view.
func (s search) in(path string) search {
	s.Reader = s.reader(s.Files, path)
	s.Workspace = s.view
	return s
}

// releases tries each way of linking a file in turn.
func (s search) releases() []*release.Release {
	if slices.Contains(s.flags.paths(), s.Path) {
		return []*release.Release{s.fromFlags()}
	}
	text, err := s.Files.Read(s.Path)
	if err != nil || isChartTemplate(s.Files, s.Path) {
		return nil
	}
	choice := s.chosenChart(text)
	taking := toolsFor(s.Files, s.Path, text)
	readWith(taking, s.Reader, text)
	if !isToolFile(taking) {
		return append(s.asValues(text, choice), s.Releases...)
	}
	if choice != nil && len(s.Releases) == 1 {
		s.Findings = useChart(s.Releases[0], choice, s.Findings)
	}
	return append(s.Releases, s.listing()...)
}

// asValues returns the releases that take values from the file. choice is its chosen chart, or nil.
func (s search) asValues(text []byte, choice *release.Release) []*release.Release {
	chosen := choice != nil
	if isOwnValues(s.Files, s.Path) && (!chosen || choice.Chart.Path == s.Dir()) {
		return s.ownDefaults()
	}
	if s.flags.hasChart() && !isManifest(text) && !isTemplateOrCode(s.Path) {
		return []*release.Release{{Chart: choice.Chart, Layers: append(s.flags.load(s.Reader), s.layer())}}
	}
	listed := s.listing()
	if len(listed) == 0 && !isManifest(text) && filepath.Base(s.Path) != "Chart.yaml" {
		listed = s.listingByPattern()
	}
	chosenForFile := chosen && !s.flags.hasChart() // in an editor or a comment
	switch {
	case len(listed) > 0 && !chosen && s.isOnlyConsulted(listed, text):
		return append(s.guessBeside(listed, text), listed...)
	case len(listed) > 0:
	case chosenForFile && !isTemplateOrCode(s.Path):
		listed = []*release.Release{{Layers: []*release.Layer{s.Load(s.unlistedFile(text, true))}}}
	case looksLikeValues(s.Files, s.Path, text) && !s.isCopied(s.Files, s.Path):
		return []*release.Release{s.guessForFile(text)}
	}
	for _, rel := range listed {
		if chosen {
			rel.Chart, rel.ID.Declared, rel.Unfollowed = choice.Chart, choice.ID.Declared, choice.Unfollowed
		} else if rel.Chart.IsZero() && looksLikeValues(s.Files, s.Path, text) {
			rel.Chart.Path = enclosingChart(s.Files, s.Path)
			rel.Guessed = rel.Chart.Path != ""
		}
	}
	return listed
}

func (s search) layer() *release.Layer {
	return s.Load(tool.ValuesFile{Path: s.Path, At: source.Span{File: s.Path}})
}

// layerPath returns the name that the file has in layers.
func (s search) layerPath() string { return s.LayerPath(s.Path) }

// chosenChart returns a release without layers of the chart that a flag, the editor or a comment gives the file, or nil.
func (s search) chosenChart(text []byte) *release.Release {
	if s.flags.hasChart() {
		return &release.Release{Chart: s.flags.chart}
	}
	if chart, ok := s.links[s.Path]; ok {
		return &release.Release{Chart: chart}
	}
	at, ok := commentedChart(text)
	if !ok {
		return nil
	}
	// The comment's path starts at the file itself, and not at a link to it.
	dir := s.Dir()
	if target := s.Files.Resolve(s.Path); filepath.Dir(target) != s.Files.Resolve(dir) {
		dir = filepath.Dir(target)
	}
	choice := &release.Release{ID: release.ID{Declared: source.Span{File: s.layerPath(), Range: at}}}
	s.SetChart(choice, release.ParseVersionedChart(s.Files, dir, string(text[at.Start:at.End])), tool.Fails)
	return choice
}

// useChart gives a release the chart that the user has chosen. It returns the findings without those about the chart that it had.
func useChart(rel, choice *release.Release, findings []finding.Finding) []finding.Finding {
	rel.Chart, rel.Unfollowed = choice.Chart, choice.Unfollowed
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Span == rel.ID.Declared && f.Code == finding.MissingFile })
}

// ownDefaults returns a chart with its own values, and the releases that give those values to another chart.
func (s search) ownDefaults() []*release.Release {
	own := &release.Release{Chart: release.ChartRef{Path: s.Dir()}, Layers: []*release.Layer{s.layer()}}
	own.Layers[0].Defaults = true
	others := slices.DeleteFunc(s.listing(), func(rel *release.Release) bool { return rel.Chart == own.Chart || rel.Chart.IsZero() })
	return append([]*release.Release{own}, others...)
}

// fromFlags returns the release of the command line. Without --chart, its first linked file decides the chart.
func (s search) fromFlags() *release.Release {
	rel := &release.Release{ID: release.ID{Instance: "command line"}, Chart: s.flags.chart, Layers: s.flags.load(s.Reader)}
	for _, file := range s.flags.files {
		if !rel.Chart.IsZero() {
			break
		}
		other := s.in(file)
		text, _ := s.Files.Read(file) // Loading the layer has reported any failure.
		if choice := other.chosenChart(text); choice != nil {
			rel.Chart, rel.ID.Declared, rel.Unfollowed = choice.Chart, choice.ID.Declared, choice.Unfollowed
			s.Findings = append(s.Findings, other.Findings...)
		} else if listed := other.listing(); len(listed) > 0 {
			rel.Chart, rel.ID.Declared = listed[0].Chart, listed[0].ID.Declared
		} else {
			rel.Chart = other.guess(file, slices.Clone(rel.Layers)).Chart
		}
	}
	// With only --set, the folder that is checked may be the chart.
	onlySets := rel.Chart.IsZero() && len(s.flags.files) == 0
	if dir := s.settingsDir(s.Path); onlySets && filepath.IsAbs(dir) && release.IsChart(s.Files, dir) {
		rel.Chart.Path = dir
	}
	return rel
}

// listing returns the releases elsewhere that the file feeds.
func (s search) listing() []*release.Release {
	listed, areConfigured := s.readUsers(s.view.users(s.Path), "")
	if areConfigured {
		return listed
	}
	return append(listed, s.installed(s.view.keysOf(s.Path), "")...)
}

// listingByPattern returns the releases whose partly unknown paths fit the file, if they agree on a chart.
func (s search) listingByPattern() []*release.Release {
	users := s.view.patternUsers(s.Path)
	found, _ := s.readUsers(users, s.Path)
	found = append(found, s.installed(slices.Concat(slices.Collect(maps.Values(users))...), s.Path)...)
	if slices.ContainsFunc(found, func(rel *release.Release) bool { return rel.Chart != found[0].Chart || rel.Chart.IsZero() }) {
		return nil
	}
	return found
}

// readUsers returns the users' releases that take values from the file. Those in settings rank above those of deploy tools.
func (s search) readUsers(users map[string][]tool.Key, candidate string) (releases []*release.Release, areConfigured bool) {
	var configured, deployed []*release.Release
	for _, path := range slices.Sorted(maps.Keys(users)) {
		text, err := s.Files.Read(path)
		if err != nil {
			continue
		}
		r := s.in(path).Reader
		r.Wanted, r.Candidate, r.SameFile = users[path], candidate, s.SameFile
		r.Indexed = s.view.record(path).Links
		readWith(toolsFor(s.Files, path, text), r, text)
		s.Findings = append(s.Findings, r.Findings...)
		s.Gaps = append(s.Gaps, r.Gaps...)
		fed := slices.DeleteFunc(r.Releases, func(rel *release.Release) bool { return !drawsOn(rel, s.layerPath()) })
		if isConfig(path) {
			configured = append(configured, fed...)
		} else {
			deployed = append(deployed, fed...)
		}
	}
	if len(configured) > 0 {
		return configured, true
	}
	return deployed, false
}

// drawsOn reports whether a layer of the release, or any key or value in one, is written in a file.
func drawsOn(rel *release.Release, path string) bool {
	for file := range rel.Files() {
		if file == path {
			return true
		}
	}
	return false
}
