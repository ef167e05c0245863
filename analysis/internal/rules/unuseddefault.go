package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
)

var unusedDefault = &check.Rule{
	Code:           "unused-default",
	Severity:       finding.Hint,
	Summary:        "Nothing reads a key of the chart's own values.yaml.",
	Needs:          check.Render,
	Applies:        check.Defaults,
	CoversChildren: true,
	Value: func(p *check.Pass, v check.Value) {
		switch {
		case v.Path.Key() == "", p.Index().IsRead(v.Path):
		case p.Chart.Helm.Metadata.Type == "library", v.Path[0] == "exports", v.Path[0] == "global": // other charts read these
		case v.Origin != nil, servesAnchors(v):
		default:
			p.Report(v, "nothing in the chart reads %s", v.Path).AtKey().Suggest(fix.RemoveUnread(v))
		}
	},
}
