package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var looseNumber = &check.Rule{
	Code:     "loose-number",
	Severity: finding.Information,
	Summary:  "`\"3\"` or `3.0` stands for a whole number.",
	Doc:      "It breaks once the template quotes or compares it.",
	Needs:    check.Manifests,
	Value: func(p *check.Pass, v check.Value) {
		isQuoted := v.Type() == values.String
		if isLoose := isQuoted || strings.Contains(v.Text, "."); !isLoose || !smallWhole.MatchString(v.AsTyped()) {
			return
		}
		n, _ := strconv.ParseFloat(v.AsTyped(), 64)
		if n == 0 && v.IsUsed(tmplindex.Defaulted|tmplindex.Tested) {
			return // the quotes keep it from counting as unset
		}
		if types := p.Types(v.Path); types != nil && !slices.ContainsFunc(types, values.Type.Numeric) {
			return
		}
		hasNumberAsDefault := values.TypeOf(v.Default()).Numeric()
		field, ok := numberField{
			plausibleKey: func(key string) bool {
				return hasNumberAsDefault || strings.HasSuffix(strings.ToLower(key), "replicas")
			},
			matches: func(f kube.Field) bool { return slices.Equal(f.Types, []values.Type{values.Integer}) },
		}.reachedBy(p, v, n)
		if !ok {
			return
		}
		message := check.Msg("%s works only because Helm drops its fraction: %s is a whole number", v, field)
		if isQuoted {
			message = check.Msg("%s is a string, and works only because the template prints it bare: %s is a whole number", v, field)
		}
		p.Report(v, "%s", message).LandsIn(field).Suggest(fix.Respell(v, fix.Number(v, n)))
	},
}
