package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var needsNumber = &check.Rule{
	Code:     "needs-number",
	Severity: finding.Error,
	Summary:  "A string stands where only a number is accepted.",
	Doc:      "The fix converts a quantity such as `250m` only if the number is exactly the same.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.ToNumber) || r.Needs(values.Number) {
			rejectType(p, r).Suggest(templateFixes(r)...)
		}
	},
}
