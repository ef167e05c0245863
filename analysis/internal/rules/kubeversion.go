package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

var kubeVersion = &check.Rule{
	Code:     "kube-version",
	Severity: finding.Error,
	Summary:  "The chart's `kubeVersion` rules out the cluster's version, or that version is outside the supported ones.",
	Doc: "Helm refuses such a chart. The finding is information if no version is given and the chart allows none of the supported ones. " +
		"It is also a note on a cluster that is older or newer than those, whose objects are judged by the rules of the nearest one.",
	Needs: check.Chart,
	Release: func(p *check.Pass) {
		version, constraint := p.Server().Version, phrase.Text(phrase.OneLine(p.Chart.Helm.Metadata.KubeVersion, phrase.MaxValue))
		switch isAllowed := p.ChartAllowsKubeVersion(); {
		case !isAllowed && version == 0:
			p.ReportRelease("the chart needs Kubernetes %s, which none of the supported versions is", constraint).
				Severity(finding.Information).Unchecked(olderCluster)
		case !isAllowed:
			p.ReportRelease("the chart needs Kubernetes %s, so Helm refuses it on %s", constraint, phrase.Text(version.String())).
				See(source.Span{File: p.Chart.Bundle.PathOf("Chart.yaml")}, "its kubeVersion")
		case version != 0 && version != version.NearestSupported():
			p.ReportRelease("objects for Kubernetes %s are judged by the APIs that it serves, and otherwise by the rules of %s",
				phrase.Text(version.String()), phrase.Text(version.NearestSupported().String())).Severity(finding.Information)
		}
	},
}
