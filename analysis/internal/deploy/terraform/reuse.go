package terraform

import (
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

// latestPlan keeps a plan between reads, as each file that feeds a release has the root module read again.
type latestPlan struct {
	sync.Mutex
	*plan
}

// planOf returns the plan of the reader's file.
func planOf(r *tool.Reader, text []byte) *plan {
	if r.SameFile != nil {
		if _, isUnsaved := r.Files.Buffer(r.SameFile.Path); isUnsaved { // Its text then stands for that of its other names.
			return newPlan(r)
		}
	}
	latest := tool.Parsed(r.Parses, r.Path, text, func(*latestPlan) *latestPlan { return &latestPlan{} })
	latest.Lock()
	defer latest.Unlock()
	if latest.plan == nil || !latest.isCurrent(r) {
		latest.plan = newPlan(r)
	}
	return latest.plan
}

// isCurrent reports whether the plan still holds for the releases that the reader wants.
func (p *plan) isCurrent(r *tool.Reader) bool {
	return p.stillHold(r) && !slices.ContainsFunc(p.wanted(r), func(i int) bool {
		return slices.ContainsFunc(p.releases[i], func(d *declaration) bool { return !p.holdFor(r, d.inputs) })
	})
}

// wanted returns the indexes of the releases that may need what the reader wants.
func (p *plan) wanted(r *tool.Reader) []int {
	var indexes []int
	takesAll := r.Wanted == nil
	for _, key := range r.Wanted {
		// A key that no release has is the folder of a pattern, or a file that has become an input since.
		indexes, takesAll = append(indexes, p.byInput[key]...), takesAll || p.byInput[key] == nil
	}
	if takesAll {
		indexes = make([]int, len(p.releases))
		for i := range indexes {
			indexes[i] = i
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// indexInputs finds the releases of each input, and the files that matter to those alone.
func (p *planner) indexInputs() {
	p.result.byInput = map[tool.Key][]int{}
	for i, branches := range p.result.releases {
		for _, d := range branches {
			for _, path := range d.inputs {
				p.result.byInput[tool.FileKey(path)] = append(p.result.byInput[tool.FileKey(path)], i)
			}
		}
	}
	for key := range p.result.byInput {
		path := key.Name
		if isParsed := isConfiguration(path) || isVarFile(path) || slices.Contains(p.reader.Choices.VarFiles, path); !isParsed && !p.shapesInstances[path] {
			p.ownVersions[path] = p.versions[path]
			delete(p.versions, path)
		}
	}
}
