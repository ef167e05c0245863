package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingRequest = &check.Rule{
	Code:     "missing-request",
	Severity: finding.Warning,
	Summary:  "An autoscaler aims at a share of a request that is not set, and so never scales.",
	Doc: "A LimitRange of the namespace can supply the request, and valuesls sees only one that the same release makes. So the finding " +
		"is information if you only switched the autoscaler on, and the pod has no resources at all.",
	Needs: check.Manifests,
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
		flaws = append(flaws, check.Flaw{
			Field: metric, Others: []manifest.Field{metric.Child("target", "averageUtilization")}, BlamesSwitch: true, Curable: true, Partner: pod.Spec.Object,
			Report: func(p *check.Pass, v check.Value) *check.Draft { return reportMissingRequest(p, v, resource, pod) },
		})
	}
	return flaws
}

func reportMissingRequest(p *check.Pass, v check.Value, resource string, pod manifest.Pod) *check.Draft {
	d := p.Report(v, "the autoscaler aims at a share of the %s request, which a container of %s does not set, so it cannot scale on it",
		phrase.Text(resource), titleOf(pod.Spec.Object)).AtKeyOfBlock()
	hasResources := slices.ContainsFunc(pod.Spec.Find("containers", each, "resources"), func(f manifest.Field) bool { return values.Truthy(f.Value()) })
	if mayBeLeftToLimitRange := v.Value == true && !hasResources; mayBeLeftToLimitRange {
		d.Severity(finding.Information)
	}
	return d
}
