package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var repeatedEntry = &check.Rule{
	Code:     "repeated-entry",
	Severity: finding.Error,
	Summary:  "A value repeats a key or a list item of the manifest, and the way in which the release is applied refuses that.",
	Doc: "Server-side apply, which Helm 4 uses, refuses two list items with the same key, such as two variables of one name. " +
		"Kustomize and Flux refuse a key that a template prints twice. Helm 3 alone takes both.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		switch {
		case r.Violates(values.RepeatedKey):
			p.Reject(r, "%s makes %s print %s twice, which Kustomize and Flux refuse", r.Value.Name(), r.Template(), r.Field()).AtKey()
		case r.Violates(values.RepeatedItem):
			p.Reject(r, "%s", r.Objection()).AtKeyOfBlock()
		}
	},
}
