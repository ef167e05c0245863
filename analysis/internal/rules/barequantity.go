package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var bareQuantity = &check.Rule{
	Code:     "bare-quantity",
	Severity: finding.Hint,
	Summary:  "A quantity is a bare number.",
	Doc:      "Kubernetes takes it, but some CRDs take only strings, and the same block is often copied to one.",
	Needs:    check.Manifests,
	Value: func(p *check.Pass, v check.Value) {
		n, isNumber := v.Value.(float64)
		if !isNumber || v.Style != values.Plain || !values.IsDecimal(v.Text) {
			return
		}
		if strings.Contains(v.Path.Key(), "/") {
			return // a count of devices, such as example.com/gpu, is written bare by everyone
		}
		if types := p.Types(v.Path); types != nil && !slices.Contains(types, values.String) {
			return
		}
		// Both cpu.limit and limits.cpu land in a field named cpu.
		lastKeys := strings.ToLower(v.Path.Parent().Key() + v.Path.Key())
		field, ok := numberField{
			plausibleKey: func(key string) bool { return strings.Contains(lastKeys, strings.ToLower(key)) },
			matches:      func(f kube.Field) bool { return f.Quantity && slices.Contains(f.Types, values.String) },
		}.reachedBy(p, v, n)
		if ok {
			p.Report(v, "%s is a quantity in %s; in quotes it also passes CRDs that take only strings", v, field).
				LandsIn(field).Suggest(fix.Respell(v, v.Text))
		}
	},
}
