package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

var invalidConfig = &check.Rule{
	Code:     finding.InvalidConfig,
	Severity: finding.Warning,
	Summary:  "A setting in `.valuesls.yaml` is unknown or wrong.",
	File: func(p *check.FilePass) {
		check.RelayPublic(p)
		if p.Path != p.Config.Path {
			return
		}
		codes := p.Codes()
		for _, named := range p.Config.RuleNames {
			if slices.Contains(codes, named.Code) {
				continue
			}
			d := p.Report(named.Range, "there is no rule %s", phrase.Text(named.Code)).Public()
			for _, near := range fix.Resembling(named.Code, codes, fix.SameStem) {
				d.Suggest(fix.Edit("Write "+near, p.Path, source.Edit{Range: named.Range, Text: near}))
			}
		}
	},
}
