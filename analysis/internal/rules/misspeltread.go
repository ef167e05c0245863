package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var misspeltRead = &check.Rule{
	Code:     "misspelt-read",
	Severity: finding.Warning,
	Summary:  "A template reads a near miss of a key that the defaults define and nothing reads.",
	Doc: "It is not reported if the defaults, a comment in them or the schema have the key as the template spells it. " +
		"The fix is never applied unasked, as the chart's users may have come to set the misspelt key.",
	Needs: check.Render,
	File: func(p *check.FilePass) {
		chart := p.ChartAroundTemplate()
		if chart == nil || len(chart.Chart.Missing) > 0 {
			return // A missing subchart may read the default.
		}
		reported := map[source.Span]bool{}
		for meant := range values.All(chart.Defaults.All) {
			for _, span := range misspeltReadsOf(chart, meant) {
				if span.File != p.Path || reported[span] {
					continue
				}
				reported[span] = true
				edit := source.Edit{Range: span.Range, Text: meant.Key()}
				d := p.InTemplate(span.Range, "the defaults have no such key; did you mean %s, which nothing reads?", meant).About(meant).
					Suggest(fix.LastResort(fix.Edit("Read "+meant.Key(), span.File, edit)))
				if at, ok := chart.DefaultSpan(meant); ok {
					d.See(at, "the default is here")
				}
			}
		}
	},
}

// misspeltReadsOf returns where the templates read a near miss of a default, if nothing reads the default itself.
func misspeltReadsOf(chart *instance.Instance, meant values.Path) (spans []source.Span) {
	if meant.Key() == "" || meant.InList() || chart.Index().IsRead(meant) {
		return nil
	}
	for _, key := range nearMisses(meant.Key(), chart.Index().Keys(meant.Parent())) {
		read := meant.Parent().Child(key)
		if chart.Declares(read) || chart.Commented(read) != nil {
			continue
		}
		for _, m := range chart.Index().MentionsOf(key) {
			if m.Form == tmplindex.Field && m.Site.File != "" && m.Path.Equal(read) {
				spans = append(spans, chart.SpanOf(m.Site))
			}
		}
	}
	return spans
}

// nearMisses returns the keys that differ from one by a slip. Those that differ in a digit, as ipv4 and ipv6 do, are meant to.
func nearMisses(key string, others []string) []string {
	digitsOf := func(word string) string {
		return strings.Join(strings.FieldsFunc(word, func(c rune) bool { return c < '0' || c > '9' }), "")
	}
	return slices.DeleteFunc(fix.Resembling(key, others, fix.Mistyped), func(other string) bool { return digitsOf(other) != digitsOf(key) })
}

// MayMisspell returns a test for the templates in which misspelt-read may find something, given a chart's defaults. It needs no index.
func MayMisspell(defaults values.Map) func(template []byte) bool {
	// Under "with", a template does not spell the parent, so any key may be meant.
	const anyParent = ""
	keysUnder := map[string]map[string]bool{anyParent: {}}
	for path := range values.All(values.Map{"Values": defaults}) {
		parent := path.Parent().Key()
		if keysUnder[parent] == nil {
			keysUnder[parent] = map[string]bool{}
		}
		keysUnder[parent][path.Key()], keysUnder[anyParent][path.Key()] = true, true
	}
	tried := map[[2]string]bool{}
	return func(template []byte) bool {
		for parent, field := range tmplindex.Fields(template) {
			keys, pair := keysUnder[parent], [2]string{parent, field}
			isBuiltIn := parent == anyParent && slices.Contains(builtInObjects, field)
			if keys[field] || isBuiltIn {
				continue
			}
			if _, isKnown := tried[pair]; !isKnown {
				tried[pair] = len(nearMisses(field, slices.Collect(maps.Keys(keys)))) > 0
			}
			if tried[pair] {
				return true
			}
		}
		return false
	}
}

var builtInObjects = []string{"Values", "Release", "Chart", "Files", "Capabilities", "Template", "Subcharts"}
