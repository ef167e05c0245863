package rules

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingChart = &check.Rule{
	Code:      "missing-chart",
	Severity:  finding.Information,
	Summary:   "A remote chart, or the Git repository of a values file, is not downloaded.",
	Doc:       "Run `valuesls fetch`, or use the editor's download action.",
	Unchecked: true,
	Release: func(p *check.Pass) {
		if ref, ok := p.NotDownloaded(); ok {
			p.ReportRelease("%s is not downloaded, so these values are not checked against it; run: valuesls fetch", phrase.Text(ref.String())).
				Unchecked(chartNotDownloaded).Subject(phrase.Text(cmp.Or(ref.Name, ref.String()))).Fetchable()
		}
		for ref, checkout := range p.GitRefs() {
			holdsValues := slices.ContainsFunc(p.Release.Layers, func(l *release.Layer) bool { return l.Git == ref })
			if holdsValues && !checkout.Downloaded && ref != p.Release.Chart.Git {
				name := phrase.Text(remote.DescribeGit(ref))
				p.ReportRelease("%s is not downloaded, so its values files are not read; run: valuesls fetch", name).
					Unchecked(valuesNotDownloaded).Subject(name).Fetchable()
			}
		}
	},
}

var (
	chartNotDownloaded  = &values.Cause{Name: "chart that is not downloaded", Cure: "run valuesls fetch"}
	valuesNotDownloaded = &values.Cause{Name: "values file in a Git repository that is not downloaded", Cure: "run valuesls fetch, or name a checkout with --source URL=PATH"}
)
