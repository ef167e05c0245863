package tmplindex

import "slices"

// Limits on the alternatives of one value.
const (
	maxAtoms     = 96
	maxConstants = 32
	maxDerived   = 6
	maxLists     = 8
)

// join returns a value that may be v or w.
func (in *interp) join(v, w value) value {
	switch {
	case v.none():
		return w
	case w.none(), len(v.atoms) == len(w.atoms) && &v.atoms[0] == &w.atoms[0]:
		return v
	}
	in.spend(1 + len(v.atoms)*len(w.atoms)/16)
	atoms := slices.Clip(v.atoms)
	for i, a := range w.atoms {
		if !slices.ContainsFunc(v.atoms, a.same) {
			atoms = append(slices.Grow(atoms, len(w.atoms)-i), a)
		}
	}
	if len(atoms) > maxLists && len(atoms) > len(v.atoms) {
		return in.shrink(atoms)
	}
	return value{atoms: atoms}
}

func (in *interp) joinAll(vs []value) value {
	var all value
	for _, v := range vs {
		all = in.join(all, v)
	}
	return all
}

// shrink gives up the detail that keeps a value over its limits.
func (in *interp) shrink(atoms []atom) value {
	var count [filesKind + 1]int
	for _, a := range atoms {
		count[a.kind]++
	}
	if count[listKind] <= maxLists && count[derived] <= maxDerived && len(atoms) <= maxConstants {
		return value{atoms: atoms}
	}
	var (
		kept  = make([]atom, 0, len(atoms))
		items []value
		lost  bool
	)
	for _, a := range atoms {
		switch {
		case a.kind == listKind && count[listKind] > maxLists:
			items = append(items, a.val.(*list).items...)
		case (a.kind == literal || a.kind == pattern) && count[a.kind] > maxConstants:
			lost = true
		case a.kind == derived && count[derived] > maxDerived:
			lost = true
		case a.kind == ref && count[ref] > maxAtoms:
			in.note(a, 0, escaping)
			lost = true
		default:
			kept = append(kept, a)
		}
	}
	v := value{atoms: kept}
	if count[listKind] > maxLists && in.enter() {
		v = v.with(listOf(in.joinAll(items)).atoms[0])
		in.leave()
	}
	if lost {
		v = v.with(atom{kind: opaque})
	}
	return v
}
