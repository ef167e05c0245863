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
	Doc: "The finding is an error where a schema forbids the key. A field that the API server drops is a warning under " +
		"Helm 3. It is an error under Helm 4, which applies objects on the server.",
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
		p.Reject(r, "%s is not a field of %s, so the API server %s it", phrase.Key(field.Path), field.Parent(), outcome).AtKey().Advise()
	},
}
