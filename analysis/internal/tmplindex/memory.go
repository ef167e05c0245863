package tmplindex

// A memory holds what templates store in their contexts, as in `set . "mode" "ha"`.
// It is complete only when all files have been run. If such an entry was used as a
// key, they are run again with that knowledge.
type memory struct {
	stored map[path]value
	wanted bool
}

// remember notes that item may lie at p.
func (in *interp) remember(p path, item value) {
	if p.inValues() {
		return
	}
	if !item.only(literal) {
		item = unknown
	}
	in.memory.stored[p] = in.join(in.memory.stored[p], item)
}

// recall replaces the entries of contexts in v with what an earlier run stored there.
func (in *interp) recall(v value) value {
	if !v.has(ref) {
		return v
	}
	var out value
	for _, a := range v.atoms {
		if a.kind == ref && !a.path.inValues() && !a.vague {
			_, isStored := in.memory.stored[a.path]
			in.memory.wanted = in.memory.wanted || isStored
			if stored, ok := in.earlier.only(a.path); ok {
				out = in.join(out, stored)
				continue
			}
		}
		out = out.with(a)
	}
	return out
}

// only returns what is stored at p, an entry of a context, unless other changes to the context may reach p.
func (m memory) only(p path) (value, bool) {
	stored, ok := m.stored[p]
	steps := p.steps()
	if !ok || len(steps) != 2 || steps[1] == anyStep {
		return value{}, false
	}
	if setByHelm := steps[1] == "Chart" || steps[0] == string(releaseRoot); setByHelm {
		return value{}, false
	}
	context := path(steps[0])
	return stored, m.stored[context].none() && m.stored[context.child(anyStep)].none()
}
