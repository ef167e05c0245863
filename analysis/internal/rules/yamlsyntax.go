package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
)

var yamlSyntax = &check.Rule{
	Code:     finding.YAMLSyntax,
	Severity: finding.Error,
	Summary:  "Helm cannot read the file.",
	Doc:      "valuesls still checks the rest of the file, as far as it can be read.",
	File:     check.Relay,
	Release: func(p *check.Pass) {
		for layer, err := range p.SyntaxErrors() {
			if err.Limit {
				continue
			}
			d := p.ReportLayer(layer, err.Range, "%s", phrase.Text(err.Message))
			if err.Repair != nil {
				d.Suggest(fix.Edit(err.Title, layer.Root.File, err.Repair...))
			}
		}
	},
}
