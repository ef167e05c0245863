package tmplindex

import "slices"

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
	in.recordKey(a, key)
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
	case a.isExactRef():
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
	in.inspect(key, 0, fn)
	var steps []string
	for _, a := range in.recall(key).atoms {
		step := anyStep
		if name, ok := a.val.(string); ok && a.kind == literal {
			step = keyStep(name)
		}
		if !a.isNil() && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return []string{anyStep}
	}
	return steps
}

// lookup returns what lies under a computed key or index of v.
func (in *interp) lookup(v, key value, fn string) value {
	in.noteLookup(v, key)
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

// lookupArg is lookup for the key that is argument i of a call.
func (in *interp) lookupArg(v value, c invocation, i int) (out value) {
	in.spelt(in.argSpelling(c, i), func() { out = in.lookup(v, c.arg(i), c.name) })
	return out
}

func itemAt(a atom, index value) (value, bool) {
	c, _ := index.constant()
	i, isInt := c.(int)
	l, isList := a.val.(*list)
	if !isInt || !isList || !l.exact {
		return value{}, false
	}
	if i < 0 || i >= len(l.items) {
		return value{}, false
	}
	return l.items[i], true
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
