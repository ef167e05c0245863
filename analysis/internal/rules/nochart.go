package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var noChart = &check.Rule{
	Code:      "no-chart",
	Severity:  finding.Information,
	Summary:   "No chart is known for a values file.",
	Doc:       "Only its YAML is checked. [Configuration](configuration.md#how-a-file-finds-its-chart) lists the ways to link it to a chart.",
	Unchecked: true,
	Release: func(p *check.Pass) {
		switch {
		case p.Chart != nil, p.LoadErr != nil:
		case p.Release.ID.Declared.File == "":
			p.ReportRelease("no chart is known for this file, so only its YAML is checked; " +
				"name one in a first line such as: # valuesls: chart=../charts/web").Unchecked(NoChart)
		default:
			p.ReportRelease("the chart of this release cannot be worked out, so only the YAML of its values is checked").Unchecked(whyNoChart(p.Release))
		}
	},
}

// NoChart is why a file goes unchecked that nothing links to a chart.
var NoChart = &values.Cause{Name: "file without a chart", Cure: "name its chart in a first line such as # valuesls: chart=PATH, or with --chart"}

func whyNoChart(r *release.Release) *values.Cause {
	if len(r.Unfollowed) > 0 {
		return r.Unfollowed[0].Cause
	}
	return NoChart
}
