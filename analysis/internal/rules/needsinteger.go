package rules

import (
	"math"
	"slices"
	"strconv"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var needsInteger = &check.Rule{
	Code:     "needs-integer",
	Severity: finding.Error,
	Summary:  "Something else stands where only a whole number is accepted.",
	Doc: "For a fraction, you choose between the whole numbers on either side. The finding is a warning where a " +
		"template's `int` cuts the value without complaint, as it cuts `30s` to 0.",
	Needs:   check.Manifests,
	Applies: check.Overrides,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.ToInteger) || r.Needs(values.Integer) {
			rejectType(p, r).Suggest(templateFixes(r)...)
		}
	},
	Value: func(p *check.Pass, v check.Value) {
		result, lossy := asInt(v.Value)
		if !lossy || values.Equal(v.Default(), v.Value) || !isPrintedAsInt(v) {
			return
		}
		// It is cut if that number would give the same manifests, and another would not.
		if !p.Try(values.SetTo(v.Path, strconv.Itoa(result))).None() {
			return
		}
		if effect := p.Try(values.SetTo(v.Path, float64(result+1))); effect.Changed() {
			diff := effect.Diffs[0]
			p.Report(v, "%s is not a whole number, and the template's int cuts it: %s", v.Name(), check.Deploys(diff)).
				Severity(finding.Warning).LandsIn(diff.Field).Suggest(fix.ToInteger(v)...)
		}
	},
}

// asInt returns what a template's int makes of a value, and whether that loses something.
func asInt(v any) (result int, lossy bool) {
	switch v := v.(type) {
	case float64:
		return int(v), v != math.Trunc(v)
	case string:
		return 0, startsWithDigit(v) && !smallWhole.MatchString(v) && !wholeNumber.MatchString(v)
	}
	return 0, false
}

func isPrintedAsInt(v check.Value) bool {
	converts := func(function string) bool { return function == "int" || function == "int64" || function == "atoi" }
	return slices.ContainsFunc(v.Instance.OwnReads(v.Path), func(r tmplindex.Read) bool {
		return r.Use&tmplindex.Printed != 0 && slices.ContainsFunc(r.Pipeline, converts)
	})
}
