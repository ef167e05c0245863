package tool

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// expansion is an environment or a generator row.
type expansion struct{ id, instance string }

// maxExpanded is how many releases the environments or rows of one file may have together.
const maxExpanded = 10_000

var tooManyExpanded = &values.Cause{Name: fmt.Sprintf("file that expands to more than %d releases", maxExpanded), Cure: "split the file"}

// Expand runs read, which declares the releases of one environment, nested file or generator row. id tells it from the
// others at its level, and instance names it for people. It is passed over if the index shows that it needs nothing
// that is wanted, so that the time to check one environment's files does not grow with the number of the others.
func (r *Reader) Expand(id, instance string, read func()) {
	id = r.expansion.id + " " + id
	if needs, isIndexed := r.Indexed.Expansions[id]; isIndexed && r.Wanted != nil && !r.wantsAny(needs) {
		return
	}
	if r.expanded >= maxExpanded {
		r.NotFollowed(source.Span{File: r.Path}, tooManyExpanded)
		return
	}
	outer, declarations, firstNeed := r.expansion, r.declarations, len(r.Needs)
	r.expansion, r.declarations = expansion{id, instance}, 0
	read()
	r.expanded += r.declarations
	r.expansion, r.declarations = outer, declarations
	if r.Expansions == nil {
		r.Expansions = map[string][]Ref{}
	}
	r.Expansions[id] = slices.Clone(r.Needs[firstNeed:])
}

func (r *Reader) wantsAny(needs []Ref) bool {
	return slices.ContainsFunc(needs, func(need Ref) bool { return slices.Contains(r.Wanted, need.Key) })
}

// WantedInputs lists the files that are wanted, and those that a wanted expansion needs. It reports false if any file may be needed.
func (r *Reader) WantedInputs() (paths []string, isNarrowed bool) {
	isOtherKey := func(key Key) bool { return !key.IsFile() }
	if r.Wanted == nil || r.Indexed.Expansions == nil || slices.ContainsFunc(r.Wanted, isOtherKey) {
		return nil, false
	}
	for _, key := range r.Wanted {
		paths = append(paths, key.Name)
	}
	for _, needs := range r.Indexed.Expansions {
		if !r.wantsAny(needs) {
			continue
		}
		for _, need := range needs {
			if need.IsFile() {
				paths = append(paths, need.Name)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), true
}
