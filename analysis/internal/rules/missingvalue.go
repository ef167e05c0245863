package rules

import (
	"cmp"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingValue = &check.Rule{
	Code:     "missing-value",
	Severity: finding.Error,
	Summary:  "A value that the chart requires is not set.",
	Doc: "The finding is information in the chart's own values.yaml, which may leave a value to the chart's users. It is " +
		"also information in a file whose release may have further layers.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		var d *check.Draft
		switch v := r.Value; {
		case r.Violates(values.Missing) && r.Schema != nil:
			d = p.Reject(r, "null deletes %s, but %s requires it", v.Name(), r.Validator())
		case r.Violates(values.Missing):
			d = p.Reject(r, "%s leaves %s empty, but %s requires it", v.Name(), r.Field(), r.Validator()).Advise()
		case r.Fails(render.Refused) && r.Requires != nil:
			d = p.Reject(r, "%s must be set: %s", r.Requires, r.Reason()).AtKeyOfBlock()
		case r.IsLeftToUsers() && r.Fails(render.Refused):
			d = rejectRefused(p, r)
		case r.IsLeftToUsers():
			d = rejectBroken(p, r)
		default:
			return
		}
		if r.IsLeftToUsers() {
			d.Severity(finding.Information)
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		switch {
		case r.Schema != nil && r.LacksValue():
			p.RejectUnblamed(r, "%s", schemaDemand(r))
		case r.NeedsCluster, !r.FailsWith(render.Refused):
		case r.Requires != nil:
			p.RejectUnblamed(r, "%s must be set: %s", r.Requires, r.Reason())
		default:
			rejectUnrendered(p, r)
		}
	},
}

func schemaDemand(r check.Rejection) check.Message {
	v := r.Violation
	demand := check.Msg("%s must be set: %s requires it", v.Path, r.Validator())
	if namesAlternatives := v.Kind == values.Missing && v.Detail != ""; namesAlternatives {
		demand = check.Msg("%s needs %s: %s requires it", cmp.Or(phrase.Path(v.Path.Parent()), "this file"), r.Detail(), r.Validator())
	}
	if len(v.Choices) > 0 {
		return check.Msg("%s to be %s", demand, phrase.Choices(v.Choices))
	}
	return demand
}
