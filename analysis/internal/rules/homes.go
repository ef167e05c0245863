package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// homes lists the places that the chart knows and where a stray key may belong,
// the likeliest first. Names must be at least as close as worst.
func (e *exam) homes(s site, worst likeness) []values.Path {
	parent, key := s.path.Parent(), s.path.Key()
	renamed := func(worst likeness) (paths []values.Path) {
		for _, near := range resembling(key, e.Keys(parent), worst) {
			paths = append(paths, parent.Child(near))
		}
		return paths
	}
	for _, candidates := range []func() []values.Path{
		func() []values.Path { return e.aliasesOf(s.path) },
		func() []values.Path { return e.nested(s.path) },
		func() []values.Path { return renamed(slipped) },
		func() []values.Path { return e.sameKeyWithin(s, 1) },
		func() []values.Path { return renamed(worst) },
		func() []values.Path { return e.sameKeyWithin(s, 3) },
	} {
		if found := slices.DeleteFunc(candidates(), func(to values.Path) bool { return !e.fits(s, to) }); len(found) > 0 {
			return found[:min(len(found), maxSuggestions)]
		}
	}
	return nil
}

// aliasesOf returns where a subchart takes its values, if path is its real name.
func (e *exam) aliasesOf(path values.Path) (aliases []values.Path) {
	for _, part := range e.Chart.Parts[1:] {
		if part.Prefix.Parent().Equal(path.Parent()) && part.Helm.Name() == path.Key() && !part.Prefix.Equal(path) {
			aliases = append(aliases, part.Prefix)
		}
	}
	return aliases
}

// nested returns the path that a key with dots would be to --set, if the chart has it.
func (e *exam) nested(path values.Path) []values.Path {
	steps := strings.Split(path.Key(), ".")
	for n := len(steps) - 1; n > 0; n-- {
		// What follows a free-form map, such as annotations, is one key.
		to := path.Parent().Child(values.Keys(steps[:n]...)...)
		if whole := to.Child(strings.Join(steps[n:], ".")); e.Knows(whole) || e.Knows(to) && e.Index.IsRead(whole) {
			return []values.Path{whole}
		}
	}
	return nil
}

// maxExplored bounds the maps that are searched for one key.
const maxExplored = 3000

// sameKeyWithin returns the places, up to so many levels away, where the chart knows the same key.
func (e *exam) sameKeyWithin(s site, levels int) (found []values.Path) {
	parent, key, explored := s.path.Parent(), s.path.Key(), 0
	distances := map[string]int{}
	var explore func(block values.Path, distance int)
	explore = func(block values.Path, distance int) {
		if _, seen := distances[block.Child(key).String()]; seen || distance > levels || explored > maxExplored {
			return
		}
		explored++
		distances[block.Child(key).String()] = distance
		keys := e.Keys(block)
		if distance > 0 && slices.Contains(keys, key) {
			found = append(found, block.Child(key))
		}
		for _, child := range keys {
			if len(block) < len(parent) && block.Equal(parent[:len(block)]) && likenessOf(child, parent[:len(block)+1].Key()) <= slipped {
				explore(block.Child(child), distance) // a lookalike of the map that it is in
			} else {
				explore(block.Child(child), distance+1)
			}
		}
	}
	for up := range len(parent) + 1 {
		explore(parent[:len(parent)-up], up)
	}
	rank := func(to values.Path) int {
		// Among equals, a map that the user has open is the likelier one.
		if _, open := values.Get(e.Values, to.Parent()); open {
			return 2*distances[to.String()] - 1
		}
		return 2 * distances[to.String()]
	}
	slices.SortStableFunc(found, func(a, b values.Path) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}

// fits reports whether a value could stand at another path, and would lose nothing there.
func (e *exam) fits(s site, to values.Path) bool {
	table, isMap := s.Value.(values.Map)
	if there := s.layer.Root.Find(to); there != nil && (!isMap || values.TypeOf(there.Value) != values.Object) || to.HasPrefix(s.path) {
		return false
	}
	def, _ := e.Default(to)
	if values.Truthy(def) && s.Value != nil && otherShape(def, s.Value) {
		return false
	}
	if !e.Index.IsRead(to) {
		return false
	}
	return len(table) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(table)), func(key string) bool { return e.Index.IsRead(to.Child(key)) })
}

// fieldRemedies proposes another name or place for a key that a schema or Kubernetes does not have.
func (e *exam) fieldRemedies(r refusal) (proposals []Proposal) {
	s, parent := r.site, r.site.path.Parent()
	if s.path.Key() != r.Path.Key() {
		return nil
	}
	add := func(to values.Path) {
		if s.layer.Root.Find(to) == nil || values.TypeOf(s.Value) == values.Object {
			if !slices.ContainsFunc(proposals, func(p Proposal) bool { return p.Changes[0].To.Equal(to) }) {
				proposals = append(proposals, move(s, to))
			}
		}
	}
	rename := func(worst likeness) {
		for _, near := range resembling(s.path.Key(), r.Fields, worst) {
			add(parent.Child(near))
		}
	}
	if rename(misspelt); len(proposals) > 0 {
		return proposals
	}
	if r.field != nil {
		for _, to := range e.fieldsNearby(r) {
			add(to)
		}
	}
	for _, to := range e.homes(s, misspelt) {
		add(to)
	}
	if rename(akin); len(proposals) == 0 && r.field != nil {
		for _, block := range e.similarBlocks(parent) {
			add(block.Child(s.path.Key()))
		}
	}
	return proposals
}

// fieldsNearby returns the user's paths for the same field one level down or up in the object.
func (e *exam) fieldsNearby(r refusal) (found []values.Path) {
	key, parent := r.Path.Key(), r.site.path.Parent()
	has := func(block values.Path) bool {
		about, _ := e.Lab.Describe(probe.Field{Object: r.field.Object, Path: block})
		return slices.Contains(about.Fields, key)
	}
	for _, field := range r.Fields {
		if _, open := values.Get(r.field.Object.Value, r.Path.Parent().Child(field)); open && has(r.Path.Parent().Child(field)) {
			found = append(found, parent.Child(field, key))
		}
	}
	if parent.Key() == r.Path.Parent().Key() && len(parent) > 1 && has(r.Path.Parent().Parent()) {
		found = append(found, parent.Parent().Child(key))
	}
	return found
}

// similarBlocks lists the maps near block that are passed through and share a word with its name,
// as a pod's security context does with a container's.
func (e *exam) similarBlocks(block values.Path) (found []values.Path) {
	words := camelWords(block.Key())
	for up := 1; up <= min(2, len(block)); up++ {
		around := block[:len(block)-up]
		for _, key := range e.Keys(around) {
			other := around.Child(key)
			if !other.Equal(block) && e.Uses(other)&tmplindex.Encoded != 0 && slices.ContainsFunc(camelWords(key), func(w string) bool { return slices.Contains(words, w) }) {
				found = append(found, other)
			}
		}
	}
	return found[:min(len(found), maxSuggestions)]
}

var camelWord = regexp.MustCompile(`[A-Za-z][a-z]{3,}`)

func camelWords(key string) []string {
	words := camelWord.FindAllString(key, -1)
	for i, w := range words {
		words[i] = strings.ToLower(w)
	}
	return words
}
