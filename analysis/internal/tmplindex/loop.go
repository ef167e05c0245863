package tmplindex

import (
	"slices"
	"strings"
	"text/template/parse"
)

const (
	maxUnrolled = 128 // items of a list that are run one by one
	exactPasses = 3   // passes over a loop's body before what still changes is blurred
	maxPasses   = 6   // passes before it escapes
)

type loop struct {
	vars  int        // how many variables outlive it
	exits []variable // those variables at each break and continue, joined
}

type entry struct{ key, item value }

// iterate runs a range.
func (in *interp) iterate(dot value, n *parse.RangeNode) value {
	over := in.pipeline(dot, n.Pipe)
	outer := in.loop
	in.loop = &loop{vars: len(in.vars)}
	var (
		out        value
		maybeEmpty = true
	)
	if sequences, ok := sequencesOf(over); ok {
		out = in.unroll(n, sequences)
		maybeEmpty = slices.ContainsFunc(sequences, func(s []entry) bool { return len(s) == 0 })
	} else {
		out = in.repeat(dot, n, entry{in.keys(over, Ranged, ""), in.items(over)})
	}
	if in.loop.exits != nil {
		out = in.blurText(out)
	}
	in.loop = outer
	if n.ElseList != nil && maybeEmpty {
		before := in.saveVars()
		in.bind(n.Pipe, over)
		out = in.join(out, in.block(dot, n.ElseList, condOf(over).whenFalse))
		in.vars = in.joinVars(before, in.vars)
	}
	return out
}

// sequencesOf returns the entries of each thing that v may be, if they are all known.
func sequencesOf(v value) ([][]entry, bool) {
	var sequences [][]entry
	for _, a := range v.atoms {
		var entries []entry
		if l, ok := a.val.(*list); ok && l.exact && len(l.items) <= maxUnrolled {
			for i, item := range l.items {
				entries = append(entries, entry{constant(i), item})
			}
		} else if d, ok := a.val.(*dict); ok && d.exact && len(d.fields) <= maxUnrolled {
			for _, f := range slices.SortedFunc(slices.Values(d.fields), func(a, b field) int { return strings.Compare(a.key, b.key) }) {
				entries = append(entries, entry{constant(f.key), f.value})
			}
		} else if !a.isNil() {
			return nil, false
		}
		sequences = append(sequences, entries)
	}
	return sequences, !v.none()
}

// unroll runs the body once for each entry of each sequence.
func (in *interp) unroll(n *parse.RangeNode, sequences [][]entry) value {
	var (
		all    value
		after  []variable
		before = in.vars
	)
	for _, entries := range sequences {
		in.vars = slices.Clone(before)
		out := emptyText
		for _, e := range entries {
			out = in.concat(out, in.pass(n, e))
		}
		all, after = in.join(all, out), in.joinVars(in.vars, after)
	}
	in.vars = after
	return all
}

// repeat runs the body on what any entry may be, until a further pass would show nothing new.
func (in *interp) repeat(dot value, n *parse.RangeNode, e entry) value {
	out := emptyText
	var shapes []uint64
	for passes := 1; !e.item.none() && !in.exhausted(); passes++ {
		before, changes := in.saveVars(), in.changes
		out = in.join(out, in.blurText(in.pass(n, e)))
		in.vars = in.joinVars(before, in.vars)
		if in.changes == changes {
			break
		}
		state := []*value{&dot, &e.item}
		for i := range in.vars {
			state = append(state, &in.vars[i].value)
		}
		previous := shapes
		shapes = make([]uint64, len(state))
		for i, v := range state {
			shapes[i] = in.fingerprint(*v, false)
			if passes >= exactPasses && shapes[i] != previous[i] {
				if *v = in.blur(*v); passes >= maxPasses {
					in.lose(*v)
					*v = unknown
				}
				shapes[i] = in.fingerprint(*v, false)
			}
		}
		if slices.Equal(shapes, previous) {
			break
		}
	}
	return out
}

func (in *interp) pass(n *parse.RangeNode, e entry) value {
	in.bind(n.Pipe, e.key, e.item)
	out := in.walk(e.item, n.List)
	in.vars = in.joinVars(in.vars[:in.loop.vars], in.loop.exits)
	return out
}

// leaveEarly notes a break or continue. What follows is run all the same, as only the variables could tell.
func (in *interp) leaveEarly() {
	if in.loop != nil {
		in.loop.exits = in.joinVars(in.saveVars()[:in.loop.vars], in.loop.exits)
	}
}
