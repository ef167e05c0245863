package deploy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// The share of a file's keys that a chart must know to be its chart. Less will
// do where the file's path names the chart.
const (
	clearMatch = 0.75
	namedMatch = 0.5
	// maxMatches is how many charts may fit before the keys count as too common to tell anything.
	maxMatches = 8
)

// guess links a values file by convention: to the chart that encloses it, or else to the one that its keys match.
func (s search) guess(path string, layers []*release.Layer) *release.Release {
	rel := &release.Release{Chart: release.ChartRef{Path: enclosingChart(s.Files, path)}, Layers: layers, Guessed: true}
	if i := slices.IndexFunc(layers, func(l *release.Layer) bool { return l.Span().File == s.layerPath() }); rel.Chart.Path == "" && i >= 0 {
		rel.Chart.Path = s.matchingChart(path, layers[i].Root)
		if rel.Chart.Path != "" {
			// We do not know what installs the file, and that may pass other values too.
			rel.Layers = slices.Insert(layers, 0, release.OpaqueLayer(source.Span{File: s.layerPath()}, "other values"))
		}
	}
	return rel
}

func (s search) guessForFile(text []byte) *release.Release {
	load, isInChart := s.Load, enclosingChart(s.Files, s.Path) != ""
	if !isInChart {
		load = s.LoadInput // Its keys choose the chart, so an outline needs them too.
	}
	return s.guess(s.Path, []*release.Layer{load(s.unlistedFile(text, isInChart))})
}

// isOnlyConsulted reports whether the releases merely look things up in a values file, which may then be meant for another chart:
//
//	host = yamldecode(file("../clusters/eu/values.yaml")).ingress.host
func (s search) isOnlyConsulted(releases []*release.Release, text []byte) bool {
	for _, rel := range releases {
		for _, l := range rel.Layers {
			if l.Span().File == s.layerPath() {
				return false
			}
			for n := range l.Root.All() {
				if !n.KeyRange.Empty() && n.KeySpan().File == s.layerPath() {
					return false
				}
			}
		}
	}
	return looksLikeValues(s.Files, s.Path, text)
}

// guessBeside returns the guess for the file, if that is a chart which none of the releases has.
func (s search) guessBeside(releases []*release.Release, text []byte) []*release.Release {
	guess := s.guessForFile(text)
	if guess.Chart.IsZero() || slices.ContainsFunc(releases, func(rel *release.Release) bool { return rel.Chart == guess.Chart }) {
		return nil
	}
	return []*release.Release{guess}
}

func (s search) matchingChart(path string, root *values.Node) string {
	known := map[string]int{}
	for _, n := range root.Children {
		for _, chart := range s.view.saved.chartsByKey()[n.KeyText] {
			known[chart]++
		}
	}
	var named, others []string
	for chart, count := range known {
		switch share := float64(count) / float64(len(root.Children)); {
		case share >= namedMatch && namesChart(strings.TrimPrefix(path, s.Root), chart):
			named = append(named, chart)
		case count >= 2 && share > namedMatch && knowsDistinctiveKeys(s.Files.Saved(), chart, root):
			others = append(others, chart)
		}
	}
	if len(named) > 0 {
		return s.bestMatch(named, root, namedMatch)
	}
	return s.bestMatch(others, root, clearMatch)
}

// commonKeys are those of "helm create" and the like, which tell nothing of the chart that a file is for.
var commonKeys = strings.Fields(`affinity autoscaling env extraEnv fullnameOverride global image imagePullSecrets ingress
	livenessProbe nameOverride nodeSelector persistence podAnnotations podLabels podSecurityContext rbac readinessProbe
	replicaCount replicas resources securityContext service serviceAccount tolerations volumeMounts volumes`)

// knowsDistinctiveKeys reports whether a chart knows half of the file's other keys, allowing for typing errors.
func knowsDistinctiveKeys(files source.Files, chart string, root *values.Node) bool {
	keys, balance := slices.Concat(topKeys(files, chart), dependencies(files, chart)), 0
	for _, n := range root.Children {
		switch {
		case slices.Contains(commonKeys, n.KeyText):
		case slices.ContainsFunc(keys, func(key string) bool { return levenshtein.ComputeDistance(key, n.KeyText) <= min(2, len(key)/4) }):
			balance++
		default:
			balance--
		}
	}
	return balance >= 0
}

// namesChart reports whether the chart's name is a whole word of path.
func namesChart(path, chart string) bool {
	words := strings.NewReplacer(string(filepath.Separator), "-", ".", "-", "_", "-")
	return strings.Contains("-"+words.Replace(path), "-"+words.Replace(filepath.Base(chart))+"-")
}

// bestMatch returns the one chart that knows the largest share of the keys, and at least the given one.
func (s search) bestMatch(charts []string, root *values.Node, least float64) string {
	if len(charts) > maxMatches {
		return ""
	}
	best, most := "", 0.0
	for _, chart := range charts {
		switch share := s.knownShare(chart, root); {
		case share > most:
			best, most = chart, share
		case share == most:
			best = ""
		}
	}
	if most < least {
		return ""
	}
	return best
}

// knownShare looks at the first two levels of keys, where the chart's defaults tell what belongs there.
func (s search) knownShare(chart string, root *values.Node) float64 {
	var defaults *values.Node
	if text, err := s.Files.Read(ownValues(chart)); err == nil {
		defaults = s.Parses.YAML(ownValues(chart), text).Documents[0].Root
	}
	known, total := 0, 0
	for _, n := range root.Children {
		total++
		if slices.Contains(s.view.saved.chartsByKey()[n.KeyText], chart) {
			known++
		}
		if d := defaults.Child(n.Step); tool.Is(d, values.Object) && len(d.Children) > 0 && tool.Is(n, values.Object) {
			for _, inner := range n.Children {
				total++
				if d.Child(inner.Step) != nil {
					known++
				}
			}
		}
	}
	return float64(known) / float64(total)
}

// chartsByKey maps the top-level keys of the charts' values, and the names of their dependencies, to the charts.
func chartsByKey(files source.Files, charts []string) map[string][]string {
	byKey := map[string][]string{}
	for _, chart := range charts {
		if parent := filepath.Dir(chart); filepath.Base(parent) == "charts" && slices.Contains(charts, filepath.Dir(parent)) {
			continue // A subchart gets its values through its parent.
		}
		keys := slices.Concat(topKeys(files, chart), dependencies(files, chart))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			byKey[key] = append(byKey[key], chart)
		}
	}
	return byKey
}

// topKeys does not parse, as a workspace may hold hundreds of large charts.
func topKeys(files source.Files, chart string) []string {
	text, _ := files.Read(ownValues(chart)) // A chart need not have defaults.
	var keys []string
	for line := range bytes.Lines(withoutBOM(text)) {
		if key, _, ok := bytes.Cut(line, []byte(":")); ok && len(key) > 0 && !bytes.ContainsAny(key[:1], " \t#-") {
			keys = append(keys, string(bytes.Trim(key, `"'`)))
		}
	}
	return keys
}

// dependencies returns the keys under which a chart passes values to its subcharts.
func dependencies(files source.Files, chart string) []string {
	text, _ := files.Read(filepath.Join(chart, "Chart.yaml")) // An unreadable chart matches nothing.
	var names []string
	for _, d := range tool.Items(yamldoc.Parse(text).Documents[0].Root, "dependencies") {
		for _, key := range []string{"alias", "name"} {
			if name := d.Child(key); name != nil {
				names = append(names, name.Text, "global")
				break
			}
		}
	}
	return names
}
