package tmplindex

import (
	"reflect"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// firstTruthy evaluates default, coalesce and or: the first candidate that is not empty, or else the last.
func (in *interp) firstTruthy(candidates []value, fn string) value {
	var out value
	last := len(candidates) - 1
	for i, v := range candidates[:last] {
		truthy, known := v.truth()
		if known && truthy {
			return in.join(out, v)
		}
		if known {
			continue
		}
		fallback := fallbackOf(candidates[i+1])
		v = truthyPart(v).mapped(func(a atom) atom {
			if a = a.through(fn); a.kind == ref && a.use&Defaulted == 0 {
				a.use |= Defaulted
				a.pipe = &stage{prev: a.pipe.prev, name: a.pipe.name, length: a.pipe.length, fallback: fallback}
			}
			return a
		})
		if fn != "or" { // whose operands are tested, and whose result may be no more than that
			in.inspect(v, 0, "")
		}
		out = in.join(out, v)
	}
	return in.join(out, candidates[last])
}

func (in *interp) ternary(c invocation) value {
	in.test(c.arg(2), c.name)
	if truthy, known := c.arg(2).truth(); known && truthy {
		return c.arg(0)
	} else if known {
		return c.arg(1)
	}
	return value{atoms: in.join(c.arg(0), c.arg(1)).atoms}
}

func (in *interp) not(c invocation) value {
	in.test(c.arg(0), c.name)
	if truthy, known := c.arg(0).truth(); known {
		return constant(!truthy)
	}
	return unknown.decidedBy(condOf(c.arg(0)).negated())
}

func (in *interp) compare(c invocation) value {
	for _, arg := range c.args {
		in.inspect(arg, Compared, c.name)
	}
	in.checkComparison(c)
	if len(c.args) > 1 {
		in.noteChoices(c.arg(0), in.joinAll(c.args[1:]))
	}
	left, leftKnown := c.arg(0).constant()
	right, rightKnown := c.arg(1).constant()
	twoConstants := leftKnown && rightKnown && len(c.args) == 2
	var equal cond
	switch {
	case c.name != "eq" && c.name != "ne":
		return unknown
	case twoConstants && reflect.TypeOf(left) == reflect.TypeOf(right):
		return constant((left == right) == (c.name == "eq"))
	case leftKnown:
		equal = equalityCond(c.arg(1), left)
	case rightKnown:
		equal = equalityCond(c.arg(0), right)
	}
	if c.name == "ne" {
		equal = equal.negated()
	}
	return unknown.decidedBy(equal)
}

func (in *interp) checkKind(c invocation) value {
	for _, arg := range c.args {
		in.inspect(arg, 0, c.name)
	}
	for _, a := range c.arg(-1).atoms {
		in.kindChecked[a.path] = true
	}
	if len(c.args) == 2 && c.arg(0).is("string") && isString(c.arg(1)) {
		return constant(true)
	}
	return unknown
}

// fallbackOf returns the value that v always is, or nil.
func fallbackOf(v value) any {
	if truthy, known := v.truth(); known && !truthy && v.only(dictKind) {
		return values.Map{}
	} else if known && !truthy && v.only(listKind) {
		return []any{}
	}
	c, _ := v.constant()
	return publicConstant(c)
}

// has evaluates has, which compares its first argument with each item of a list.
func (in *interp) has(c invocation) value {
	in.inspect(c.arg(0), Compared, c.name)
	in.generic(c, 0)
	in.noteMembership(c.arg(0), c.arg(1))
	if items, ok := onlyExactList(c.arg(1)); ok && len(items) > 0 {
		if first, ok := items[0].constant(); ok {
			return unknown.decidedBy(cond{whenTrue: equalityCond(c.arg(0), first).whenTrue})
		}
	}
	return unknown
}
