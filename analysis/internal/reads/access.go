package reads

// maxPathLength bounds a path in bytes. What lies deeper escapes.
const maxPathLength = 1024

// field returns what lies under a key of v, for the expression at s. The key may be anyStep.
func (in *interp) field(v value, key string, s site) value {
	var out value
	for _, a := range v.atoms {
		out = in.join(out, in.fieldOf(a, key, s))
	}
	return out
}

func (in *interp) fieldOf(a atom, key string, s site) value {
	in.spend(1)
	switch val := a.val.(type) {
	case *dict:
		return in.dictField(val, key, s)
	case *list:
		return in.joinAll(val.items)
	case *fileGroup:
		return single(a)
	}
	switch {
	case a.kind == ref && len(a.path) > maxPathLength:
		return single(in.blurLeaf(a))
	case a.kind == ref && !a.vague:
		return single(atom{kind: ref, path: a.path.child(key), site: s, copied: a.copied})
	case a.kind == ref, a.isNil():
		return single(a)
	}
	in.settle(single(a))
	return unknown
}

func (in *interp) dictField(d *dict, key string, s site) value {
	var out value
	if key == anyStep {
		for _, f := range d.fields {
			out = in.join(out, f.value)
		}
	} else if i := d.find(key); i < 0 {
		out = nilValue
	} else if out = d.fields[i].value; d.fixed || d.exact {
		return out
	}
	in.inside(d, func() { out = in.join(in.join(out, d.rest), in.field(d.bases, key, s)) })
	return out
}

// stepsFor returns the steps that a key may be, and notes that it is read.
func (in *interp) stepsFor(key value, fn string) []string {
	var steps []string
	for _, a := range key.atoms {
		if name, ok := a.val.(string); ok && a.kind == literal {
			steps = append(steps, keyStep(name))
		}
	}
	if len(steps) < len(key.atoms) || len(steps) == 0 {
		in.inspect(key, 0, fn)
		steps = append(steps, anyStep)
	}
	return steps
}

// lookup returns what lies under a computed key or index of v.
func (in *interp) lookup(v, key value, fn string) value {
	var out value
	for _, step := range in.stepsFor(key, fn) {
		for _, a := range v.atoms {
			if item, ok := itemAt(a, key); ok {
				out = in.join(out, item)
				continue
			}
			out = in.join(out, in.fieldOf(a, step, in.at))
			if a.kind == dictKind && step == anyStep {
				out = in.join(out, nilValue)
			}
		}
	}
	in.mention(out)
	return out
}

func itemAt(a atom, index value) (value, bool) {
	c, _ := index.constant()
	i, isInt := c.(int)
	if l, ok := a.val.(*list); ok && isInt && l.exact && 0 <= i && i < len(l.items) {
		return l.items[i], true
	}
	return value{}, false
}

// items returns what the items of a list or map may be.
func (in *interp) items(v value) value {
	var out value
	for _, a := range v.atoms {
		if !a.isNil() {
			out = in.join(out, in.fieldOf(a, anyStep, in.at))
		}
	}
	in.mention(out)
	return out
}

// keys returns what the keys or indexes of v may be, and notes that they are read.
func (in *interp) keys(v value, use Use, fn string) value {
	var out value
	for _, a := range v.atoms {
		switch val := a.val.(type) {
		case *dict:
			for _, f := range val.fields {
				out = in.join(out, constant(f.key))
			}
			if !val.rest.none() {
				out = in.join(out, unknown)
			}
			in.inside(val, func() { out = in.join(out, in.keys(val.bases, use, fn)) })
		case *fileGroup:
			out = out.with(a)
		default:
			in.inspect(single(a), use, fn)
			if a.kind == ref {
				in.mention(in.fieldOf(a, anyStep, a.site))
			}
			out = in.join(out, unknown)
		}
	}
	if out.none() {
		return unknown
	}
	return out
}

// mention notes that the paths of v are followed, which fails if something on the way is no map.
func (in *interp) mention(v value) {
	for _, a := range v.atoms {
		if a.kind == ref && !a.whole {
			in.note(a, 0, mention)
		}
	}
}

// test notes that the truth of v matters.
func (in *interp) test(v value, fn string) {
	if _, known := v.truth(); known {
		return
	}
	// An or whose result is only tested replaces nothing.
	in.inspect(v.mapped(func(a atom) atom {
		if a.pipe != nil && a.pipe.name == "or" {
			a.pipe, a.use = a.pipe.prev, a.use&^Defaulted
		}
		return a
	}), Tested, fn)
}

// inspect notes that the function fn looks at v, but not at what is inside it.
func (in *interp) inspect(v value, use Use, fn string) {
	for _, a := range v.atoms {
		switch a.kind {
		case ref:
			in.note(a.through(fn), use, shallow)
		case derived:
			// What is true or empty is the result of a function, not the value.
			in.note(a.through(fn), use&(Compared|Required), shallow)
		case dictKind:
			d := a.val.(*dict)
			in.inside(d, func() { in.inspect(d.bases, use, fn) })
		case encoded:
			in.consume(single(a), 0, fn)
		}
	}
}

// consume notes that the function fn reads all of v, and returns what that leaves of it.
func (in *interp) consume(v value, use Use, fn string) value {
	return in.consumeIn(nil, v, use, fn)
}

func (in *interp) consumeIn(s *scope, v value, use Use, fn string) value {
	if !in.enter() {
		return unknown
	}
	defer in.leave()
	var out value
	add := func(v value) { out = in.join(out, in.consumeIn(s, v, use, fn)) }
	for _, a := range v.atoms {
		switch val := a.val.(type) {
		case *dict:
			in.inside(val, func() {
				for _, f := range val.fields {
					add(f.value)
				}
				add(val.rest)
				add(val.bases)
			})
			out = in.join(out, unknown)
		case *list:
			for _, item := range val.items {
				add(item)
			}
			out = in.join(out, unknown)
		case *encoding:
			text := in.consume(val.of, Encoded, val.funcs[0])
			for _, name := range val.funcs[1:] {
				text = text.through(name)
			}
			add(text)
		case *fileGroup:
			out = out.with(a)
		default:
			out = in.join(out, single(in.consumeLeaf(s, a, use, fn)))
		}
	}
	return out
}

func (in *interp) consumeLeaf(s *scope, a atom, use Use, fn string) atom {
	if a.path == "" {
		return atom{kind: opaque}
	}
	if a.use&Encoded != 0 {
		use &^= Printed
	}
	a = a.through(fn)
	in.noteIn(s, a, use, escaping)
	if !a.path.inValues() {
		return atom{kind: opaque}
	}
	return atom{kind: derived, path: a.path, site: a.site, pipe: a.pipe, use: a.use | use}
}
