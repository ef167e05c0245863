package rules

import (
	"errors"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var chartError = &check.Rule{
	Code:     "chart-error",
	Severity: finding.Error,
	Summary:  "The chart fails whatever your values are.",
	Doc: "A chart that Helm cannot load or parse, or whose schema it cannot compile, is always an error. If the chart's defaults are refused, the finding is an " +
		"error for a release whose layers are all known. Otherwise it is information, as further values may avert it.",
	Unchecked: true,
	Release: func(p *check.Pass) {
		if _, notDownloaded := p.NotDownloaded(); p.LoadErr != nil && !notDownloaded {
			reportUnloadable(p)
		}
		for _, s := range p.Schemas() {
			if p.StopsHelm(s) {
				p.ReportRelease("Helm refuses the chart %s: %s", phrase.Text(s.Part.Helm.Name()), phrase.Error(s.Err)).
					Unchecked(brokenChart).See(source.Span{File: s.Part.Bundle.PathOf("values.schema.json")}, "Helm refuses this file")
			}
		}
		if p.SkippedSilently() {
			p.ReportRelease("some templates fail without values that are not known here, so their manifests are not checked").
				Severity(finding.Information).Unchecked(needsMoreValues)
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		switch {
		case r.NeedsCluster:
			p.ReportRelease("%s needs an answer from the cluster (lookup), so that file is not checked", r.FailingLine()).
				Severity(finding.Information).Unchecked(needsCluster)
		case r.FailsWith(render.Broken):
			p.RejectUnblamed(r, "the chart cannot be rendered: %s", r.Reason()).Severity(finding.Error).Unchecked(brokenChart)
		case r.FailsWith(render.Crashed, render.NotAMap):
			rejectUnrendered(p, r)
		case r.InvalidYAML != nil:
			p.RejectUnblamed(r, "%s, %s does not give valid YAML: %s", r.Rendering(), r.Template(), r.YAMLError())
		case r.InObject():
			p.RejectUnblamed(r, "%s, %s is refused: %s %s", r.Rendering(), r.Field(), r.Validator(), r.Demand())
		}
	},
}

var (
	brokenChart     = &values.Cause{Name: "chart that Helm refuses", Cure: "correct the chart"}
	unreadChart     = &values.Cause{Name: "chart that valuesls cannot load"}
	needsCluster    = &values.Cause{Name: "template that asks the cluster"}
	needsMoreValues = &values.Cause{Name: "template that needs more values", Cure: "add the release's other values with -f, or under releases in .valuesls.yaml"}
)

func reportUnloadable(p *check.Pass) {
	d := p.ReportRelease("%s", phrase.Error(p.LoadErr))
	if refused, ok := errors.AsType[*charts.FileError](p.LoadErr); ok {
		d.Unchecked(brokenChart).See(source.Span{File: refused.Path, Range: source.Line(p.Text(refused.Path), refused.Line)}, "Helm refuses this file")
	} else {
		// Helm may well load a chart that is past our limits, or outside the workspace.
		d.Unchecked(unreadChart).Severity(finding.Warning)
	}
}

func rejectUnrendered(p *check.Pass, r check.Rejection) {
	d := p.RejectUnblamed(r, "%s, the chart does not render: %s", r.Rendering(), r.Reason())
	if mayGetMoreValues := p.Release.Guessed || !p.HasOverrides(); mayGetMoreValues {
		d.Unchecked(needsMoreValues)
	}
}
