package rules

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
)

var repeatedVariable = &check.Rule{
	Code:     "repeated-variable",
	Severity: finding.Warning,
	Summary:  "A container has two variables of one name.",
	Doc: "The last one wins at first, but an upgrade merges the list by name and can lose both. Server-side apply refuses the " +
		"object: see [repeated-entry](#repeated-entry). A variable that extends the earlier one with `$(NAME)` is left alone.",
	Needs: check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, container := range manifest.Containers(objects) {
			seen := map[string]bool{}
			for _, name := range container.Find("env", each, "name") {
				isExtension := strings.Contains(name.Parent().Child("value").Text(), "$("+name.Text()+")")
				if seen[name.Text()] && !isExtension {
					flaws = append(flaws, check.Flaw{Field: name, Report: func(p *check.Pass, v check.Value) *check.Draft {
						return p.Report(v, "%s is set twice in %s, and only the last one counts", v, name.Parent().Parent())
					}})
				}
				seen[name.Text()] = true
			}
		}
		return flaws
	},
}
