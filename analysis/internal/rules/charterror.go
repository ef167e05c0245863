package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
)

var chartError = &check.Rule{
	Code:     "chart-error",
	Severity: finding.Warning,
	Summary:  "The chart fails whatever your values are.",
	Doc: "The finding is a warning if the chart cannot be loaded or parsed. If its defaults are refused, the finding is an " +
		"error for a release whose layers are all known, and otherwise information.",
	Unchecked: true,
	Release: func(p *check.Pass) {
		_, notDownloaded := p.NotDownloaded()
		switch {
		case p.LoadErr != nil && !notDownloaded:
			p.ReportRelease("%s", phrase.Error(p.LoadErr)).Partial()
		case p.FailsForUnknown() && !p.HasSyntaxError() && len(p.Chart.Missing) == 0:
			p.ReportRelease("the chart cannot be rendered without the values that are unknown here, so its manifests are not checked").
				Severity(finding.Information).Partial()
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		switch {
		case r.NeedsCluster:
			p.ReportRelease("%s needs an answer from the cluster (lookup), so that file is not checked", r.FailingLine()).
				Severity(finding.Information).Partial()
		case r.FailsWith(render.Broken):
			p.RejectUnblamed(r, "the chart cannot be rendered: %s", r.Reason()).Severity(finding.Warning).Partial()
		case r.FailsWith(render.Crashed, render.NotAMap):
			rejectUnrendered(p, r)
		case r.InvalidYAML != nil:
			p.RejectUnblamed(r, "%s, %s does not give valid YAML: %s", r.Rendering(), r.Template(), r.YAMLError())
		case r.InObject():
			p.RejectUnblamed(r, "%s, %s is refused: %s %s", r.Rendering(), r.Field(), r.Validator(), r.Demand())
		}
	},
}

func rejectUnrendered(p *check.Pass, r check.Rejection) {
	d := p.RejectUnblamed(r, "%s, the chart does not render: %s", r.Rendering(), r.Reason())
	if mayGetMoreValues := p.Release.Guessed || !p.HasOverrides(); mayGetMoreValues {
		d.Partial()
	}
}
