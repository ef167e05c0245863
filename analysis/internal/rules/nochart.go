package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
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
				"name one in a first line such as: # valuesls: chart=../charts/web").Partial()
		default:
			p.ReportRelease("the chart of this release cannot be worked out, so only the YAML of its values is checked").Partial()
		}
	},
}
