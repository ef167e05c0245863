package rules

import (
	"cmp"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var conflictingValues = &check.Rule{
	Code:     finding.ConflictingValues,
	Severity: finding.Error,
	Summary:  "A value is refused together with another one.",
	Doc:      "The other one is often a default, because your maps merge with the chart's and only `null` deletes a key.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Violates(values.Conflict) {
			p.Reject(r, "%s", r.Objection()).AtKeyOfBlock().Advise()
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		if r.Schema != nil && !r.LacksValue() && r.Violation.Kind == values.Conflict {
			p.RejectUnblamed(r, "%s %s, says %s", cmp.Or(phrase.Path(r.Violation.Path), "the values"), r.Detail(), r.Validator())
		}
	},
}
