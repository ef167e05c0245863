package instance

import (
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Merged returns the values that the templates receive when the user's are these,
// and the names of the parts of the chart that are enabled.
func (in *Instance) Merged(user values.Map) (merged values.Map, enabled map[string]bool, err error) {
	resolved, merged, err := in.merger().Merge(render.WithStandIns(user))
	if err != nil {
		return nil, nil, err
	}
	return merged, partNames(resolved), nil
}

func partNames(resolved *chart.Chart) map[string]bool {
	enabled := map[string]bool{}
	var enable func(*chart.Chart)
	enable = func(c *chart.Chart) {
		enabled[c.ChartFullPath()] = true
		for _, sub := range c.Dependencies() {
			enable(sub)
		}
	}
	enable(resolved)
	return enabled
}

// findEnabledParts returns the names of the parts of the chart that the release installs.
func (in *Instance) findEnabledParts() map[string]bool {
	resolved, err := in.merger().Resolve(render.WithStandIns(in.Values))
	if err != nil {
		return nil // values that do not merge install nothing
	}
	return partNames(resolved)
}

// merger keeps the latest merger with the chart, since the defaults seldom change between edits.
func (in *Instance) merger() *render.Merger {
	type latest struct {
		defaults *charts.Defaults
		*render.Merger
	}
	type key struct {
		helm         release.Helm
		withDefaults bool
	}
	slot := charts.Derive(in.Chart, key{in.Target.Helm, in.Defaults.Own != nil}, func() *atomic.Pointer[latest] { return new(atomic.Pointer[latest]) })
	m := slot.Load()
	if m == nil || m.defaults != in.Defaults {
		m = &latest{in.Defaults, render.NewMerger(in.Chart.Helm, in.Defaults.Own, in.Target.Helm)}
		slot.Store(m)
	}
	return m.Merger
}
