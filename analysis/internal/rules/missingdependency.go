package rules

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

var missingDependency = &check.Rule{
	Code:      "missing-dependency",
	Severity:  finding.Information,
	Summary:   "A subchart is not under charts/, in the workspace or in a cache.",
	Doc:       "The templates that do not need it are still checked.",
	Needs:     check.Chart,
	Unchecked: true,
	Release: func(p *check.Pass) {
		for _, missing := range p.Chart.Missing {
			name := phrase.Text(strings.TrimSpace(missing.Name + " " + missing.Version))
			command := "helm dependency update " + phrase.Text(filepath.Base(filepath.Dir(missing.Declarer)))
			if missing.Fetchable() {
				command += " (or: valuesls fetch)"
			}
			d := p.ReportRelease("the dependency %s is missing, so what needs it is not checked; run: %s", name, command).
				Partial().See(source.Span{File: missing.Declarer}, "it is declared here")
			if missing.Fetchable() {
				d.Fetchable()
			}
		}
	},
}
