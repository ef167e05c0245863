package completion

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// evidence counts the files that set each key of the map at the cursor.
// The file under the cursor never counts: a key that was just deleted there is not wanted for that.
type evidence struct {
	here      map[string]int // in this map of this chart
	similar   map[string]int // in maps that are likely to take the same keys; only where the chart names none
	namesakes map[string]int // in maps of the same name, in any chart
}

func (r Request) evidence(workspace *instance.KeyUse) evidence {
	parent, own := r.Cursor.Parent, r.Files.Resolve(r.File)
	here := []instance.Setters{r.ExampleKeys(parent)}
	var similar []instance.Setters
	for _, place := range append([]Place{{r.Release.Chart, parent}}, r.Also...) {
		here = append(here, workspace.In(instance.SameMap, place.Chart, place.Path))
		if r.namesNoKeys(parent) {
			similar = append(similar, workspace.In(instance.NamesakesInChart, place.Chart, place.Path))
		}
	}
	if r.isNamedByUser(parent) {
		similar = append(similar, workspace.In(instance.FellowEntries, r.Release.Chart, parent))
	}
	return evidence{countFiles(own, here...), countFiles(own, similar...), countFiles(own, workspace.In(instance.Namesakes, r.Release.Chart, parent))}
}

// namesNoKeys reports a map below the top of which the chart names no key, as when it passes the map on whole.
func (r Request) namesNoKeys(path values.Path) bool { return len(path) > 0 && len(r.Keys(path)) == 0 }

// isNamedByUser reports an entry such as extraVolumes.scratch.
func (r Request) isNamedByUser(path values.Path) bool {
	isNestedKey := len(path) > 1 && !values.IsIndex(path[len(path)-1])
	return isNestedKey && r.namesNoKeys(path) && !r.Knows(path)
}

// countFiles counts for each key the files other than own, by the source that knows of most.
func countFiles(own string, sources ...instance.Setters) map[string]int {
	counts := map[string]int{}
	for _, setters := range sources {
		for key, files := range setters {
			n := len(files)
			if slices.Contains(files, own) {
				n--
			}
			if n > counts[key] {
				counts[key] = n
			}
		}
	}
	return counts
}
