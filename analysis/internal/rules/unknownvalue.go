package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unknownValue = &check.Rule{
	Code:     "unknown-value",
	Severity: finding.Information,
	Summary:  "A value, a layer or a step on the way to Helm cannot be worked out.",
	Doc: "valuesls still checks the key above such a value, and the rest of the file. It reports each cause once in a file. " +
		"An encrypted value gets no finding, and the summary counts it apart. " +
		"[Deploy tools](deploy-tools.md) says what is worked out for each tool.",
	Needs:     check.Chart,
	Unchecked: true,
	File: func(p *check.FilePass) {
		for _, gap := range p.Gaps {
			p.Report(gap.Range, "not checked: %s", withCure(gap.Cause)).Unchecked(gap.Cause)
		}
	},
	Release: func(p *check.Pass) {
		for _, gap := range p.Release.Gaps(p.Target.Helm) {
			if gap.Path != nil && isBroken(p, gap.File) {
				continue // the syntax error is why, and has its own finding
			}
			report := func() *check.Draft {
				return p.ReportRelease("not checked: %s", withCure(gap.Cause)).Unchecked(gap.Cause)
			}
			report().At(gap.Span).About(gap.Path)
			if gap.Path == nil {
				report() // a whole layer or a patch may change the values of any file
			} else if declared := p.Release.ID.Declared; declared.File != "" {
				report().At(declared)
			}
		}
	},
}

func isBroken(p *check.Pass, file string) bool {
	for layer := range p.SyntaxErrors() {
		if layer.Root.File == file {
			return true
		}
	}
	return false
}

func withCure(cause *values.Cause) phrase.Text {
	if cause.Cure == "" {
		return phrase.Text(cause.Name)
	}
	return phrase.Text(cause.Name + "; " + cause.Cure)
}
