package tmplindex

import "slices"

// maxParts is the most parts that a value may have to be followed through toYaml or
// into the values. Charts that pass a document from helper to helper double it each time.
const maxParts = 32

// encode evaluates toYaml and its like.
func (in *interp) encode(c invocation) value {
	if room := maxParts; !fits(c.arg(0), &room) {
		return in.consume(c.arg(0), Encoded, c.name)
	}
	return single(atom{kind: encoded, val: &encoding{of: in.snapshot(c.arg(0)), funcs: []string{c.name}}})
}

// fits reports whether v has no more parts than there is room for, and takes that room.
func fits(v value, room *int) bool {
	for _, a := range v.atoms {
		var parts []value
		switch val := a.val.(type) {
		case *dict:
			parts = append(parts, val.rest, val.bases)
			for _, f := range val.fields {
				parts = append(parts, f.value)
			}
		case *list:
			parts = val.items
		case *encoding:
			parts = append(parts, val.of)
		}
		if *room--; *room < 0 || slices.ContainsFunc(parts, func(part value) bool { return !fits(part, room) }) {
			return false
		}
	}
	return true
}

// respace evaluates a function that changes only white space, which YAML and JSON survive.
func (in *interp) respace(c invocation) value {
	text := c.arg(-1)
	if !text.only(encoded) {
		if folded, ok := in.fold(c); ok {
			return folded
		}
		return in.generic(c, Printed)
	}
	if len(c.args) > 1 {
		in.inspect(c.arg(0), 0, c.name)
	}
	return text.mapped(func(a atom) atom {
		if e := a.val.(*encoding); len(e.funcs) < maxPipeline {
			a.val = &encoding{of: e.of, funcs: append(slices.Clip(e.funcs), c.name)}
		}
		return a
	})
}

// decode evaluates fromYaml and its like.
func (in *interp) decode(c invocation) value {
	var out value
	for _, a := range c.arg(0).atoms {
		if e, ok := a.val.(*encoding); ok {
			out = in.join(out, in.deepCopy(e.of.through(e.funcs[0]).through(c.name)))
		} else if in.consume(single(a), 0, c.name); a.kind == filesKind {
			out = out.with(a)
		}
	}
	// Nothing is certain of the result: numbers change their type, and decoding may fail.
	return dictValue(&dict{bases: in.join(out, unknown), born: in.tick()})
}
