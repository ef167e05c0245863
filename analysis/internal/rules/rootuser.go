package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var rootUser = &check.Rule{
	Code:     "root-user",
	Severity: finding.Error,
	Summary:  "A container runs as root while `runAsNonRoot` is true, so the kubelet does not start it.",
	Doc:      "One of the two is often a default, of the container or of its pod.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, pod := range manifest.Pods(objects) {
			for _, container := range pod.Containers() {
				inForce := func(key string) manifest.Field {
					if own := container.Child("securityContext", key); own.Value() != nil {
						return own
					}
					return pod.Spec.Child("securityContext", key)
				}
				if user, nonRoot := inForce("runAsUser"), inForce("runAsNonRoot"); user.Value() == int64(0) && nonRoot.Value() == true {
					flaws = append(flaws, check.Flaw{Field: user, Others: []manifest.Field{nonRoot}, Curable: true, Report: reportRoot(user, nonRoot)})
				}
			}
		}
		return flaws
	},
}

func reportRoot(user, nonRoot manifest.Field) func(*check.Pass, check.Value) *check.Draft {
	return func(p *check.Pass, v check.Value) *check.Draft {
		if v.Value == true {
			return p.Report(v, "%s is 0, so with %s the kubelet does not start the container", user, check.WithKey(v))
		}
		d := p.Report(v, "%s is true, so with %s the kubelet does not start the container", nonRoot, check.WithKey(v))
		if v.Path.Key() == "runAsUser" {
			d.Suggest(fix.Change("Set runAsNonRoot to false", values.SetTo(v.Path.Parent().Child("runAsNonRoot"), false)))
		}
		return d
	}
}
