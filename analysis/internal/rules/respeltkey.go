package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var respeltKey = &check.Rule{
	Code:     "respelt-key",
	Severity: finding.Warning,
	Summary:  "A key is a default of the same map in another spelling, so both are deployed.",
	Doc: "A map that the chart passes on whole may take any key. One is doubted only if it differs from a default beside it " +
		"in nothing but case, `_` and `-`, and you leave that default alone.",
	Needs:          check.Manifests,
	Applies:        check.Overrides,
	YieldsTo:       []*check.Rule{unreadKey},
	CoversChildren: true,
	Value: func(p *check.Pass, v check.Value) {
		parent, key := v.Path.Parent(), v.Path.Key()
		addsKey := !v.Path.InList() && v.Value != nil && !v.HasDefault()
		if !addsKey || isProxyVariable(key) {
			return
		}
		def, _ := p.Default(parent)
		defaults, _ := def.(values.Map)
		for _, name := range fix.Resembling(key, slices.Sorted(maps.Keys(defaults)), fix.Recased) {
			meant := parent.Child(name)
			isDefaultKept := defaults[name] != nil && !p.IsSet(meant)
			if !isDefaultKept || p.Knows(v.Path) || !p.PassesThrough(v.Path) {
				continue
			}
			effect := p.Try(values.MoveTo(v.Path, meant))
			if !effect.Changed() || effect.Rejected() {
				continue
			}
			d := p.Report(v, "%s does not replace the chart's default %s: both are deployed", v.Name(), meant).AtKey().Unanimous()
			if span, ok := p.DefaultSpan(meant); ok {
				d.See(span, "the default")
			}
			d.LandsIn(effect.Diffs[0].Field).Suggest(fix.Move(v, meant))
			return
		}
	},
}

// isProxyVariable reports names such as http_proxy, which are set in both cases as programs disagree on which they read.
func isProxyVariable(key string) bool { return strings.HasSuffix(strings.ToLower(key), "_proxy") }
