package nested

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// DeclaresReleases reports whether a deploy tool makes releases of a rendered object.
func DeclaresReleases(o manifest.Object) bool {
	return deploy.DeclaresReleases(fmt.Appendf(nil, "apiVersion: %v\nkind: %s", o.Value["apiVersion"], o.Kind()))
}

// WithoutValues returns an object without the values that it gives to the releases that it declares.
func WithoutValues(o manifest.Object) manifest.Object {
	if !DeclaresReleases(o) {
		return o
	}
	var removals []values.Change
	for path := range values.All(o.Value) {
		isArgoCD := path.Parent().Key() == "helm" && slices.Contains([]string{"values", "valuesObject", "parameters"}, path.Key())
		if isFlux := path.Equal(values.Keys("spec", "values")); isArgoCD || isFlux {
			removals = append(removals, values.Removal(path))
		}
	}
	slices.Reverse(removals) // The inner ones go first.
	o.Value = values.Apply(o.Value, removals...)
	return o
}
