package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var versionedGroup = &check.Rule{
	Code:     "versioned-group",
	Severity: finding.Warning,
	Summary:  "An RBAC rule gives an API version where only the group belongs, and so grants nothing.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, role := range manifest.OfKind(objects, "Role", "ClusterRole") {
			for _, field := range role.At("rules").Find(each, "apiGroups", each) {
				match := apiVersion.FindStringSubmatch(field.Text())
				if match == nil || slices.Contains(manifest.Texts(field.Parent().Items()), match[1]) {
					continue
				}
				flaws = append(flaws, check.Flaw{Field: field, Report: func(p *check.Pass, v check.Value) *check.Draft {
					d := p.Report(v, "an API group has no version, so this grants nothing in %s", titleOf(role))
					if v.Value == field.Text() {
						d.Suggest(fix.Change("Leave out the version", values.SetTo(v.Path, match[1]))).Advise()
					}
					return d
				}})
			}
		}
		return flaws
	},
}

var apiVersion = lazyregexp.New(`^(?:([a-z0-9.-]+)/)?v\d+(?:(?:alpha|beta)\d+)?$`)
