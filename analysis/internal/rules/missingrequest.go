package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
)

var missingRequest = &check.Rule{
	Code:     "missing-request",
	Severity: finding.Warning,
	Summary:  "An autoscaler aims at a share of a request that is not set, and so never scales.",
	Doc:      "A LimitRange of the namespace can supply the request. valuesls sees only one that the same release makes.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		if manifest.OfKind(objects, "LimitRange") != nil {
			return nil
		}
		for _, autoscaler := range manifest.OfKind(objects, "HorizontalPodAutoscaler") {
			target := autoscaler.At("spec", "scaleTargetRef")
			for _, pod := range manifest.Pods(manifest.OfKind(objects, target.Child("kind").Text())) {
				if pod.Spec.Object.Name() == target.Child("name").Text() {
					flaws = append(flaws, metricsWithoutRequest(autoscaler, pod)...)
				}
			}
		}
		return flaws
	},
}

func metricsWithoutRequest(autoscaler manifest.Object, pod manifest.Pod) (flaws []check.Flaw) {
	for _, metric := range autoscaler.At("spec").Find("metrics", each, "resource") {
		resource := metric.Child("name").Text()
		// A limit without a request is also the request.
		lacksRequest := func(within manifest.Field) bool {
			return within.Child("resources", "requests", resource).Value() == nil && within.Child("resources", "limits", resource).Value() == nil
		}
		isShare := metric.Child("target", "type").Text() == "Utilization"
		if !isShare || !lacksRequest(pod.Spec) || !slices.ContainsFunc(pod.Spec.Child("containers").Items(), lacksRequest) {
			continue
		}
		flaws = append(flaws, check.Flaw{Field: metric, Partner: pod.Spec.Object, BlamesSwitch: true, Curable: true, Report: func(p *check.Pass, v check.Value) *check.Draft {
			return p.Report(v, "the autoscaler aims at a share of the %s request, which a container of %s does not set, so it cannot scale on it",
				phrase.Text(resource), titleOf(pod.Spec.Object)).AtKeyOfBlock()
		}})
	}
	return flaws
}
