package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var needsString = &check.Rule{
	Code:     "needs-string",
	Severity: finding.Error,
	Summary:  "A number or boolean stands where only a string is accepted.",
	Doc: "A Deployment takes `cpu: 4`, but many CRDs do not. Environment variables, annotations, labels and node selectors " +
		"are always strings.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{needsInteger},
	Rejection: func(p *check.Pass, r check.Rejection) {
		switch v := r.Value; {
		case r.FixedBy(finding.Quote) && v.Layer.Route != release.File:
			p.Reject(r, "%s must be set as a string: %s", v, r.Reason())
		case r.FixedBy(finding.Quote):
			p.Reject(r, "%s must be quoted: %s", v, r.Reason())
		case r.FixedBy(finding.AddSuffix):
			p.Reject(r, "%s needs a suffix: %s", v, r.Reason()).Advise()
		case r.FixedBy(finding.AddUnit):
			p.Reject(r, "%s needs a unit: %s", v, r.Reason()).Advise()
		case r.Needs(values.String):
			rejectType(p, r)
		}
	},
	// printf "%s" .Values.port deploys %!s(float64=80).
	Value: func(p *check.Pass, v check.Value) {
		if diff, verb := misformatted(p, v); isStringVerb(verb) {
			reportMisformatted(p, v, diff).Suggest(fix.Quote(v)...)
		}
	},
}
