package tmplindex

// mention notes that the paths of v are followed, which fails if something on the way is no map.
func (in *interp) mention(v value) {
	for _, a := range v.atoms {
		if a.kind == ref && !a.whole {
			in.note(a.beforeOr(), 0, mention)
		}
	}
}

// test notes that the truth of v matters.
func (in *interp) test(v value, fn string) {
	if _, known := v.truth(); known {
		return
	}
	for _, a := range v.atoms {
		in.inspectAtom(a.beforeOr(), Tested, fn)
	}
}

// beforeOr returns a as it went into or, which replaces nothing unless its result is put to more use than a test.
func (a atom) beforeOr() atom {
	for a.pipe != nil && a.pipe.name == "or" {
		a.pipe, a.use = a.pipe.prev, a.use&^Defaulted
	}
	return a
}

// inspect notes that the function fn looks at v, but not at what is inside it.
func (in *interp) inspect(v value, use Use, fn string) {
	for _, a := range v.atoms {
		in.inspectAtom(a, use, fn)
	}
}

func (in *interp) inspectAtom(a atom, use Use, fn string) {
	switch a.kind {
	case ref:
		// All the values of a chart, like a context, are always a map and as good as never empty.
		if !a.whole && !a.path.isRoot() {
			in.note(a.through(fn), use, shallow)
		}
	case derived:
		// What is true or empty is the result of a function, not the value.
		if use != Tested {
			in.note(a.through(fn), use&(Compared|Required), shallow)
		}
	case dictKind:
		d := a.val.(*dict)
		in.inside(d, func() { in.inspect(d.bases, use, fn) })
	case encoded:
		in.consume(single(a), 0, fn)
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
				outer := in.inSecretData
				for _, f := range val.fields {
					in.inSecretData = outer || val.isSecretData(f.key)
					add(f.value)
				}
				in.inSecretData = outer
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
			if leaf := in.consumeLeaf(s, a, use, fn); leaf.kind == derived && len(out.atoms) < maxDerived {
				out = out.with(leaf)
			} else {
				out = in.join(out, unknown)
			}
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
