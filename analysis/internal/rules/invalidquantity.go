package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var invalidQuantity = &check.Rule{
	Code:     "invalid-quantity",
	Severity: finding.Error,
	Summary:  "Kubernetes or the application cannot read a quantity.",
	Doc: "`1gi`, `1 Gi` and `1GiB` have one meaning, and so a safe fix. `512MB` may mean `512Mi` or `512M`, so you choose. " +
		"An application's own syntax comes from an extra schema. The one for JupyterHub, whose spawner takes `3.25G` and " +
		"not `3.25Gi`, is built in.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		switch {
		case !r.Violates(values.BadQuantity):
		case r.HasOwnSyntax():
			p.Reject(r, "%s will be refused: %s", r.Value, r.Reason()).Advise()
		default:
			p.Reject(r, "%s is not a quantity: %s", r.Value, r.Reason()).Advise()
		}
	},
}
