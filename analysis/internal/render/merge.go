package render

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Merger lays the user's values over a chart's defaults. It is safe for concurrent use.
type Merger struct {
	helm     helm
	chart    *chart.Chart
	switches []values.Path // the conditions and tags
	// resolved holds the results of Helm's dependency processing, which is slow and depends on the switches alone.
	resolved *cache.Table[string, *chart.Chart]
}

// NewMerger returns a merger for the chart with the given defaults.
func NewMerger(c *chart.Chart, defaults values.Map, version release.Helm) *Merger {
	top := copyTree(c)
	eachChart(top, func(c *chart.Chart) { c.Values = charts.DefaultsOf(c, version) })
	top.Values = defaults
	return &Merger{helm: helmOf(version), chart: top, switches: switchesOf(top, nil), resolved: cache.NewTable[string, *chart.Chart]()}
}

// Merge returns the chart with only its enabled subcharts, and the values that its
// templates receive. The chart is shared and must not be changed; the values are the caller's.
func (m *Merger) Merge(user values.Map) (*chart.Chart, values.Map, error) {
	resolved, err := m.Resolve(user)
	if err != nil {
		return nil, nil, err
	}
	merged, err := m.helm.coalesce(resolved, user)
	return resolved, merged, err
}

// Resolve is [Merger.Merge] without the values, whose copy takes most of the time.
func (m *Merger) Resolve(user values.Map) (*chart.Chart, error) {
	key := m.switchState(user)
	if resolved, ok := m.resolved.Get(key); ok {
		return resolved, nil
	}
	resolved, err := m.helm.processDependencies(m.chart, user)
	if err != nil {
		return nil, err
	}
	size := 0
	eachChart(resolved, func(c *chart.Chart) { size += bytesPerValue * countValues(c.Values) })
	m.resolved.Put(key, resolved, size)
	return resolved, nil
}

// bytesPerValue is about what an entry takes in the copy that dependency processing makes of the defaults.
const bytesPerValue = 150

func countValues(table values.Map) int {
	count := len(table)
	for _, value := range table {
		if inner, ok := value.(values.Map); ok {
			count += countValues(inner)
		}
	}
	return count
}

// switchState describes all that the user's values say about conditions and tags.
func (m *Merger) switchState(user values.Map) string {
	var state strings.Builder
	for _, path := range m.switches {
		for i := range path {
			v, ok := values.Get(user, path[:i+1])
			if _, isMap := v.(values.Map); !isMap {
				fmt.Fprintf(&state, "%d %t %#v", i, ok, v)
				break
			}
		}
		state.WriteByte('\n')
	}
	return state.String()
}

// switchesOf lists every path that may enable or disable a subchart.
func switchesOf(c *chart.Chart, prefix values.Path) (paths []values.Path) {
	for _, d := range c.Metadata.Dependencies {
		for _, tag := range d.Tags {
			paths = append(paths, values.Keys("tags", tag), prefix.Child("tags", tag))
		}
		for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
			// A global may be set on any level above.
			for level := range len(prefix) + 1 {
				paths = append(paths, prefix[:level].Child(values.Keys(strings.Split(condition, ".")...)...))
			}
		}
	}
	for _, sub := range c.Dependencies() {
		paths = append(paths, switchesOf(sub, prefix.Child(sub.Name()))...)
		for _, d := range c.Metadata.Dependencies {
			if d.Name == sub.Name() && d.Alias != "" {
				paths = append(paths, switchesOf(sub, prefix.Child(d.Alias))...)
			}
		}
	}
	return paths
}

// copyTree copies as much of a chart as dependency processing changes.
func copyTree(c *chart.Chart) *chart.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = nil
	for _, d := range c.Metadata.Dependencies {
		dependency := *d
		metadata.Dependencies = append(metadata.Dependencies, &dependency)
	}
	copied.SetDependencies()
	for _, sub := range c.Dependencies() {
		copied.AddDependency(copyTree(sub))
	}
	return &copied
}
