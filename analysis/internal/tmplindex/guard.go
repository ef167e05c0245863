package tmplindex

import "slices"

// A guard is the innermost of the conditions around a point in a template.
type guard struct {
	setting
	outer *guard
	count int
}

type setting struct {
	path path
	want any
}

// A cond lists the settings that help to make a value true, and false.
type cond struct{ whenTrue, whenFalse []setting }

const maxGuards = 24

var unguarded *guard

func (g *guard) len() int {
	if g == nil {
		return 0
	}
	return g.count
}

func (g *guard) and(settings []setting) *guard {
	for _, s := range settings {
		if g.len() < maxGuards {
			g = &guard{setting: s, outer: g, count: g.len() + 1}
		}
	}
	return g
}

// settings lists the conditions, outermost first.
func (g *guard) settings() []setting {
	all := make([]setting, g.len())
	for ; g != nil; g = g.outer {
		all[g.count-1] = g.setting
	}
	return all
}

// condOf returns what decides the truth of v.
func condOf(v value) cond {
	if v.cond != nil {
		return *v.cond
	}
	var c cond
	for _, a := range v.atoms {
		if !a.isExactRef() || !a.path.isSpecific() || a.whole {
			continue
		}
		if c.whenTrue == nil {
			c.whenTrue = []setting{{a.path, true}}
		}
		c.whenFalse = append(c.whenFalse, setting{a.path, false})
	}
	return c
}

func (c cond) negated() cond { return cond{c.whenFalse, c.whenTrue} }

// and returns the cond of the conjunction.
func (c cond) and(d cond) cond {
	both := cond{whenTrue: slices.Concat(c.whenTrue, d.whenTrue), whenFalse: c.whenFalse}
	if len(both.whenFalse) == 0 {
		both.whenFalse = d.whenFalse
	}
	both.whenTrue = both.whenTrue[:min(len(both.whenTrue), maxGuards)]
	return both
}

func (c cond) or(d cond) cond { return c.negated().and(d.negated()).negated() }

// decidedBy returns v with c as what decides its truth.
func (v value) decidedBy(c cond) value { return value{atoms: v.atoms, cond: &c} }

// equalityCond returns what makes v equal to the constant c.
func equalityCond(v value, c any) cond {
	if v.cond != nil {
		switch c {
		case true, "true":
			return *v.cond
		case false, "false", "":
			return v.cond.negated()
		}
		return cond{}
	}
	for _, a := range v.atoms {
		isAltered := a.kind == derived && !keepsText(a.pipe)
		if !a.path.isSpecific() || isAltered {
			continue
		}
		if a.kind == derived && (c == "true" || c == "false") {
			c = c == "true"
		}
		equal := cond{whenTrue: []setting{{a.path, publicConstant(c)}}}
		if b, ok := c.(bool); ok {
			equal.whenFalse = []setting{{a.path, !b}}
		} else if c == "" {
			equal.whenFalse = []setting{{a.path, true}}
		}
		return equal
	}
	return cond{}
}

// keepsText reports whether a value can come out of the pipeline as it went in.
func keepsText(s *stage) bool {
	for ; s != nil; s = s.prev {
		switch s.name {
		case "toString", "lower", "upper", "trim", "int", "int64", "float64", "default", "coalesce", "required", "tpl":
		default:
			return false
		}
	}
	return true
}

// publicConstant returns a template's constant as a value.
func publicConstant(c any) any {
	if n, ok := c.(int); ok {
		return int64(n)
	}
	return c
}
