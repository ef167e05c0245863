package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
)

var missingSelector = &check.Rule{
	Code:     "missing-selector",
	Severity: finding.Warning,
	Summary:  "A spread constraint has no `labelSelector`, so it counts no pods and spreads nothing.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, pod := range manifest.Pods(objects) {
			for _, constraint := range pod.Spec.Find("topologySpreadConstraints", each) {
				if constraint.Child("labelSelector").Value() != nil {
					continue
				}
				flaws = append(flaws, check.Flaw{Field: constraint, Curable: true, Report: func(p *check.Pass, v check.Value) *check.Draft {
					return p.Report(v, "this constraint has no labelSelector, so it counts no pods and does not spread %s", titleOf(constraint.Object)).AtKeyOfBlock()
				}})
			}
		}
		return flaws
	},
}
