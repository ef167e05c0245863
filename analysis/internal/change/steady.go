package change

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// IsSteady reports whether a real upgrade has an object, and a field of it, as both sides show them. An empty path asks
// only about the object. It may not if the chart goes by chance, by the revision or by what it looks up in the cluster.
// The only errors are those of a render.
func (c *Comparison) IsSteady(ctx context.Context, o Object, path values.Path) (bool, error) {
	if render.HoldsStandIn(o.Key) {
		return false, nil
	}
	if steady, err := isSteadyIn(ctx, c.Before, o.Key, o.Before, path); !steady {
		return false, err
	}
	// The template that no longer gives an object may still do so once it finds that in the cluster.
	if looksUp(c.After, o.Latest()) {
		return false, nil
	}
	return isSteadyIn(ctx, c.After, o.Key, o.After, path)
}

func isSteadyIn(ctx context.Context, side *trace.Baseline, key Key, o manifest.Object, path values.Path) (bool, error) {
	if o.Value == nil {
		return true, nil
	}
	if looksUp(side, o) {
		return false, nil
	}
	objects, rendered, err := side.ObjectsLater(ctx, o.File)
	if !rendered {
		return false, err
	}
	_, later := byKey(side, objects)
	again := later[key].Value
	return again != nil && (len(path) == 0 || agreeAt(path, again, o.Value)), nil
}

// dataKinds are what charts look up to keep a password, or to run a Job only once.
var dataKinds = []string{"Secret", "ConfigMap"}

// looksUp reports whether the template of an object asks the cluster for something that may decide the object.
func looksUp(side *trace.Baseline, o manifest.Object) bool {
	runsOnce := o.Kind() == "Job" || o.Kind() == "Pod"
	dependsOnData := slices.Contains(dataKinds, o.Kind()) || runsOnce || o.IsCustom()
	return slices.ContainsFunc(side.Instance().Index().LookedUpKinds(o.File), func(kind string) bool {
		return dependsOnData || !slices.Contains(dataKinds, kind)
	})
}
