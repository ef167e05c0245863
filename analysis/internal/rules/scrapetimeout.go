package rules

import (
	"slices"

	"github.com/prometheus/common/model"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
)

var scrapeTimeout = &check.Rule{
	Code:     "scrape-timeout",
	Severity: finding.Warning,
	Summary:  "A scrape's timeout is longer than its interval, so the Prometheus operator leaves the target out.",
	Doc: "The CRDs allow it. The operator refuses it in `CompareScrapeTimeoutToScrapeInterval`, in " +
		"[pkg/prometheus](https://github.com/prometheus-operator/prometheus-operator/tree/main/pkg/prometheus).",
	Needs: check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, o := range manifest.OfKind(objects, "ServiceMonitor", "PodMonitor", "Probe", "ScrapeConfig", "Prometheus", "PrometheusAgent") {
			spec := o.At("spec")
			for _, scrape := range slices.Concat([]manifest.Field{spec}, spec.Find("endpoints", each), spec.Find("podMetricsEndpoints", each)) {
				timeout := scrape.Child("scrapeTimeout")
				for _, interval := range append(scrape.Find("interval"), scrape.Find("scrapeInterval")...) {
					if !isLonger(timeout.Text(), interval.Text()) {
						continue
					}
					flaws = append(flaws, check.Flaw{Field: timeout, Others: []manifest.Field{interval}, Curable: true, Report: func(p *check.Pass, v check.Value) *check.Draft {
						return p.Report(v, "%s has a timeout of %s and an interval of %s, so the operator leaves it out; the timeout must not be longer",
							titleOf(o), phrase.Text(timeout.Text()), phrase.Text(interval.Text()))
					}})
				}
			}
		}
		return flaws
	},
}

func isLonger(a, b string) bool {
	first, firstErr := model.ParseDuration(a)
	second, secondErr := model.ParseDuration(b)
	return firstErr == nil && secondErr == nil && first > second
}
