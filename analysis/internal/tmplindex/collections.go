package tmplindex

import "slices"

func (in *interp) makeDict(c invocation) value {
	d := &dict{exact: true, born: in.tick(), fields: make([]field, 0, (len(c.args)+1)/2)}
	for i := 0; i < len(c.args); i += 2 {
		item := emptyText
		if i+1 < len(c.args) {
			item = c.args[i+1]
		}
		first, _ := c.args[i].constant()
		if key, ok := first.(string); ok && keyStep(key) == key && d.find(key) < 0 {
			in.spend(len(d.fields) / 16)
			d.fields = append(d.fields, field{key, item})
			continue
		}
		if c.args[i].only(dictKind) {
			// An argument is missing, and the context has slipped into a key's place. Nothing asks for that key.
			in.put(d, "map[]", in.join(item, c.args[i]))
			continue
		}
		in.consume(c.args[i], Printed, c.name)
		for _, step := range in.stepsFor(c.args[i], "") {
			in.put(d, step, item)
		}
	}
	return dictValue(d)
}

// ownDict returns a copy v as something that the template can change without changing the values.
func (in *interp) ownDict(v value) value {
	if !v.has(ref) {
		return v
	}
	return dictValue(&dict{bases: v, born: in.tick()})
}

// index evaluates index and get.
func (in *interp) index(c invocation) value {
	v := c.arg(0)
	for i := range c.rest() {
		v = in.lookupArg(v, c, i+1)
	}
	if c.name == "get" && mayBeNil(v) {
		return in.join(v, emptyText)
	}
	return v
}

func (in *interp) dig(c invocation) value {
	if len(c.args) < 3 {
		return in.generic(c, 0)
	}
	v := c.arg(-1)
	for i := range len(c.args) - 2 {
		v = in.lookupArg(v, c, i)
	}
	in.inspect(v, 0, "")
	return in.join(v.through(c.name), c.arg(-2))
}

func (in *interp) hasKey(c invocation) value {
	key, isConstant := c.arg(1).constant()
	if name, ok := key.(string); ok && isConstant && len(c.arg(0).atoms) == 1 {
		if d, ok := c.arg(0).atoms[0].val.(*dict); ok && d.exact {
			in.recordArg(c.arg(0), c, 1, name)
			return constant(d.find(name) >= 0)
		}
	}
	for _, a := range in.lookupArg(c.arg(0), c, 1).atoms {
		if a.kind == ref {
			in.note(a.through(c.name), 0, shallow)
		}
	}
	return unknown
}

func (in *interp) pick(c invocation) value {
	d := &dict{born: in.tick()}
	for i, key := range c.rest() {
		for _, step := range in.stepsFor(key, c.name) {
			var item value
			in.spelt(in.argSpelling(c, i+1), func() { item = in.field(c.arg(0), step, in.at) })
			in.inspect(item, 0, "") // its presence shows in the result
			in.put(d, step, item.through(c.name))
			in.recordArg(dictValue(d), c, i+1, step) // it names a key of the result too
		}
	}
	return dictValue(d)
}

func (in *interp) omit(c invocation) value {
	var omitted []string
	for i, key := range c.rest() {
		steps := in.stepsFor(key, c.name)
		if len(steps) == 1 {
			omitted = append(omitted, steps[0])
		}
		in.recordArg(c.arg(0), c, i+1, steps...)
	}
	d := &dict{born: in.tick()}
	for _, a := range c.arg(0).atoms {
		from, ok := a.val.(*dict)
		if !ok {
			d.bases = in.join(d.bases, single(a.through(c.name)))
			continue
		}
		for _, f := range from.fields {
			if !slices.Contains(omitted, f.key) {
				in.put(d, f.key, f.value)
			}
		}
		d.rest, d.bases = in.join(d.rest, from.rest), in.join(d.bases, from.bases)
	}
	return dictValue(d)
}

func (in *interp) length(c invocation) value {
	if l, ok := onlyExactList(c.arg(0)); ok {
		return constant(len(l))
	}
	in.keys(c.arg(0), 0, c.name)
	return unknown
}

func onlyExactList(v value) ([]value, bool) {
	if len(v.atoms) == 1 {
		if l, ok := v.atoms[0].val.(*list); ok && l.exact {
			return l.items, true
		}
	}
	return nil, false
}

// concatLists evaluates concat, append and prepend.
func (in *interp) concatLists(fn string, lists ...value) value {
	var items []value
	for _, v := range lists {
		more, ok := onlyExactList(v)
		if items = append(items, more...); !ok || len(items) > maxUnrolled {
			return in.shuffled(in.joinAll(lists), fn)
		}
	}
	return exactList(items)
}

// shuffled returns a list with any of the items of v, in any order. A path
// stands for such a list as well as for itself, since its items are not told apart.
func (in *interp) shuffled(v value, fn string) value {
	var out, items value
	for _, a := range v.atoms {
		if l, ok := a.val.(*list); ok {
			items = in.join(items, in.joinAll(l.items))
		} else if a.kind != literal {
			out = out.with(a.through(fn))
		}
	}
	return in.join(out, listOf(items))
}

// endOfList evaluates first and last.
func (in *interp) endOfList(v value, fn string) value {
	var out value
	for _, a := range v.atoms {
		items, exact := onlyExactList(single(a))
		switch {
		case !exact || len(items) == 0:
			in.inspect(single(a), 0, fn)
			out = in.join(out, in.join(in.items(single(a)), nilValue))
		case fn == "first":
			out = in.join(out, items[0])
		default:
			out = in.join(out, items[len(items)-1])
		}
	}
	return out
}

// sublist evaluates a function that returns some of the items of a list.
func (in *interp) sublist(c invocation, fn string) value {
	v := c.arg(0)
	if items, ok := onlyExactList(v); ok && len(items) > 0 {
		switch fn {
		case "rest":
			return exactList(items[1:])
		case "initial":
			return exactList(items[:len(items)-1])
		case "reverse":
			items = slices.Clone(items)
			slices.Reverse(items)
			return exactList(items)
		}
	}
	switch fn {
	case "uniq", "without":
		in.generic(c, 0)
	case "compact":
		in.inspect(in.items(v), Tested, "")
	case "slice":
		in.inspect(in.joinAll(c.args), 0, "")
		return in.join(in.shuffled(v, fn), unknown) // it cuts strings too
	}
	return in.shuffled(v, fn)
}
