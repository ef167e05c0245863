package tmplindex

import "slices"

// A table holds the facts of many frames by path. It does not change once built.
type table struct {
	trie     node
	aliases  []link
	writes   []written
	tpls     []templating // the calls of tpl on text of unknown origin
	literals []snippet
	numbers  []numberUse
	choices  []choice

	recordCount int
}

type node struct {
	children map[string]*node
	records  []*record
	within   rootSet // the files that read it or anything below it
}

const maxAlso = 16

// A record is all that one expression does with one path.
type record struct {
	path   path
	site   site
	also   []site // other lines that work on the value
	use    Use
	depth  depth
	to     destination // of its output
	pipe   *stage
	outer  *guard // around the call of its template
	inner  *guard // within its template
	roots  rootSet
	scopes []*scope
}

// settings returns the guards of r, but for those that setting its own value meets.
func (r *record) settings() []setting {
	return slices.DeleteFunc(append(r.outer.settings(), r.inner.settings()...), func(s setting) bool { return r.path.within(s.path) })
}

func (r *record) isOnLineOf(s site) bool {
	return s.sameLine(r.site) || slices.ContainsFunc(r.also, s.sameLine)
}

// A link is an alias, ready for matching.
type link struct {
	from, to []string
	reach    reach
}

type written struct {
	write
	steps []string
	roots rootSet
}

// A templating is a way for text to be run: in this scope, by these files.
type templating struct {
	scope *scope
	arrival
}

func (t templating) sameScope(u templating) bool { return t.scope.id == u.scope.id }

// An arrival says how a frame is reached.
type arrival struct {
	roots  rootSet
	guards *guard      // the fewest
	site   site        // stands in for the sites within a string
	to     destination // of the frame's output
}

// covers reports whether a, which may be nil, has all the files and destinations of b.
func (a *arrival) covers(b arrival) bool {
	return a != nil && a.roots.covers(b.roots) && b.to&^a.to == 0
}

func (a *arrival) add(b arrival) { a.roots, a.to = a.roots.union(b.roots), a.to|b.to }

// A tabulator builds a table.
type tabulator struct {
	arrivals map[*frame]*arrival
	order    []*frame

	table   *table
	records map[recordKey]*record
	nodes   map[path]*node
	seen    map[any]int // where the table's lists have each item
}

type recordKey struct {
	path path
	site site
}

func newTabulator() *tabulator { return &tabulator{arrivals: map[*frame]*arrival{}} }

// reach notes that the given files run f and all that it calls.
func (t *tabulator) reach(f *frame, how arrival) {
	known := t.arrivals[f]
	switch {
	case known == nil:
		t.arrivals[f], t.order = &how, append(t.order, f)
	case how.guards.len() < known.guards.len():
		known.add(how)
		known.guards = how.guards
	case known.covers(how):
		return
	default:
		known.add(how)
	}
	for _, c := range f.calls {
		next := arrival{roots: how.roots, guards: how.guards, site: placed(c.site, how.site), to: c.to.within(how.to)}
		if old := t.arrivals[c.callee]; old != nil && old.guards.len() <= how.guards.len()+c.guards.len() {
			next.guards = old.guards
		} else {
			next.guards = how.guards.and(c.guards.settings())
		}
		t.reach(c.callee, next)
	}
}

func placed(s, otherwise site) site {
	if s.placed() {
		return s
	}
	return otherwise
}

func (t *tabulator) build() *table {
	facts := 0
	for _, f := range t.order {
		facts += len(f.facts)
	}
	t.table, t.records, t.seen = &table{}, make(map[recordKey]*record, facts/2), map[any]int{}
	t.nodes = map[path]*node{}
	for _, f := range t.order {
		how := t.arrivals[f]
		for _, fact := range f.facts {
			t.addFact(fact, how)
		}
		t.addEffects(f, how)
	}
	t.table.recordCount = len(t.records)
	t.markMerged()
	t.table.trie.summarize()
	return t.table
}

