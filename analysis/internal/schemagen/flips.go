package schemagen

import (
	"slices"
	"sort"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A flip changes a value that may steer a template. What goes missing with it depends on the condition.
type flip struct {
	condition
	to any
}

// flipsOf returns the changes that may make a template take another turn on a key.
func flipsOf(k *key, now any) (flips []flip) {
	word, _ := now.(string)
	switch {
	case slices.Contains(k.words, word):
		flips = append(flips, flip{condition{k.path, equals, word}, anyKey}, flip{condition{path: k.path, test: isTrue}, k.emptyValue()})
	case values.Truthy(now):
		flips = append(flips, flip{condition{path: k.path, test: isTrue}, k.emptyValue()})
	default:
		flips = append(flips, flip{condition{path: k.path, test: isFalse}, k.someValue()})
	}
	for _, other := range k.words {
		if other != word {
			flips = append(flips, flip{condition{k.path, differs, other}, other})
		}
	}
	if values.TypeOf(now).Numeric() && k.use&tmplindex.Compared != 0 {
		if values.Equal(now, 1.0) { // templates ask whether there is more than one replica
			return append(flips, flip{condition{k.path, equals, 1.0}, 2.0})
		}
		return append(flips, flip{condition{k.path, differs, 1.0}, 1.0})
	}
	return flips
}

// findConditions gives each landing the conditions under which it happens: the guards that the
// index knows, and the state of each value whose change makes the landing go away.
func (e *experiment) findConditions(s *scenario, landings []*landing) []*landing {
	if len(landings) == 0 {
		return nil
	}
	user := values.Apply(nil, s.changes()...)
	for _, l := range landings {
		l.conditions = appendNew(subchartConditions(e.in, e.part), e.sharedGuards(l, user)...)
	}
	var flips []flip
	for _, k := range e.steering {
		flips = append(flips, flipsOf(k, e.valueAt(user, k.path))...)
	}
	for _, f := range flips {
		if _, mattered := e.breaks[f.String()]; mattered {
			e.tryAlone(s, landings, f)
		}
	}
	// The others are tried in groups. One may hide what another does, so they are grouped in two ways.
	const flipsPerGroup = 32
	groups := 1 + len(flips)/flipsPerGroup
	for _, n := range []int{groups, groups + 1} {
		others := slices.DeleteFunc(slices.Clone(flips), func(f flip) bool {
			_, mattered := e.breaks[f.String()]
			return mattered || !f.isNewsTo(landings)
		})
		for _, group := range deal(others, n) {
			e.tryTogether(s, landings, group)
		}
	}
	for _, l := range landings {
		for i, c := range l.conditions {
			if c.path[0] == "global" { // the subchart's copy also has its own defaults
				l.conditions[i].path = slices.Concat(e.part.Prefix, c.path)
			}
		}
	}
	return landings
}

// sharedGuards returns the guards that the scenario meets, and that every read which may give a landing has.
func (e *experiment) sharedGuards(l *landing, user values.Map) []condition {
	shared := e.guardsOf(l.shows[0], l.path)
	for _, read := range l.shows[1:] {
		own := e.guardsOf(read, l.path)
		shared = slices.DeleteFunc(shared, func(c condition) bool { return !slices.ContainsFunc(own, c.same) })
	}
	return slices.DeleteFunc(shared, func(c condition) bool { return !c.holds(e.valueAt(user, c.path)) })
}

// deal spreads flips over n groups, and over more if that keeps apart two of one value.
func deal(flips []flip, n int) [][]flip {
	groups := make([][]flip, n)
	for i, f := range flips {
		g := i % n
		for g < len(groups) && slices.ContainsFunc(groups[g], func(other flip) bool { return other.path.Overlaps(f.path) }) {
			g++
		}
		if g == len(groups) {
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], f)
	}
	return groups
}

// isKnownToNeed reports whether it is no news that the landing goes away with a flip.
func (l *landing) isKnownToNeed(f flip) bool {
	if l.markedPath().HasPrefix(f.path) {
		return true
	}
	return slices.ContainsFunc(l.conditions, func(c condition) bool {
		if c.path.Equal(f.path) {
			return !c.holds(f.to)
		}
		return c.path.HasPrefix(f.path) && !c.holds(nil)
	})
}

func (f flip) isNewsTo(landings []*landing) bool {
	return slices.ContainsFunc(landings, func(l *landing) bool { return !l.isKnownToNeed(f) })
}

// lostBy returns the landings that go away with the flips for no known reason.
func (e *experiment) lostBy(s *scenario, landings []*landing, flips []flip) (lost []*landing, out output) {
	lost = slices.DeleteFunc(slices.Clone(landings), func(l *landing) bool { return slices.ContainsFunc(flips, l.isKnownToNeed) })
	if len(lost) == 0 || len(flips) == 0 {
		return nil, output{}
	}
	changes := s.changes()
	for _, f := range flips {
		changes = append(changes, values.SetTo(f.path, f.to))
	}
	out, present := e.render(changes), map[string]bool{}
	for _, at := range sightings(out, s.probes, (*probe).nativeStyle) {
		present[at.place()] = true
	}
	return slices.DeleteFunc(lost, func(l *landing) bool { return present[l.place] }), out
}

// tryAlone gives the landings that go away with one flip its condition.
func (e *experiment) tryAlone(s *scenario, landings []*landing, f flip) {
	lost, failed := landings, e.breaks[f.String()]
	if !failed {
		var out output
		lost, out = e.lostBy(s, landings, []flip{f})
		failed = out.failed
	}
	e.breaks[f.String()] = failed
	// A feature that does not render as it is may do so with more values, and then put the landings out of use.
	if !failed || f.switchesOn() {
		depend(lost, f)
	}
}

// switchesOn tells a switch or mode from a made-up value, which may just be of the wrong kind.
func (f flip) switchesOn() bool {
	return f.to == true || f.test == differs
}

func depend(landings []*landing, f flip) {
	for _, l := range landings {
		if !l.isKnownToNeed(f) {
			l.conditions = appendNew(l.conditions, f.condition)
		}
	}
}

// tryTogether makes all the flips at once. As long as a landing goes away, it takes out the first flip that it goes with.
func (e *experiment) tryTogether(s *scenario, landings []*landing, flips []flip) {
	for {
		lost, out := e.lostBy(s, landings, flips)
		if len(lost) == 0 {
			return
		}
		reads := e.readsAt(out.failure)
		isOnFailingLine := func(f flip) bool {
			return slices.ContainsFunc(reads, func(r tmplindex.Read) bool { return r.Path.HasPrefix(f.path) })
		}
		if i := slices.IndexFunc(flips, isOnFailingLine); i >= 0 {
			e.tryAlone(s, landings, flips[i])
			flips = slices.Delete(flips, i, i+1)
			continue
		}
		i := sort.Search(len(flips)-1, func(i int) bool {
			gone, _ := e.lostBy(s, lost, flips[:i+1])
			return len(gone) > 0
		})
		e.tryAlone(s, landings, flips[i])
		// It may take several flips together, as with `if or a b`. Any one of their conditions then keeps the landing.
		if gone, out := e.lostBy(s, lost, flips[:i+1]); !out.failed {
			depend(gone, flips[i])
		}
		flips = slices.Delete(flips, i, i+1)
	}
}
