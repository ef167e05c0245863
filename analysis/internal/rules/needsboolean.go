package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var needsBoolean = &check.Rule{
	Code:     "needs-boolean",
	Severity: finding.Error,
	Summary:  "A string stands where only true or false is accepted.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.ToBoolean) || r.Needs(values.Boolean) {
			rejectType(p, r)
		}
	},
}