func (t *tabulator) addFact(f fact, how *arrival) {
	key := recordKey{f.path, placed(f.site, how.site)}
	r := t.records[key]
	if r == nil {
		r = &record{path: key.path, site: key.site, outer: how.guards, inner: f.guards}
		t.records[key] = r
		n := t.node(f.path)
		n.records = append(n.records, r)
	} else if how.guards.len()+f.guards.len() < r.outer.len()+r.inner.len() {
		r.outer, r.inner = how.guards, f.guards
	}
	r.use, r.depth, r.roots = r.use|f.use, max(r.depth, f.depth), r.roots.union(how.roots)
	if f.use&(Printed|Encoded|Templated) != 0 {
		r.to |= f.to.within(how.to)
	}
	if f.pipe.len() >= r.pipe.len() {
		r.pipe = f.pipe
	}
	if f.at.placed() && len(r.also) < maxAlso && !r.isOnLineOf(f.at) {
		r.also = append(r.also, f.at)
	}
	if f.scope != nil && !slices.ContainsFunc(r.scopes, func(s *scope) bool { return s.id == f.scope.id }) {
		r.scopes = append(r.scopes, f.scope)
	}
}

// markMerged marks a file's reads of what it hands to merge. That takes in its other
// reads of the value, as merge changes its first operand in place:
//
//	{{ $_ := merge .Values.probe $defaults }}
//	{{ toYaml .Values.probe }}
func (t *tabulator) markMerged() {
	done := map[mergeOperand]bool{}
	for _, f := range t.order {
		for _, operand := range f.merged {
			if done[operand] {
				continue
			}
			done[operand] = true
			steps := operand.path.steps()
			t.table.trie.visit(steps, 0, func(n *node, length int, _ bool) {
				if length == len(steps) {
					n.markMerged(operand.file)
				}
			})
		}
	}
}

func (n *node) markMerged(f *file) {
	for _, r := range n.records {
		if r.site.file == f {
			r.to |= toMerge
		}
	}
	for _, child := range n.children {
		child.markMerged(f)
	}
}

func (t *tabulator) node(p path) *node {
	n := t.nodes[p]
	if n != nil {
		return n
	}
	n = &t.table.trie
	for _, step := range p.steps() {
		if n.children[step] == nil {
			if n.children == nil {
				n.children = map[string]*node{}
			}
			n.children[step] = &node{}
		}
		n = n.children[step]
	}
	t.nodes[p] = n
	return n
}

func (t *tabulator) addEffects(f *frame, how *arrival) {
	table := t.table
	for _, a := range f.aliases {
		intern(t, &table.aliases, a, link{a.from.steps(), a.to.steps(), a.reach})
	}
	for _, w := range f.writes {
		known := intern(t, &table.writes, w, written{write: w, steps: w.path.steps()})
		known.roots = known.roots.union(how.roots)
	}
	for _, c := range f.tpls {
		known := intern(t, &table.tpls, c.scope.id, templating{c.scope, arrival{site: placed(c.site, how.site)}})
		known.add(arrival{roots: how.roots, to: c.to.within(how.to)})
	}
	for _, text := range f.literals {
		known := intern(t, &table.literals, literalText{text.file, text.to.within(how.to)}, snippet{file: text.file, to: text.to.within(how.to)})
		if known.text == "" {
			known.text = string(text.file.text)
		}
		known.roots = known.roots.union(how.roots)
	}
	for _, c := range f.choices {
		intern(t, &table.choices, c, c)
	}
	for _, n := range f.numbers {
		intern(t, &table.numbers, recordKey{n.path, n.site}, n)
	}
}

// intern returns the item of a list that has this key, which is a new one at first.
func intern[T any](t *tabulator, list *[]T, key any, fresh T) *T {
	i, ok := t.seen[key]
	if !ok {
		i, t.seen[key], *list = len(*list), len(*list), append(*list, fresh)
	}
	return &(*list)[i]
}

func (n *node) summarize() {
	for _, r := range n.records {
		n.within = n.within.union(r.roots)
	}
	for _, child := range n.children {
		child.summarize()
		n.within = n.within.union(child.within)
	}
}

// visit calls f for each node that matches a prefix of steps, with the length of
// that prefix, and whether the node has the prefix's last step as its name.
func (n *node) visit(steps []string, done int, f func(n *node, length int, named bool)) {
	if done == len(steps) {
		return
	}
	enter := func(child *node, named bool) {
		if child != nil {
			f(child, done+1, named)
			child.visit(steps, done+1, f)
		}
	}
	if steps[done] != anyStep {
		enter(n.children[steps[done]], true)
		enter(n.children[anyStep], false)
		return
	}
	for step, child := range n.children {
		enter(child, step != anyStep)
	}
}
