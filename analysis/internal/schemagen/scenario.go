package schemagen

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// switchKey is what charts call the switch of a block.
const switchKey = "enabled"

// A scenario is the defaults with some switches set and some keys marked.
type scenario struct {
	base     []values.Change // what it takes for the template to print anything
	switches []values.Change
	probes   []*probe
	broke    map[*probe]bool // whose markers the template cannot take
}

func (s *scenario) changes() []values.Change {
	changes := slices.Concat(s.base, s.switches)
	for _, p := range s.probes {
		changes = append(changes, p.change(p.nativeStyle()))
	}
	return changes
}

// valueAt returns what the templates get at path, where the user's values are these.
func (e *experiment) valueAt(user values.Map, path values.Path) any {
	value, isSet := values.Get(user, path)
	if isSet {
		return value
	}
	for n := 1; n < len(path); n++ {
		if above, isSet := values.Get(user, path[:n]); isSet && values.TypeOf(above) != values.Object {
			return nil
		}
	}
	def, _ := e.in.Default(path)
	return def
}

// plan returns a scenario for as many of the probes as go together.
// Without maySwitch, it changes no switch beyond the opening.
func (e *experiment) plan(pending []*probe, maySwitch bool) *scenario {
	s, wanted := &scenario{broke: map[*probe]bool{}}, slices.Clone(e.opening)
	take := func(p *probe, needs []condition) bool {
		// A marker counts as true, and so do the blocks around it.
		needs = append(needs, condition{path: p.path, test: isMarked})
		fits := !slices.ContainsFunc(needs, func(c condition) bool { return slices.ContainsFunc(wanted, c.excludes) })
		if fits {
			s.probes, wanted = append(s.probes, p), appendNew(wanted, needs...)
		}
		return fits
	}
	var unlikely []*probe
	for _, p := range pending {
		ways := e.waysToShow(p, maySwitch)
		if len(ways) == 0 {
			unlikely = append(unlikely, p)
		}
		for _, needs := range ways {
			if take(p, needs) {
				break
			}
		}
	}
	for _, p := range unlikely { // guards are one way to reach a read, and the defaults may take another
		take(p, nil)
	}
	// What the template requires stays set after it has landed.
	for _, p := range e.required {
		if !s.marks(p.path) {
			s.base = append(s.base, p.change(p.nativeStyle()))
		}
	}
	e.setSwitches(s, e.opening)
	s.base, s.switches = append(s.base, s.switches...), nil
	e.setSwitches(s, wanted)
	return s
}

// setSwitches makes a scenario meet the conditions that its markers do not.
func (e *experiment) setSwitches(s *scenario, conditions []condition) {
	user := values.Apply(nil, s.base...)
	for _, c := range conditions {
		isMetByMarker := c.test == isMarked || (c.test == isTrue && s.marks(c.path))
		if !isMetByMarker && !c.holds(e.valueAt(user, c.path)) {
			s.switches = append(s.switches, values.SetTo(c.path, e.valueFor(c)))
			user = values.Apply(user, s.switches[len(s.switches)-1])
		}
	}
}

func (s *scenario) marks(path values.Path) bool {
	return slices.ContainsFunc(s.probes, func(p *probe) bool { return p.path.HasPrefix(path) })
}

// waysToShow returns sets of conditions, each of which may bring a probe's marker into the output.
func (e *experiment) waysToShow(p *probe, maySwitch bool) (ways [][]condition) {
	for _, read := range p.shows {
		way := slices.DeleteFunc(e.guardsOf(read, p.path), func(c condition) bool {
			isSettled := slices.ContainsFunc(e.opening, c.same) || slices.ContainsFunc(e.opening, c.excludes)
			return isSettled || (p.isRepeated && e.needsOtherValue(c))
		})
		if !maySwitch {
			if e.allHoldByDefault(way) {
				ways = append(ways, way)
			}
			continue
		}
		// The index knows no guards within a range, nor those that a helper works out.
		for n := 1; n < len(p.path); n++ {
			own := condition{path: p.path[:n].Child(switchKey), test: isTrue}
			if e.valueAt(nil, own.path) == false && !slices.ContainsFunc(way, own.excludes) {
				way = append(way, own)
			}
		}
		ways = append(ways, way)
	}
	slices.SortStableFunc(ways, func(a, b []condition) int { return len(a) - len(b) })
	return ways
}

// needsOtherValue reports a condition that a value is given which is no switch. It may be one operand of an or.
func (e *experiment) needsOtherValue(c condition) bool {
	def := e.valueAt(nil, c.path)
	return c.test == isTrue && !values.Truthy(def) && def != false && c.path.Key() != switchKey
}

// guardsOf returns the guards of a read that are about other keys than own.
func (e *experiment) guardsOf(read tmplindex.Read, own values.Path) (conditions []condition) {
	for _, guard := range read.Guards {
		c := conditionOf(guard)
		for _, part := range e.in.Chart.Parts[1:] {
			if c.path.HasPrefix(part.Prefix.Child("global")) {
				c.path = c.path[len(part.Prefix):]
			}
		}
		isPlain := !slices.ContainsFunc(c.path, func(step any) bool { _, isKey := step.(string); return !isKey })
		if isPlain && !own.HasPrefix(c.path) {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// valueFor returns a value that meets a condition.
func (e *experiment) valueFor(c condition) any {
	k := &key{path: c.path, use: tmplindex.Tested}
	k.def, _ = e.in.Default(c.path)
	if i := slices.IndexFunc(e.steering, func(other *key) bool { return other.path.Equal(c.path) }); i >= 0 {
		k = e.steering[i]
	}
	switch c.test {
	case equals:
		return c.value
	case isFalse:
		return k.emptyValue()
	case differs:
		return true // only a subchart's switch is planned so
	}
	return k.someValue()
}
