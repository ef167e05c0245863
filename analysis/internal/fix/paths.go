package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Paths lists the places that the chart knows and where a stray key may belong,
// the likeliest first. Names must be at least as close as worst.
func Paths(v instance.Value, worst Likeness) []values.Path {
	searches := []func() []values.Path{
		func() []values.Path { return v.Instance.Aliases(v.Path) },
		func() []values.Path { return Nested(v) },
		func() []values.Path { return renamed(v, Mistyped) },
		func() []values.Path { return sameKeyWithin(v, 1) },
		func() []values.Path { return renamed(v, worst) },
		func() []values.Path { return sameKeyWithin(v, 3) },
	}
	for _, search := range searches {
		if found := slices.DeleteFunc(search(), func(to values.Path) bool { return !Fits(v, to) }); len(found) > 0 {
			return found[:min(len(found), maxNearMisses)]
		}
	}
	return nil
}

func renamed(v instance.Value, worst Likeness) (paths []values.Path) {
	parent := v.Path.Parent()
	for _, near := range Resembling(v.Path.Key(), v.Instance.Keys(parent), worst) {
		paths = append(paths, parent.Child(near))
	}
	return paths
}

// Nested returns the path that a key with dots would be to --set, if the chart has it.
func Nested(v instance.Value) []values.Path {
	in, steps := v.Instance, strings.Split(v.Path.Key(), ".")
	for n := len(steps) - 1; n > 0; n-- {
		block := v.Path.Parent().Child(values.Keys(steps[:n]...)...)
		whole := block.Child(strings.Join(steps[n:], "."))
		// What follows a free-form map is one key: podAnnotations.example.com/role
		inFreeForm := in.Knows(block) && in.Index().IsRead(whole)
		if inFreeForm || in.Knows(whole) {
			return []values.Path{whole}
		}
	}
	return nil
}

// maxSearched bounds the maps that are searched for one key.
const maxSearched = 3000

// keySearch looks for a key in the maps around the one where the user wrote it.
type keySearch struct {
	instance.Value
	maxDistance int
	distances   map[string]int // of the places looked at
	found       []values.Path
}

// sameKeyWithin returns the places, up to so many levels away, where the chart knows the same key.
func sameKeyWithin(v instance.Value, levels int) []values.Path {
	if !v.Instance.MayKnowKey(v.Path.Key()) {
		return nil
	}
	s, parent := keySearch{Value: v, maxDistance: levels, distances: map[string]int{}}, v.Path.Parent()
	for up := range len(parent) + 1 {
		s.search(parent[:len(parent)-up], up)
	}
	slices.SortStableFunc(s.found, func(a, b values.Path) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	return s.found
}

func (s *keySearch) search(block values.Path, distance int) {
	place := block.Child(s.Path.Key())
	if _, seen := s.distances[place.String()]; seen || distance > s.maxDistance || len(s.distances) > maxSearched {
		return
	}
	s.distances[place.String()] = distance
	keys := s.Instance.Keys(block)
	if distance > 0 && slices.Contains(keys, s.Path.Key()) {
		s.found = append(s.found, place)
	}
	for _, key := range keys {
		if s.resemblesOwnBlock(block, key) {
			s.search(block.Child(key), distance)
		} else {
			s.search(block.Child(key), distance+1)
		}
	}
}

// resemblesOwnBlock reports whether a key of block looks like the one that the user's path takes from there.
func (s *keySearch) resemblesOwnBlock(block values.Path, key string) bool {
	parent := s.Path.Parent()
	return len(block) < len(parent) && parent.HasPrefix(block) && likenessOf(key, parent[:len(block)+1].Key()) <= Mistyped
}

// rank prefers the nearer place and, among equals, a map that the user has written too.
func (s *keySearch) rank(to values.Path) int {
	rank := 2 * s.distances[to.String()]
	if _, written := values.Get(s.Instance.Values, to.Parent()); written {
		rank--
	}
	return rank
}

// Fits reports whether a value could stand at another path, and would lose nothing there.
func Fits(v instance.Value, to values.Path) bool {
	index := v.Instance.Index()
	if isTaken(v, to) || to.HasPrefix(v.Path) || !index.IsRead(to) {
		return false
	}
	if def, _ := v.Instance.Default(to); values.Truthy(def) && v.Value != nil && instance.OtherShape(def, v.Value) {
		return false
	}
	table, _ := v.Value.(values.Map)
	for key := range table {
		if index.IsRead(to.Child(key)) {
			return true
		}
	}
	return len(table) == 0
}

// isTaken reports whether the layer has something at a path that v cannot be merged with.
func isTaken(v instance.Value, to values.Path) bool {
	there := v.Layer.Root.Find(to)
	if there == nil {
		return false
	}
	return v.Type() != values.Object || values.TypeOf(there.Value) != values.Object
}
