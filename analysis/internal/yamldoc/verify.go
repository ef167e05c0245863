package yamldoc

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// expected returns the value of the document once the changes are made. Base stays, even if empty.
func (e *editor) expected(root any, changes []values.Change) any {
	const key = "" // Apply wants a map at the top
	rebased := slices.Clone(changes)
	for i, c := range rebased {
		rebased[i].Path, rebased[i].To = values.Keys(key).Child(c.Path[len(e.base):]...), values.Keys(key).Child(c.To[len(e.base):]...)
	}
	old, _ := values.Get(root, e.base)
	base, ok := values.Apply(values.Map{key: old}, rebased...)[key]
	if !ok {
		base = emptyLike(old)
	}
	return withValue(root, e.base, base)
}

// withValue returns a copy of root that has v at path.
func withValue(root any, path values.Path, v any) any {
	return values.Apply(values.Map{"": root}, values.SetTo(values.Keys("").Child(path...), v))[""]
}

func emptyLike(v any) any {
	if values.TypeOf(v) == values.Array {
		return []any{}
	}
	return values.Map{}
}

// verify checks that the document now has the wanted value. Away from the
// changed paths, the aliases below base of a changed anchor may have changed along.
func (e *editor) verify(before *values.Node, want any, changes []values.Change) error {
	if e.root.Value == nil && !hasMembers(want) && values.TypeOf(want).Collection() {
		return nil // Helm takes an empty file for an empty map
	}
	unexpected := differences(nil, e.root.Value, want)
	if len(unexpected) > 0 && !touchesAnchor(before, changes) {
		return errChangesOthers
	}
	for _, path := range unexpected {
		aliased := isAliased(before, path) || isAliased(e.root, path)
		if touches(changes, path) || !aliased {
			return errChangesOthers
		}
		if !path.HasPrefix(e.base) {
			return ErrSharedAnchor
		}
	}
	return nil
}

// touches reports whether a change is at, above or below path.
func touches(changes []values.Change, path values.Path) bool {
	return slices.ContainsFunc(changes, func(c values.Change) bool {
		return c.Path.Overlaps(path) || (c.Op == values.Move && c.To.Overlaps(path))
	})
}

// touchesAnchor reports whether a change reaches, in its own place, a value that aliases repeat.
func touchesAnchor(root *values.Node, changes []values.Change) bool {
	for n := range root.All() {
		if n.Aliased && touches(changes, n.Path()) {
			return true
		}
	}
	return false
}

// differences returns the deepest paths at which two values differ.
func differences(at values.Path, a, b any) []values.Path {
	if values.Equal(a, b) {
		return nil
	}
	x, _ := a.([]any)
	y, _ := b.([]any)
	if !values.TypeOf(a).Collection() || values.TypeOf(a) != values.TypeOf(b) || len(x) != len(y) {
		return []values.Path{at}
	}
	var paths []values.Path
	for step, item := range members(a) {
		if other, ok := values.Get(b, values.Path{step}); ok {
			paths = append(paths, differences(at.Child(step), item, other)...)
		} else {
			paths = append(paths, at.Child(step))
		}
	}
	for step := range members(b) {
		if _, ok := values.Get(a, values.Path{step}); !ok {
			paths = append(paths, at.Child(step))
		}
	}
	return paths
}

// isAliased reports whether path leads through an alias, or through what one repeats.
func isAliased(n *values.Node, path values.Path) bool {
	for _, step := range path {
		n = n.Child(step)
		if n != nil && (n.Origin != nil || n.Aliased) {
			return true
		}
	}
	return false
}
