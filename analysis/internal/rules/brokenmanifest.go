package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var brokenManifest = &check.Rule{
	Code:     "broken-manifest",
	Severity: finding.Error,
	Summary:  "A value makes a template's output invalid YAML.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Breaks() && r.InvalidYAML != nil && !r.IsLeftToUsers() {
			rejectBroken(p, r)
		}
	},
}
