package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

var fragileNumber = &check.Rule{
	Code:     "fragile-number",
	Severity: finding.Warning,
	Summary:  "A comparison or format in a template works for only one kind of number.",
	Doc:      "`gt .Values.replicas 1.0` fails for `--set`. `eq .Values.n 2` and `printf \"%d\"` fail for a values file.",
	Needs:    check.Render,
	File: func(p *check.FilePass) {
		chart := p.ChartOfTemplate()
		if chart == nil {
			return
		}
		// A helper has one use for each value that it is called with.
		reported := map[source.Span]bool{}
		for _, use := range chart.Index().NumberUses() {
			span := chart.SpanOf(use.Site)
			if span.File == p.Path && !reported[span] {
				reported[span] = true
				p.InTemplate(span.Range, "%s", fragileUse(use)).About(use.Path).Suggest(fix.AnyNumber(chart, use))
			}
		}
	},
}

func fragileUse(use tmplindex.NumberUse) check.Message {
	works, fails, outcome := phrase.Text("a values file"), phrase.Text("--set"), phrase.Text("fails")
	if use.Wants == "int64" {
		works, fails = fails, works
	}
	if use.Func == "printf" {
		outcome = "prints garbage"
	}
	return check.Msg("this %s works when %s comes from %s, and %s when it comes from %s: the two give different kinds of number",
		phrase.Text(use.Func), phrase.Key(use.Path), works, outcome, fails)
}
