package tmplindex

import "slices"

// maxSearch bounds the comparisons spent on finding the places of one value. A value that needs more may be anywhere.
const maxSearch = 100_000

// A place is a path at which a value turns up: its own, or one that aliases lead to.
type place struct {
	steps []string
	// shared counts the last steps that it has in common with the value's own path.
	shared int
	// lifted is positive if what turns up is a part of the value, so many steps below it.
	lifted int
	via    []int // the links that led here, none of which is followed twice
}

// places returns where the value at steps turns up, through links that reach no further than widest.
func (x *Index) places(steps []string, widest reach) []place {
	all := []place{{steps: steps, shared: len(steps)}}
	for i, spent := 0, 0; i < len(all); i++ {
		p := all[i]
		for id, l := range x.links {
			if spent++; spent > maxSearch {
				return append(all[:1], place{steps: []string{anyStep}, lifted: 1})
			}
			if l.reach > widest || !overlap(l.from, p.steps) || slices.Contains(p.via, id) {
				continue
			}
			rest := p.steps[min(len(l.from), len(p.steps)):]
			if widest == nested && len(rest) < l.reach.minDepth() {
				continue
			}
			next := place{
				steps:  slices.Concat(l.to, rest),
				shared: min(p.shared, len(rest)),
				lifted: p.lifted + max(len(l.from)-len(p.steps), 0),
				via:    append(slices.Clip(p.via), id),
			}
			if spent += len(all); !slices.ContainsFunc(all, func(q place) bool { return slices.Equal(q.steps, next.steps) }) {
				all = append(all, next)
			}
		}
	}
	return all
}

// origin translates the path of a read that matches p, or one of its ancestors, back to the value's own path.
func (p place) origin(own, read []string) []string {
	prefix, foreign := own[:len(own)-p.shared], len(p.steps)-p.shared
	return slices.Concat(prefix, read[min(foreign, len(read)):])
}

// leadsTo reports whether what lies at steps may have come through l.
func (l link) leadsTo(steps []string) bool {
	return l.reach == direct && len(l.to) <= len(steps) && overlap(l.to, steps)
}

const maxSources = 16

// sources returns the first few paths in the values whose contents may turn up at steps.
func (x *Index) sources(steps []string) [][]string {
	all := [][]string{steps}
	for i := 0; i < len(all); i++ {
		for _, l := range x.links {
			if len(all) == maxSources {
				break
			}
			// A link into a root matches every path, so following it again would only give ever longer ones.
			isRootAgain := len(l.to) == 1 && i > 0
			if isRootAgain || !l.leadsTo(all[i]) {
				continue
			}
			from := slices.Concat(l.from, all[i][len(l.to):])
			if !slices.ContainsFunc(all, func(s []string) bool { return slices.Equal(s, from) }) {
				all = append(all, from)
			}
		}
	}
	return slices.DeleteFunc(all, func(s []string) bool { return s[0] != string(valuesRoot) })
}
