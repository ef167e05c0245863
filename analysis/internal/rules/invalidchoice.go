package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var invalidChoice = &check.Rule{
	Code:     "invalid-choice",
	Severity: finding.Error,
	Summary:  "A value is not one of those allowed.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Violates(values.NotAChoice) {
			p.Reject(r, "%s is not allowed: %s", r.Value, r.Reason()).Advise()
		}
	},
}
