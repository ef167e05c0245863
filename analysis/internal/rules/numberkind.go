package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
)

var numberKind = &check.Rule{
	Code:     "number-kind",
	Severity: finding.Error,
	Summary:  "A number arrives as the kind that the template cannot compare.",
	Doc: "Every number in a values file is a decimal (float64). A whole number from `--set` is an integer (int64), and so is " +
		"one from Terraform's `set`, Argo CD's `parameters` or helmfile's `set`. If the chart is in the workspace, a second " +
		"fix changes its template, as for fragile-number. The finding is a warning where `printf` deploys text such as " +
		"`%!d(float64=80)`.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{needsInteger},
	Rejection: func(p *check.Pass, r check.Rejection) {
		if !r.FixedBy(finding.OtherNumberKind) {
			return
		}
		message := check.Msg("%s arrives as a decimal (float64), as every number in a values file does, but %s, "+
			"which works only for the integers that --set gives", r.Value, r.Reason())
		if _, isInteger := r.Value.Value.(int64); isInteger {
			message = check.Msg("%s arrives as an integer (int64), as --set makes it, but %s, "+
				"which works only for the decimals that a values file gives; set it in a values file", r.Value, r.Reason())
		}
		p.Reject(r, "%s", message).Suggest(templateFixes(r)...)
	},
	Value: func(p *check.Pass, v check.Value) {
		if diff, verb := misformatted(p, v); verb != 0 && !isStringVerb(verb) {
			reportMisformatted(p, v, diff).Suggest(fix.OtherNumberKind(v)...).Suggest(fix.InTemplates(v)...)
		}
	},
}

func reportMisformatted(p *check.Pass, v check.Value, diff manifest.FieldDiff) *check.Draft {
	kind := phrase.TypeOf(v.Value)
	switch v.Value.(type) {
	case float64:
		kind = "a decimal"
	case int64:
		kind = "an integer"
	}
	return p.Report(v, "%s is %s that the template's printf cannot format: %s", v.Name(), kind, check.Deploys(diff)).
		Severity(finding.Warning).LandsIn(diff.Field)
}
