package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/render"
)

var chartRefuses = &check.Rule{
	Code:     "chart-refuses",
	Severity: finding.Error,
	Summary:  "The chart's own `fail` or `required` stops the render.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Fails(render.Refused) && r.Requires == nil && !r.IsLeftToUsers() {
			rejectRefused(p, r)
		}
	},
}

func rejectRefused(p *check.Pass, r check.Rejection) *check.Draft {
	return p.Reject(r, "the chart refuses %s: %s", check.WithKey(r.Value), r.Reason()).AtKeyOfBlock().Advise()
}
