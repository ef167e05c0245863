package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var featureGate = &check.Rule{
	Code:           "feature-gate",
	Severity:       finding.Information,
	Summary:        "A field is dropped unless the cluster switches on a feature gate.",
	Doc:            "The field's value is not validated, as the API server drops it first.",
	CoversChildren: true,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Violates(values.Gated) {
			p.Reject(r, "%s is dropped from %s: it %s", phrase.Key(r.Violation.Path), r.Field().Parent(), r.Detail()).Severity(finding.Information).AtKey()
		}
	},
}
