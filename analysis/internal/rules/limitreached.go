package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var limitReached = &check.Rule{
	Code:      "limit-reached",
	Severity:  finding.Warning,
	Summary:   "A file, chart or render is past a limit.",
	Doc:       "[Architecture](architecture.md#limits) lists the limits.",
	Unchecked: true,
	File: func(p *check.FilePass) {
		check.Relay(p)
		if p.TooLarge != nil {
			p.Report(source.Range{}, "%s, so it is not checked", phrase.Error(p.TooLarge)).Unchecked(pastLimit)
		}
	},
	Release: func(p *check.Pass) {
		for layer, err := range p.SyntaxErrors() {
			if err.Limit {
				p.ReportLayer(layer, err.Range, "%s", phrase.Text(err.Message)).Unchecked(pastLimit)
			}
		}
		if p.TooManyProblems() {
			p.ReportRelease("there are too many mistakes to trace each one; fix these to see the rest").Severity(finding.Information).Unchecked(tooManyMistakes)
		}
		if p.TooManyExperiments() {
			p.ReportRelease("too many values look doubtful to try each one; fix the findings so far to have the rest checked").
				Severity(finding.Information).Unchecked(tooManyMistakes)
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		if r.PassedLimit() {
			p.ReportRelease("%s, so the manifests are not checked", phrase.Text(r.Failure.Message)).Unchecked(pastLimit)
		}
	},
}

var (
	pastLimit       = &values.Cause{Name: "input past a limit"}
	tooManyMistakes = &values.Cause{Name: "too many mistakes to trace", Cure: "fix those reported, and check again"}
)
