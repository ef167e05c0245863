package tmplindex

import (
	"hash/maphash"
	"slices"
)

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// inside calls f unless d is already being traversed, as it is when it contains itself.
func (in *interp) inside(d *dict, f func()) {
	if d.busy || !in.enter() {
		return
	}
	defer in.leave()
	if !d.fixed { // shared between goroutines, and free of cycles
		d.busy = true
		defer func() { d.busy = false }()
	}
	f()
}

// fingerprint hashes the structure of v, and on request the history of its refs.
// The order of alternatives makes no difference, nor does their repetition.
func (in *interp) fingerprint(v value, history bool) uint64 {
	if !in.enter() {
		return 0
	}
	defer in.leave()
	var (
		buffer [8]uint64
		seen   = buffer[:0]
		sum    uint64
	)
	for _, a := range v.atoms {
		if h := in.hashAtom(a, history); !slices.Contains(seen, h) {
			seen, sum = append(seen, h), sum+h
		}
	}
	return sum
}

func (in *interp) hashAtom(a atom, history bool) uint64 {
	in.spend(1)
	switch val := a.val.(type) {
	case *dict:
		if !val.fixed {
			return in.hashDict(val, history)
		}
	case *list:
		h := maphash.Comparable(seed, val.exact)
		for _, item := range val.items {
			h = mix(h, in.fingerprint(item, history))
		}
		return h
	case *encoding:
		return mix(uint64(encoded), in.fingerprint(val.of, history))
	case *fileGroup:
		h := uint64(filesKind)
		for _, f := range val.files {
			h = mix(h, maphash.Comparable(seed, f))
		}
		return h
	}
	length := a.pipe.len()
	if a.pipe = nil; !history || a.whole {
		a.site, a.use, length = site{}, 0, 0
	}
	return mix(maphash.Comparable(seed, a), uint64(length))
}

func (in *interp) hashDict(d *dict, history bool) uint64 {
	h := mix(uint64(dictKind), maphash.Comparable(seed, d.exact))
	in.inside(d, func() {
		h = mix(mix(h, in.fingerprint(d.rest, history)), in.fingerprint(d.bases, history))
		for _, f := range d.fields {
			h += mix(maphash.String(seed, f.key), in.fingerprint(f.value, history))
		}
	})
	return h
}

// A copier copies values deeply.
type copier struct {
	*interp
	// detach says that the template sees a copy too. Otherwise the result is the same value, frozen as it is now.
	detach bool
	copies map[*dict]*dict
}

func (in *interp) snapshot(v value) value { return (&copier{interp: in}).value(v) }
func (in *interp) deepCopy(v value) value { return (&copier{interp: in, detach: true}).value(v) }

func (c *copier) value(v value) value {
	if v.none() || !c.enter() {
		return value{}
	}
	defer c.leave()
	return v.mapped(func(a atom) atom {
		switch val := a.val.(type) {
		case *dict:
			a.val = c.dict(val)
		case *list:
			items := make([]value, len(val.items))
			for i, item := range val.items {
				items[i] = c.value(item)
			}
			a.val = &list{items: items, exact: val.exact}
		case *encoding:
			a.val = &encoding{of: c.value(val.of), funcs: val.funcs}
		}
		a.copied = a.copied || (c.detach && a.kind == ref)
		return a
	})
}

func (c *copier) dict(d *dict) *dict {
	if copiesContext := c.detach && d.isContext(); d.fixed && !copiesContext {
		return d
	}
	if done, ok := c.copies[d]; ok {
		return done
	}
	if c.copies == nil {
		c.copies = map[*dict]*dict{}
	}
	clone := &dict{exact: d.exact, born: c.tick()}
	c.copies[d] = clone
	clone.rest, clone.bases = c.value(d.rest), c.value(d.bases)
	for _, f := range d.fields {
		clone.fields = append(clone.fields, field{f.key, c.value(f.value)})
	}
	return clone
}

// blur gives up the detail of v that could keep changing from one pass of a
// loop, or one level of a recursion, to the next. Contexts stay as they are.
func (in *interp) blur(v value) value {
	if !in.enter() {
		return unknown
	}
	defer in.leave()
	var out, items value
	for _, a := range v.atoms {
		switch val := a.val.(type) {
		case *dict:
			in.blurDict(val)
		case *list:
			items = in.join(in.join(items, unknown), in.joinAll(val.items))
			continue
		case *fileGroup:
		default:
			a = in.blurLeaf(a)
		}
		out = out.with(a)
	}
	if !items.none() {
		out = in.join(out, listOf(in.blur(items)))
	}
	return outermost(out)
}

func (in *interp) blurLeaf(a atom) atom {
	switch {
	case a.kind == ref && a.whole:
		return a
	case a.kind == ref:
		in.note(a, 0, escaping)
		return atom{kind: ref, path: a.path, site: a.site, copied: a.copied, vague: true}
	}
	in.settle(single(a))
	return atom{kind: opaque}
}

func (in *interp) blurDict(d *dict) {
	if d.fixed {
		return
	}
	in.inside(d, func() {
		for i, f := range d.fields {
			d.fields[i].value = in.blur(f.value)
		}
		d.rest, d.bases = in.blur(d.rest), in.blur(d.bases)
	})
}

// outermost drops the vague refs that another one covers.
func outermost(v value) value {
	return value{atoms: slices.DeleteFunc(slices.Clone(v.atoms), func(a atom) bool {
		return a.vague && slices.ContainsFunc(v.atoms, func(b atom) bool {
			isAbove := a.path != b.path && a.path.within(b.path)
			return isAbove && b.vague && a.copied == b.copied
		})
	})}
}
