package rules

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var keptDefault = &check.Rule{
	Code:     "kept-default",
	Severity: finding.Warning,
	Summary:  "An empty map does not clear the chart's default.",
	Needs:    check.Manifests,
	Value: func(p *check.Pass, v check.Value) {
		if table, isMap := v.Value.(values.Map); !isMap || len(table) > 0 {
			return
		}
		defaults, _ := v.Default().(values.Map)
		if len(defaults) == 0 || v.Path.InList() || !p.PassesThrough(v.Path) {
			return
		}
		if effect := p.Try(values.SetTo(v.Path, nil)); effect.Changed() && !effect.Rejected {
			kept := phrase.Text(phrase.List(slices.Sorted(maps.Keys(defaults)), "and"))
			p.Report(v, "{} clears nothing, as maps merge: the chart's default %s is still deployed; null deletes it", kept).
				LandsIn(effect.Diffs[0].Field).Suggest(fix.Set(v, nil))
		}
	},
}
