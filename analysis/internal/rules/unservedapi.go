package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unservedAPI = &check.Rule{
	Code:     "unserved-api",
	Severity: finding.Error,
	Summary:  "An object is of an API version that Kubernetes has removed, or does not have yet.",
	Doc: "If no Kubernetes version is given, this is an error only where none of the supported versions serves the API, and one of " +
		"your values brings the object in. Give an older cluster's version with `--kube-version`, or as `kubeVersion` in `.valuesls.yaml`.",
	Rejection: func(p *check.Pass, r check.Rejection) {
		if !r.Violates(values.Unserved) {
			return
		}
		if r.IsAboutOutput() {
			p.Reject(r, "%s brings in %s, which %s", r.Value.Name(), r.Field().Parent(), r.Detail()).AtKeyOfBlock()
		} else {
			p.Reject(r, "%s %s", phrase.Text(r.Object.Kind()), r.Detail())
		}
	},
	Unblamed: func(p *check.Pass, r check.Rejection) {
		if r.Violation.Kind != values.Unserved {
			return
		}
		d := p.RejectUnblamed(r, "%s, %s gives %s, which %s", r.Rendering(), r.Template(), r.Field().Parent(), r.Detail())
		if p.Server().Version == 0 {
			d.Severity(finding.Information).Unchecked(olderCluster)
		}
	},
}

var olderCluster = &values.Cause{Name: "chart for an unsupported Kubernetes", Cure: "give the cluster's version with --kube-version, or as kubeVersion in .valuesls.yaml"}
