package rules

import (
	"regexp"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var literalTemplate = &check.Rule{
	Code:     "literal-template",
	Severity: finding.Warning,
	Summary:  "Braces that are meant for Helm are deployed as they are.",
	Doc:      "Helm does not render values. Only a chart's `tpl` does, for the values that its author chose.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{lostQuotes},
	Value: func(p *check.Pass, v check.Value) {
		text := v.AsString()
		// A longer text may be a file for another program, such as the values of a further chart.
		if !strings.Contains(text, "{{") || strings.Contains(strings.TrimSpace(text), "\n") {
			return
		}
		action := readsHelmObject.FindString(text)
		if _, isTemplated := templatingRead(v); isTemplated || action == "" || !p.Manifests().Prints(action) {
			return
		}
		diff, found := p.Try(values.SetTo(v.Path, trace.Marker)).Find(func(d manifest.FieldDiff) bool {
			// An embedded file or an operator may render it later.
			return d.WasText(text) && !d.WasText("\n") && !d.Object.IsCustom()
		})
		if found {
			p.Report(v, "the chart does not run %s through tpl, so its {{ }} reach %s as they are", v.Name(), diff.Field).LandsIn(diff.Field)
		}
	},
}

var readsHelmObject = regexp.MustCompile(`\{\{-? *\$?\.(Release|Values|Chart)\.[^}]*\}\}`)
