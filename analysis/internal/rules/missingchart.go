package rules

import (
	"cmp"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingChart = &check.Rule{
	Code:      "missing-chart",
	Severity:  finding.Information,
	Summary:   "A remote chart is not downloaded.",
	Doc:       "Run `valuesls fetch`, or use the editor's download action.",
	Unchecked: true,
	Release: func(p *check.Pass) {
		if ref, ok := p.NotDownloaded(); ok {
			p.ReportRelease("%s is not downloaded, so these values are not checked against it; run: valuesls fetch", phrase.Text(ref.String())).
				Unchecked(chartNotDownloaded).Subject(phrase.Text(cmp.Or(ref.Name, ref.String()))).Fetchable()
		}
	},
}

var chartNotDownloaded = &values.Cause{Name: "chart that is not downloaded", Cure: "run valuesls fetch"}
