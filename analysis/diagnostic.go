package analysis

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
)

// Severity says what will happen to a release.
type Severity int

// The severities, numbered as in LSP.
const (
	Error       Severity = iota + 1 // it will be refused
	Warning                         // it installs, but not as written
	Information                     // it works by luck, or went unchecked
	Hint                            // style
)

// String returns the severity's name in lower case.
func (s Severity) String() string {
	for name, severity := range rules.Severities {
		if Severity(severity) == s {
			return name
		}
	}
	return fmt.Sprintf("severity %d", int(s))
}

// Diagnostic is one mistake, or one reason that something went unchecked.
type Diagnostic struct {
	Location
	Severity Severity
	Rule     string // see [Rules]
	Message  string // plain text, which may hold any of the user's characters
	Key      string // the path of the value that it is about, if any
	Related  []Related
	// Releases names those that it holds for, if the file feeds several.
	Releases []string
	// Sensitive reports a secret on its line or in its fix, so that no excerpt of either may be shown.
	Sensitive bool

	finding rules.Finding
	text    []byte // of the file
	among   int    // how many the file has
}

// Related is a place that proves a diagnostic.
type Related struct {
	Location
	Message string
}

// Rule is a kind of diagnostic.
type Rule struct {
	Code, Summary string
	Severity      Severity // the usual one
	Doc           string   // its page of the manual, in Markdown
}

// Rules lists all rules.
func Rules() []Rule {
	var all []Rule
	for _, page := range rules.Pages() {
		all = append(all, Rule{page.Code, page.Summary, Severity(page.Severity), page.Markdown})
	}
	return all
}

// sighting is a finding in the file, with the releases that have it.
type sighting struct {
	rules.Finding
	releases []int
}

func (v *survey) report() *Report {
	report := &Report{}
	for _, e := range v.exams {
		report.Releases = append(report.Releases, e.Release)
	}
	for _, seen := range v.sightings() {
		report.Partial = report.Partial || seen.Partial
		report.Fetchable = report.Fetchable || seen.Fetchable
		if d, ok := v.diagnostic(seen); ok {
			report.Diagnostics = append(report.Diagnostics, d)
		}
	}
	for i := range report.Diagnostics {
		report.Diagnostics[i].among = len(report.Diagnostics)
	}
	slices.SortStableFunc(report.Diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
	return report
}

// sightings gathers the findings that belong in the file, each once.
func (v *survey) sightings() (all []*sighting) {
	type key struct {
		at            source.Range
		rule, message string
	}
	known := map[key]*sighting{}
	add := func(f rules.Finding, release int) {
		k := key{at: f.Range, rule: f.Rule}
		if f.Layer == nil || f.Rule == rules.MissingValue {
			k.message = f.Message // several such may stand in one place
		}
		if known[k] == nil {
			known[k] = &sighting{Finding: f}
			all = append(all, known[k])
		}
		if seen := known[k]; release >= 0 && (len(seen.releases) == 0 || seen.releases[len(seen.releases)-1] != release) {
			seen.releases = append(seen.releases, release)
		}
		known[k].Severity = min(known[k].Severity, f.Severity)
	}
	for _, f := range v.own {
		add(v.placed(f, &model.Release{}), -1)
	}
	for i, e := range v.exams {
		for _, f := range e.findings {
			if f = v.placed(f, v.found.Releases[i]); f.File == v.path {
				add(f, i)
			}
		}
	}
	return slices.DeleteFunc(all, func(seen *sighting) bool { return seen.Unanimous && len(seen.releases) < v.readers(seen.Finding) })
}

// readers counts the releases that have the layer of a finding.
func (v *survey) readers(f rules.Finding) (n int) {
	for _, release := range v.found.Releases {
		if slices.ContainsFunc(release.Layers, func(l *model.Layer) bool { return l.Span().File == f.File && l.Root.Range == f.Layer.Root.Range }) {
			n++
		}
	}
	return n
}

// placed gives a finding about a whole release a place: where the release is declared, or else the top of
// its last layer. What went unchecked is said in each of its files, as none of them is clean.
func (v *survey) placed(f rules.Finding, release *model.Release) rules.Finding {
	if f.File != "" {
		return f
	}
	switch {
	case release.ID.Declared.File == v.path, release.ID.Declared.File != "" && !f.Partial:
		f.Span = release.ID.Declared
	case f.Partial || len(release.Layers) == 0 || release.Layers[len(release.Layers)-1].Span().File == v.path:
		f.Span = source.Span{File: v.path, Range: source.LineAt(v.text, 0)}
		if release.ID.Declared.File != "" {
			f.Severity = rules.Information // the alarm is raised at the cause
		}
	}
	return f
}

func (v *survey) diagnostic(seen *sighting) (Diagnostic, bool) {
	d := Diagnostic{
		Location: locationOf(seen.Span), Severity: Severity(seen.Severity), Rule: seen.Rule,
		Message: seen.Message, Key: seen.Path.String(), finding: seen.Finding, text: v.text,
		Sensitive: seen.Sensitive || subject.MayShowSecret(v.text, seen.Range.Start),
	}
	chosen := v.found.Config.Severity(d.Rule, v.path, seen.Path)
	if chosen == "off" || ignored(v.text, d.Start, d.Rule) {
		return d, false
	}
	d.Severity = cmp.Or(Severity(rules.Severities[chosen]), d.Severity)
	for _, related := range seen.Related {
		d.Related = append(d.Related, Related{locationOf(related.Span), related.Message})
	}
	if seen.Layer != nil && v.readers(seen.Finding) > 1 {
		for _, i := range seen.releases {
			release := v.found.Releases[i]
			d.Releases = append(d.Releases, cmp.Or(release.Name, filepath.Base(release.ID.Declared.File)))
		}
		slices.Sort(d.Releases)
		d.Releases = slices.Compact(d.Releases)
		d.Message += inReleases(d.Releases)
	}
	return d, true
}

func inReleases(names []string) string {
	const most = 4
	switch n := len(names); {
	case n == 1:
		return " (release " + names[0] + ")"
	case n > most:
		return fmt.Sprintf(" (releases %s and %d more)", strings.Join(names[:most-1], ", "), n-most+1)
	}
	return " (releases " + strings.Join(names, ", ") + ")"
}
