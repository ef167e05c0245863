package rendered

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// maxBranches is how many branches of unknown conditions are judged for one release or state file.
const maxBranches = 32

// Branch is one way through the templates that share it. It takes at most one branch of a condition that cannot be
// worked out, with those around it. All others stay unknown, since they may depend on the same thing. nil takes none.
type Branch struct {
	taken []turn

	mutex sync.Mutex
	met   []turn
}

// turn is a branch within a template.
type turn struct {
	template uint64
	offset   int
}

// EachBranch calls evaluate with no branch taken, and then once for each branch of an unknown condition that its templates meet.
func EachBranch(evaluate func(*Branch)) {
	queue, seen := []*Branch{{}}, map[turn]bool{}
	for i := 0; i < len(queue); i++ {
		b := queue[i]
		evaluate(b)
		for _, t := range b.met {
			if !seen[t] && len(queue) <= maxBranches {
				queue, seen[t] = append(queue, &Branch{taken: append(slices.Clip(b.taken), t)}), true
			}
		}
	}
}

// IsAlternative reports whether b takes a branch.
func (b *Branch) IsAlternative() bool { return b != nil && len(b.taken) > 0 }

// Expand is like [tool.Reader.Expand] for the releases of an alternative. It marks those that read adds.
func (b *Branch) Expand(r *tool.Reader, id, instance string, read func()) {
	first := len(r.Releases)
	r.Expand(fmt.Sprint(id, b.taken), strings.TrimPrefix(instance+", one branch", ", "), read)
	// Without a chart, an alternative has nothing to be judged by.
	r.Releases = append(r.Releases[:first], slices.DeleteFunc(r.Releases[first:], func(rel *release.Release) bool { return rel.Chart.IsZero() })...)
	for _, rel := range r.Releases[first:] {
		// Nothing shows that the branch is ever taken, so no value counts as missing in it.
		rel.Alternative, rel.Layers = true, append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "other branches"))
	}
}

func (b *Branch) takenIn(template string) (offsets []int) {
	if !b.IsAlternative() {
		return nil
	}
	for _, t := range b.taken {
		if t.template == maphash.String(seed, template) {
			offsets = append(offsets, t.offset)
		}
	}
	return offsets
}

func (b *Branch) meet(template string, offsets []int) {
	if b == nil {
		return
	}
	b.mutex.Lock() // Later edits may render strings again, from several goroutines.
	defer b.mutex.Unlock()
	for _, offset := range offsets {
		b.met = append(b.met, turn{maphash.String(seed, template), offset})
	}
}
