package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/language"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var defaultDataSources = &check.Rule{
	Code:     "default-data-sources",
	Severity: finding.Warning,
	Summary:  "Grafana is given two default data sources for one organisation.",
	Doc: "Grafana then refuses all of its provisioned data sources (`validateDefaultUniqueness` in " +
		"[config_reader.go](https://github.com/grafana/grafana/blob/main/pkg/services/provisioning/datasources/config_reader.go)). " +
		"The rule counts those in one file, and those in the files that one pod mounts, or has a sidecar copy, " +
		"into `provisioning/datasources`.",
	Needs: check.Manifests,
	Release: func(p *check.Pass) {
		var switches []check.Value
		for v := range p.Entries() {
			if _, ok := withoutDefault(v); ok && v.IsEffective() {
				switches = append(switches, v)
			}
		}
		if len(switches) == 0 {
			return
		}
		// Of two that the user wrote, the later is the one too many.
		slices.Reverse(switches)
		objects := p.Manifests().Objects
		pods := manifest.Pods(objects)
		files := slices.DeleteFunc(language.Texts(objects), func(t language.Text) bool { return len(t.DefaultDataSources()) == 0 })
		for _, v := range switches {
			for _, file := range files {
				if reportSecondDefault(p, v, file, readWith(file, files, pods)) {
					return
				}
			}
		}
	},
}

var isDefaultLine = lazyregexp.New(`(?m)^([ \t-]*isDefault: +)true\b`)

// withoutDefault returns a value that makes one data source fewer the default, if this one makes any.
func withoutDefault(v check.Value) (any, bool) {
	if v.Path.Key() == "isDefault" {
		return false, v.Value == true || v.Value == "true"
	}
	text := v.AsString()
	at, ok := lastDefault(text)
	if !ok {
		return nil, false
	}
	return text[:at] + "false" + text[at+len("true"):], true
}

// lastDefault returns the offset of the true in the last "isDefault: true".
func lastDefault(text string) (int, bool) {
	if !strings.Contains(text, "isDefault") {
		return 0, false
	}
	matches := isDefaultLine.FindAllStringSubmatchIndex(text, -1)
	if len(matches) == 0 {
		return 0, false
	}
	return matches[len(matches)-1][3], true
}

// readWith returns the files that Grafana reads together with one, that one included.
func readWith(file language.Text, files []language.Text, pods []manifest.Pod) []language.Text {
	together := []language.Text{file}
	for _, pod := range pods {
		if !isProvisioned(file, pod) {
			continue
		}
		for _, other := range files {
			// Of two files with one name, only one is left in the folder.
			if other.Path.Key() != file.Path.Key() && isProvisioned(other, pod) {
				together = append(together, other)
			}
		}
		break
	}
	return together
}

func isProvisioned(file language.Text, pod manifest.Pod) bool {
	return slices.ContainsFunc(slices.Concat(file.MountsIn(pod), file.CopiesIn(pod)), func(path string) bool {
		return strings.Contains(path, "/provisioning/datasources")
	})
}

func reportSecondDefault(p *check.Pass, v check.Value, file language.Text, together []language.Text) (reported bool) {
	totals := map[string]int{}
	for _, other := range together {
		for organisation, count := range other.DefaultDataSources() {
			totals[organisation] += count
		}
	}
	value, _ := withoutDefault(v)
	change := values.SetTo(v.Path, value)
	for organisation, count := range file.DefaultDataSources() {
		if totals[organisation] < 2 {
			continue
		}
		if after, _ := textWith(p, file, change); after.DefaultDataSources()[organisation] >= count {
			continue
		}
		d := p.Report(v, "%s makes a second data source the default in %s, and Grafana refuses more than one for an organisation", v.Name(), file.Field).
			LandsIn(file.Field).Suggest(fix.Change("Leave the other data source as the default", change))
		if offset, ok := lastDefault(v.AsString()); ok {
			if at, ok := p.LineIn(v, strings.Count(v.AsString()[:offset], "\n")); ok {
				d.At(at)
			}
		}
		return true
	}
	return false
}
