package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
)

var templateError = &check.Rule{
	Code:     "template-error",
	Severity: finding.Error,
	Summary:  "A template fails on a value.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		switch v := r.Value; {
		case r.FixedBy(finding.KeepDefault):
			p.Reject(r, "%s is null, which deletes the chart's default: %s", v, r.Reason()).Advise()
		case r.Fails(render.Runaway, render.TimedOut):
			p.Reject(r, "%s keeps the render from ending: %s", v.Name(), phrase.Text(r.Failure.Message)).AtKeyOfBlock()
		case r.Breaks() && r.Failure != nil && !r.IsLeftToUsers():
			rejectBroken(p, r)
		}
	},
}

func rejectBroken(p *check.Pass, r check.Rejection) *check.Draft {
	return p.Reject(r, "%s breaks the render: %s", check.WithKey(r.Value), r.Reason()).AtKeyOfBlock().Advise()
}
