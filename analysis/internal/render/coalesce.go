package render

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// coalesce gives what [chartutil.CoalesceValues] does. That copies all values through reflection, which takes
// a fifth of a render. Helm's own functions still merge the maps, and a test holds the result against Helm's.
func (helm3) coalesce(c *chart.Chart, user values.Map) (values.Map, error) {
	merged := values.Clone(user)
	if !addDefaults(c, merged) {
		return chartutil.CoalesceValues(c, user) // for its error
	}
	return merged, nil
}

// addDefaults completes the values of a chart and its subcharts. It reports false if those of a subchart are no map.
func addDefaults(c *chart.Chart, given values.Map) bool {
	for key, def := range values.Clone(c.Values) {
		value, isSet := given[key]
		over, isMap := value.(values.Map)
		under, defaultIsMap := def.(values.Map)
		switch {
		case !isSet:
			given[key] = def
		case value == nil:
			delete(given, key)
		case !isMap || !defaultIsMap: // The value replaces the default whole.
		case hasSubchart(c, key):
			chartutil.MergeTables(over, under) // A null stays, to delete the subchart's default too.
		default:
			chartutil.CoalesceTables(over, under)
		}
	}
	for _, sub := range c.Dependencies() {
		own, isMap := mapAt(given, sub.Name())
		if !isMap {
			return false
		}
		given[sub.Name()] = own
		inheritGlobals(own, given)
		if !addDefaults(sub, own) {
			return false
		}
	}
	return true
}

func hasSubchart(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == name })
}

// mapAt returns the map under a key, or a new one if there is no such key.
func mapAt(table values.Map, key string) (found values.Map, isMap bool) {
	value, isSet := table[key]
	if !isSet {
		return values.Map{}, true
	}
	found, isMap = value.(values.Map)
	return found, isMap
}

// inheritGlobals lays a parent's globals over those of its subchart. Where only one of the two has a map, the subchart keeps what it has.
func inheritGlobals(sub, parent values.Map) {
	own, ownIsMap := mapAt(sub, chartutil.GlobalKey)
	inherited, inheritedIsMap := mapAt(parent, chartutil.GlobalKey)
	if !ownIsMap || !inheritedIsMap {
		return
	}
	for key, value := range inherited {
		over, isMap := value.(values.Map)
		under, takesMap := mapAt(own, key)
		switch {
		case isMap && takesMap:
			own[key] = chartutil.MergeTables(maps.Clone(over), under)
		case !isMap && values.TypeOf(own[key]) != values.Object:
			own[key] = value
		}
	}
	sub[chartutil.GlobalKey] = own
}
