package rules

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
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
			cause := localDependency
			if missing.Fetchable() {
				cause = remoteDependency
			}
			d := p.ReportRelease("the dependency %s is missing, so what needs it is not checked; %s", name, phrase.Text(cause.Cure)).
				Unchecked(cause).Subject(phrase.Text(missing.Name)).See(source.Span{File: missing.Declarer}, "it is declared here")
			if missing.Fetchable() {
				d.Fetchable()
			}
		}
	},
}

var (
	remoteDependency = &values.Cause{Name: "dependency that is not downloaded", Cure: "run valuesls fetch, or helm dependency update in the chart's folder"}
	localDependency  = &values.Cause{Name: "missing dependency", Cure: "run helm dependency update in the chart's folder"}
)
