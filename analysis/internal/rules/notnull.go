package rules

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
)

var notNull = &check.Rule{
	Code:     "not-null",
	Severity: finding.Warning,
	Summary:  "`nil` is a string, and deletes nothing.",
	Doc:      "The finding is an error where the string is refused.",
	Needs:    check.Manifests,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.ToNull) {
			p.Reject(r, "%s is a string in YAML, not null: %s", r.Value, r.Reason()).Advise()
		}
	},
	Value: func(p *check.Pass, v check.Value) {
		if !strings.EqualFold(v.AsString(), "nil") {
			return
		}
		toNull := fix.ToNull(v)
		if len(toNull) == 0 {
			return
		}
		if effect := p.Try(toNull[0].Changes...); effect.Changed() {
			diff := effect.Diffs[0]
			p.Report(v, "%s is a string in YAML, not null, and deletes nothing: %s", v, check.Deploys(diff)).LandsIn(diff.Field).Suggest(toNull...)
		}
	},
}
