package completion

import (
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// keyReads is what the templates' reads of a key say about its rank.
type keyReads struct {
	count       int
	isCondition bool
	// isOnlyWarnedOf reports a key that is only tested, in a template such as deprecations.yaml.
	isOnlyWarnedOf bool
	// demands holds the guards of each call of required on it.
	demands [][]tmplindex.Guard
}

// readsOf is kept with the chart, as listing the reads of every key would slow each keystroke.
func (r Request) readsOf(key values.Path) keyReads {
	if slices.ContainsFunc(r.Chart.Parts, func(p *charts.Part) bool { return p.Prefix.Equal(key) }) {
		return keyReads{} // every template of a subchart reads its key
	}
	type cacheKey string
	return charts.Derive(r.Chart, cacheKey(key.String()), func() (summary keyReads) {
		warnings := 0
		for _, read := range r.Chart.Index().Reads(key) {
			if len(read.Path) < len(key) {
				continue
			}
			summary.count++
			summary.isCondition = summary.isCondition || read.Use&tmplindex.Condition != 0
			if read.Use&(tmplindex.Required|tmplindex.Defaulted) == tmplindex.Required {
				summary.demands = append(summary.demands, read.Guards)
			}
			if read.Use&^tmplindex.Tested == 0 && strings.Contains(strings.ToLower(path.Base(read.Site.File)), "deprecat") {
				warnings++
			}
		}
		summary.isOnlyWarnedOf = warnings > 0 && warnings == summary.count
		return summary
	})
}
