package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var oddQuantity = &check.Rule{
	Code:     "odd-quantity",
	Severity: finding.Warning,
	Summary:  "A quantity is accepted, but absurd.",
	Doc: "This covers thousandths or a fraction of a byte, a memory limit of a few bytes, a CPU with the suffix of a size, " +
		"and a suffix without a number, which is zero.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.Violates(values.OddQuantity) {
			p.Reject(r, "%s %s: it lands in %s", r.Value, r.Detail(), r.Field()).Advise()
		}
	},
}
