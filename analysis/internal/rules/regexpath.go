package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var regexPath = &check.Rule{
	Code:     "regex-path",
	Severity: finding.Warning,
	Summary:  "An Ingress for ingress-nginx has a regular expression in a `Prefix` or `Exact` path.",
	Doc: "From version 1.12 on, the controller's webhook refuses that unless `strict-validate-path-type` is off: see `ValidatePathType` in " +
		"[internal/ingress/inspector](https://github.com/kubernetes/ingress-nginx/tree/main/internal/ingress/inspector). " +
		"An Ingress counts as one for ingress-nginx if it has one of its annotations.",
	Needs: check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, ingress := range manifest.OfKind(objects, "Ingress") {
			if !hasAnnotation(ingress, "nginx.ingress.kubernetes.io/") {
				continue
			}
			for _, path := range ingress.At("spec").Find("rules", each, "http", "paths", each, "path") {
				if pathType := path.Parent().Child("pathType"); pathType.Text() != "ImplementationSpecific" && strings.ContainsAny(path.Text(), `()[]|$^*+?\`) {
					flaws = append(flaws, check.Flaw{Field: path, Others: []manifest.Field{pathType}, Curable: true, Report: reportRegexPath})
				}
			}
		}
		return flaws
	},
}

func reportRegexPath(p *check.Pass, v check.Value) *check.Draft {
	d := p.Report(v, "ingress-nginx refuses a regular expression in a path unless its pathType is ImplementationSpecific")
	if v.Parent.Child("pathType") != nil {
		d.Suggest(fix.Change("Set pathType to ImplementationSpecific", values.SetTo(v.Path.Parent().Child("pathType"), "ImplementationSpecific")))
	}
	return d
}

func hasAnnotation(o manifest.Object, prefix string) bool {
	annotations, _ := o.At("metadata", "annotations").Value().(values.Map)
	return slices.ContainsFunc(slices.Collect(maps.Keys(annotations)), func(key string) bool { return strings.HasPrefix(key, prefix) })
}
