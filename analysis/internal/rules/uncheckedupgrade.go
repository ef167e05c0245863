package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var uncheckedUpgrade = &check.Rule{
	Code:      finding.UncheckedUpgrade,
	Severity:  finding.Information,
	Summary:   "A release cannot be compared with what it was at the revision.",
	Doc:       "`check --since` needs the objects of both sides to judge an upgrade. `--download` also gets the charts that the revision names.",
	Unchecked: true,
	Upgrade: func(p *check.Pass, u check.Upgrade) {
		if cause := whyNotCompared(p, u); cause != nil {
			p.ReportRelease("the upgrade is not checked: %s", withCure(cause)).Unchecked(cause)
		}
	},
}

var (
	earlierChartMissing = &values.Cause{Name: "release whose chart at the revision is not at hand", Cure: "add --download"}
	sideNotRendered     = &values.Cause{Name: "release that does not render in full on both sides"}
	staleSubchart       = &values.Cause{
		Name: "dependency of which charts/ holds only one of the two versions",
		Cure: "delete its archive from charts/, and add --download",
	}
)

func whyNotCompared(p *check.Pass, u check.Upgrade) *values.Cause {
	switch {
	case len(p.Chart.Missing) > 0, p.HasSyntaxError():
		return nil // Another finding says so.
	case u.Installed.Chart == nil, len(u.Installed.Chart.Missing) > 0:
		return earlierChartMissing
	case u.Comparison == nil, len(u.Uncompared) > 0:
		return sideNotRendered
	case u.HasStaleSubchart():
		return staleSubchart
	}
	return nil
}
