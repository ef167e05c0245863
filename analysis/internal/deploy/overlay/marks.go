package overlay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const markPrefix = "valuesls-part-"

// mark returns a key that stands for the parts. They must be marked in the order in which Kustomize applies them.
func (t *tree) mark(parts ...Part) string {
	t.marked = append(t.marked, parts)
	return markPrefix + strconv.Itoa(len(t.marked)-1)
}

// markOperation returns the operation of a JSON patch that leaves a mark for the parts.
func (t *tree) markOperation(parts ...Part) values.Map {
	return values.Map{"op": "add", "path": "/" + t.mark(parts...), "value": ""}
}

// hide records a step that is not followed, and may change the objects that a selector matches. A nil selector matches all.
func (l level) hide(selector any, at source.Span, cause *values.Cause) {
	if selector == nil {
		selector = values.Map{"name": ".*"}
	}
	l.lacksParts = true
	l.listPatch("patches", Patch{Target: selector}, l.toJSON([]any{l.markOperation(Part{hidden: &hiddenStep{at, cause}})}))
}

// partsOf returns the parts whose marks an object has, as a key of its own or as an annotation.
func (t *tree) partsOf(output values.Map) (parts []Part) {
	found, _ := values.Get(output, values.Keys("metadata", "annotations"))
	annotations, _ := found.(values.Map)
	var marks []int
	for _, table := range []values.Map{output, annotations} {
		for key := range table {
			number, isMark := strings.CutPrefix(key, markPrefix)
			if i, err := strconv.ParseUint(number, 10, 31); isMark && err == nil && int(i) < len(t.marked) {
				marks = append(marks, int(i))
			}
		}
	}
	slices.Sort(marks)
	for _, i := range slices.Compact(marks) {
		parts = append(parts, t.marked[i]...)
	}
	// A patch that replaces a whole object takes the earlier marks with it.
	if len(parts) > 0 && !parts[0].IsWhole() && !parts[0].Generated {
		return nil
	}
	return parts
}
