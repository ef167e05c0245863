package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unknownField = &check.Rule{
	Code:     finding.UnknownField,
	Severity: finding.Error,
	Summary:  "A schema or Kubernetes has no such key.",
	Doc: "The finding is an error where a schema forbids the key. A field that the API server drops is a warning. " +
		"It is an error under server-side apply, which Helm 4 uses.",
	CoversChildren: true,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if !r.Violates(values.UnknownField) {
			return
		}
		if r.Schema != nil {
			p.Reject(r, "%s is not a key that %s allows here", r.Value.Name(), r.Validator()).AtKey().Advise()
			return
		}
		outcome := phrase.Text("refuses")
		if r.Violation.Harmless {
			outcome = "drops"
		}
		field := r.Field()
		if newIn := phrase.Text(r.Violation.NewIn); newIn != "" {
			p.Reject(r, "%s is a field of %s only from Kubernetes %s on, so the API server %s it", phrase.Key(field.Path), field.Parent(), newIn, outcome).AtKey()
			return
		}
		p.Reject(r, "%s is not a field of %s, so the API server %s it", phrase.Key(field.Path), field.Parent(), outcome).AtKey().Advise()
	},
}
