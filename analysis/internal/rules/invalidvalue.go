package rules

import (
	"cmp"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var invalidValue = &check.Rule{
	Code:     "invalid-value",
	Severity: finding.Error,
	Summary:  "A schema, a CRD or Kubernetes refuses a value for another reason.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Violates(values.Invalid) {
			p.Reject(r, "%s", r.Objection()).Advise()
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		if r.Schema != nil && !r.LacksValue() && r.Violation.Kind != values.Conflict {
			name := cmp.Or(phrase.Path(r.Violation.Path), "its values")
			p.RejectUnblamed(r, "the chart's default for %s is refused here: %s %s", name, r.Validator(), r.Demand())
		}
	},
}
