package tmplindex

// put lets d hold item under a key, besides what it may have held.
func (in *interp) put(d *dict, key string, item value) {
	in.spend(1 + len(d.fields)/16)
	d.exact = false
	if key == anyStep {
		d.rest = in.join(d.rest, item)
	} else if i := d.find(key); i >= 0 {
		d.fields[i].value = in.join(d.fields[i].value, item)
	} else {
		d.fields = append(d.fields, field{key, in.join(item, nilValue)})
	}
}

// touch notes that d changes. A template that changes its argument must be run for each call.
func (in *interp) touch(d *dict) {
	in.changes++
	d.exact = false
	for _, r := range in.stack {
		r.frame.impure = r.frame.impure || r.frame.started > d.born
	}
}

// set evaluates set and unset.
func (in *interp) set(c invocation, item value) value {
	for _, key := range in.stepsFor(c.arg(1), c.name) {
		in.recordArg(c.arg(0), c, 1, key)
		in.spelt(in.argSpelling(c, 1), func() { in.assign(c.arg(0), key, item) })
	}
	return c.arg(0)
}

func (in *interp) assign(target value, key string, item value) {
	item = in.followable(target, item)
	for _, a := range target.atoms {
		d, isDict := a.val.(*dict)
		switch {
		case isDict && !d.fixed:
			in.touch(d)
			in.put(d, key, item)
		case isDict, a.kind == ref:
			for _, place := range in.fieldOf(a, key, in.at).atoms {
				in.overwrite(place, item)
			}
			in.mention(single(a))
		}
	}
}

// followable returns what to record of an item that goes into target. If that
// may be a map out of sight, the item escapes, and there is nothing more to learn.
func (in *interp) followable(target, item value) value {
	if !target.has(opaque) && !target.has(derived) && !target.has(filesKind) {
		return item
	}
	in.lose(item)
	return unknown
}

// overwrite notes that item is stored at, or merged into, a place that templates share.
func (in *interp) overwrite(place atom, item value) {
	switch {
	case place.kind == ref:
		in.frame.writes = append(in.frame.writes, write{path: place.path, copied: place.copied})
		in.remember(place.path, item)
		if room := maxParts; place.vague || !fits(item, &room) {
			in.lose(item)
		} else {
			in.store(place.path, item, direct)
		}
	case !place.isNil() && !item.only(place.kind):
		in.lose(item)
	}
}

// store notes that what v refers to can be reached from the path to.
func (in *interp) store(to path, v value, r reach) {
	if !in.enter() {
		return
	}
	defer in.leave()
	for _, a := range v.atoms {
		switch val := a.val.(type) {
		case *dict:
			in.inside(val, func() {
				for _, f := range val.fields {
					if !val.fixed || f.key != "Subcharts" { // whose values lie within Values
						in.recordKey(atom{kind: ref, path: to}, f.key)
						in.store(to.child(f.key), f.value, r.below())
					}
				}
				in.store(to.child(anyStep), val.rest, r.below())
				in.store(to, val.bases, r)
			})
		case *list:
			in.store(to.child(anyStep), in.joinAll(val.items), r)
		case *encoding, *fileGroup:
			in.lose(single(a))
		default:
			if a.kind == ref && a.path != to {
				in.note(a, 0, mention)
				in.frame.aliases = append(in.frame.aliases, alias{a.path, to, r})
			}
		}
	}
}

// lose notes that v goes where it cannot be followed.
func (in *interp) lose(v value) { in.noteFiles(in.consume(v, 0, "")) }

// merge evaluates merge and mergeOverwrite, which change their first argument.
func (in *interp) merge(c invocation) value {
	if c.name == "merge" || c.name == "mustMerge" {
		for _, operand := range c.args {
			in.noteMerged(operand)
		}
	}
	out := c.arg(0).through(c.name)
	in.mention(out)
	for _, source := range c.rest() {
		source = source.through(c.name)
		in.mention(source)
		source = in.followable(c.arg(0), source)
		in.mergeInto(c.arg(0), source, false)
		if !c.arg(0).only(dictKind) || isShared(c.arg(0)) {
			out = in.join(out, source)
		}
	}
	return value{atoms: out.atoms}
}

// noteMerged notes the values in an operand of merge, also those in a copy: `merge (deepCopy .Values.a) $defaults`.
func (in *interp) noteMerged(operand value) {
	for _, a := range operand.atoms {
		if d, ok := a.val.(*dict); ok && !d.fixed {
			in.inside(d, func() {
				for _, f := range d.fields {
					in.noteMerged(f.value)
				}
				in.noteMerged(d.rest)
				in.noteMerged(d.bases)
			})
		} else if a.path.inValues() {
			in.frame.merged = append(in.frame.merged, mergeOperand{a.path, a.site.file}, mergeOperand{a.path, in.at.file})
		}
	}
}

func isShared(v value) bool {
	for _, a := range v.atoms {
		if d, ok := a.val.(*dict); ok && d.fixed {
			return true
		}
	}
	return false
}

// mergeInto merges source into target. If inner, the caller sees to it that the map around target holds source too.
func (in *interp) mergeInto(target, source value, inner bool) {
	if source = mapsOf(source); source.none() || !in.enter() {
		return
	}
	defer in.leave()
	for _, a := range target.atoms {
		d, isDict := a.val.(*dict)
		switch {
		case isDict && d.fixed:
			for _, f := range d.fields {
				if f.value.has(ref) {
					in.mergeInto(f.value, in.ownField(source, f.key), false)
				}
			}
			in.mergeInto(d.bases, without(source, a), inner)
		case isDict:
			in.inside(d, func() { in.mergeDict(d, without(source, a)) })
		case a.kind == ref && (!inner || !a.copied):
			if others := without(source, a); !others.none() {
				in.overwrite(a, others)
			}
		}
	}
}

func (in *interp) mergeDict(d *dict, source value) {
	in.touch(d)
	for _, f := range d.fields {
		in.mergeInto(f.value, in.ownField(source, f.key), true)
	}
	// Maps inside an earlier source are taken over as they are, so a later one is merged into them.
	for _, base := range d.bases.atoms {
		isOriginal := base.kind == ref && !base.copied && base.path.inValues()
		if isOriginal && !without(source, base).none() {
			in.frame.writes = append(in.frame.writes, write{path: base.path.child(anyStep).child(anyStep), incidental: true})
			in.store(base.path, source, nested)
		}
	}
	for _, a := range source.atoms {
		from, ok := a.val.(*dict)
		if !ok {
			d.bases = in.join(d.bases, single(a))
			continue
		}
		for _, f := range from.fields {
			in.put(d, f.key, f.value)
		}
		d.rest, d.bases = in.join(d.rest, from.rest), in.join(d.bases, from.bases)
	}
}

// ownField is field without what other templates may have left in a context, which is rarely anything.
func (in *interp) ownField(v value, key string) value {
	var out value
	for _, a := range in.field(v, key, in.at).atoms {
		if a.kind != ref || a.path.inValues() {
			out = out.with(a)
		}
	}
	return out
}

// mapsOf returns the atoms of v that may be maps.
func mapsOf(v value) value {
	var out value
	for _, a := range v.atoms {
		switch a.kind {
		case literal, pattern, listKind, encoded:
		default:
			out.atoms = append(out.atoms, a)
		}
	}
	return out
}

// without returns v less the map that a is.
func without(v value, a atom) value {
	var out value
	for _, b := range v.atoms {
		if b.kind != a.kind || b.path != a.path || b.val != a.val {
			out.atoms = append(out.atoms, b)
		}
	}
	return out
}
