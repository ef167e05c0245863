package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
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
				Partial().Fetchable()
		}
	},
}
