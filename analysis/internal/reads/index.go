package reads

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Index knows which values a chart's templates may read. It never changes and is safe for concurrent use.
type Index struct {
	*core
	snippets  []snippet
	tables    []*table
	links     []link
	mutations []mutation
}

// A mutation is a change to shared data: the files that make it, and those that may see it.
type mutation struct{ writers, observers rootSet }

func newIndex(c *core, snippets []snippet, tables ...*table) *Index {
	x := &Index{core: c, snippets: snippets, tables: tables}
	for _, t := range tables {
		x.links = append(x.links, t.aliases...)
	}
	for _, t := range tables {
		for _, w := range t.writes {
			if w.copied {
				continue
			}
			i := slices.IndexFunc(x.mutations, func(m mutation) bool { return slices.Equal(m.writers, w.roots) })
			if i < 0 {
				i, x.mutations = len(x.mutations), append(x.mutations, mutation{writers: w.roots})
			}
			x.mutations[i].observers = x.mutations[i].observers.union(x.readers(w.steps))
		}
	}
	return x
}

func (x *Index) visit(steps []string, f func(n *node, length int, named bool)) {
	for _, t := range x.tables {
		t.trie.visit(steps, 0, f)
	}
}

// IsRead reports whether some template may read path, something below it, or an
// ancestor that escapes. A global counts for every subchart that inherits it.
func (x *Index) IsRead(path values.Path) bool {
	read := false
	for _, p := range x.places(stepsOf(path), nested) {
		x.visit(p.steps, func(n *node, length int, _ bool) {
			read = read || length == len(p.steps) || slices.ContainsFunc(n.records, (*record).escapes)
		})
	}
	return read
}

func (r *record) escapes() bool { return r.depth == escaping }

// IsNamed reports whether path, or something below it, is read by its own name,
// and not just through an escaping ancestor or [Any].
func (x *Index) IsNamed(path values.Path) bool {
	found := false
	for _, p := range x.places(stepsOf(path), direct) {
		isItem := p.steps[len(p.steps)-1] == indexStep
		x.visit(p.steps, func(n *node, length int, named bool) {
			found = found || length == len(p.steps) && (named || isItem && len(n.keys(nil)) > 0)
		})
	}
	return found
}

// Keys lists, sorted, the key names that templates read directly below path.
func (x *Index) Keys(path values.Path) []string {
	var keys []string
	steps := stepsOf(path)
	for _, p := range x.places(steps, direct) {
		if p.lifted > 0 {
			continue
		}
		x.visit(p.steps, func(n *node, length int, _ bool) {
			if length == len(p.steps) {
				keys = n.keys(keys)
			}
		})
	}
	for _, l := range x.links {
		if l.reach == direct && len(l.from) > len(steps) && overlap(l.from, steps) {
			if key := l.from[len(steps)]; key != anyStep && x.IsNamed(path.Child(key)) {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (n *node) keys(keys []string) []string {
	for step := range n.children {
		if step != anyStep {
			keys = append(keys, step)
		}
	}
	return keys
}

// Files lists the rendered files whose output or failure may depend on the value at path.
func (x *Index) Files(path values.Path) []string {
	return x.withObservers(x.readers(stepsOf(path))).names(x.roots)
}

func (x *Index) readers(steps []string) rootSet {
	var roots rootSet
	for _, p := range x.places(steps, filesOnly) {
		x.visit(p.steps, func(n *node, length int, _ bool) {
			if length == len(p.steps) {
				roots = roots.union(n.within)
				return
			}
			for _, r := range n.records {
				if r.depth > mention {
					roots = roots.union(r.roots)
				}
			}
		})
	}
	return roots
}

// withObservers adds the files that may see what the given ones change.
func (x *Index) withObservers(roots rootSet) rootSet {
	for grew := true; grew; {
		grew = false
		for _, m := range x.mutations {
			if !roots.covers(m.observers) && !roots.intersect(m.writers).empty() {
				roots, grew = roots.union(m.observers), true
			}
		}
	}
	return roots
}

// Mutators lists the rendered files that may change the values or the context in place.
func (x *Index) Mutators() []string {
	var roots rootSet
	for _, t := range x.tables {
		for _, w := range t.writes {
			if !w.copied && !w.incidental {
				roots = roots.union(w.roots)
			}
		}
	}
	return roots.names(x.roots)
}

// Reads returns the reads of exactly path, then those of escaping ancestors, nearest first.
// Expressions that merely pass the value on are listed only if there is nothing else.
func (x *Index) Reads(path values.Path) []Read {
	type match struct {
		*record
		steps []string
	}
	var matches []match
	steps := stepsOf(path)
	for _, p := range x.places(steps, direct) {
		if p.lifted > 0 {
			continue
		}
		x.visit(p.steps, func(n *node, length int, _ bool) {
			for _, r := range n.records {
				if length == len(p.steps) || r.escapes() {
					matches = append(matches, match{r, p.origin(steps, r.path.steps())})
				}
			}
		})
	}
	isMention := func(m match) bool { return m.depth == mention && m.use == 0 }
	if slices.ContainsFunc(matches, func(m match) bool { return !isMention(m) }) {
		matches = slices.DeleteFunc(matches, isMention)
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(len(b.steps)-len(a.steps), compareSites(a.site, b.site), slices.Compare(a.steps, b.steps))
	})
	var reads []Read
	for i := 0; i < len(matches); {
		// Several tables, or several aliases, may know of one expression.
		m, merged := matches[i], *matches[i].record
		for i++; i < len(matches) && matches[i].site == m.site && slices.Equal(matches[i].steps, m.steps); i++ {
			merged.use |= matches[i].use
			merged.depth, merged.roots = max(merged.depth, matches[i].depth), merged.roots.union(matches[i].roots)
		}
		reads = append(reads, x.read(&merged, m.steps, m.site))
	}
	return reads
}

// compareSites puts a chart's files before those of its subcharts.
func compareSites(a, b site) int {
	level := func(s site) int {
		if s.file.chart == nil {
			return 0
		}
		return len(s.file.chart.values)
	}
	return cmp.Or(level(a)-level(b), cmp.Compare(a.file.name, b.file.name), cmp.Compare(a.start, b.start))
}

// At returns the reads on a line, which maps an error of Helm's to values.
// A subchart's read of a global is listed under each path that can set it.
func (x *Index) At(file string, line int) []Read {
	var (
		reads      []Read
		start, end int32 = -1, -1
	)
	onLine := func(s site) bool {
		if s.file.name != file {
			return false
		}
		if start < 0 {
			start, end = lineSpan(s.file.text, line)
		}
		return start <= s.start && s.start < end
	}
	var search func(n *node)
	search = func(n *node) {
		for _, r := range n.records {
			s := r.site
			if i := slices.IndexFunc(r.also, onLine); i >= 0 {
				s = r.also[i]
			} else if !onLine(s) {
				continue
			}
			for _, steps := range x.sources(r.path.steps()) {
				reads = append(reads, x.read(r, steps, s))
			}
		}
		for _, child := range n.children {
			search(child)
		}
	}
	for _, t := range x.tables {
		search(&t.trie)
	}
	compare := func(a, b Read) int {
		return cmp.Or(a.Site.Start-b.Site.Start, slices.Compare(stepsOf(a.Path), stepsOf(b.Path)))
	}
	slices.SortStableFunc(reads, compare)
	return slices.CompactFunc(reads, func(a, b Read) bool { return compare(a, b) == 0 })
}

func lineSpan(text []byte, line int) (start, end int32) {
	for content := range bytes.Lines(text) {
		start, end = end, end+int32(len(content))
		if line--; line == 0 {
			return start, end
		}
	}
	return end, end
}

func (x *Index) read(r *record, steps []string, s site) Read {
	read := Read{
		Path: valuesPath(steps), Site: s.public(), Roots: r.roots.names(x.roots),
		Use: r.use, Escapes: r.escapes(), Pipeline: r.pipe.names(),
	}
	if r.use&Defaulted != 0 && r.pipe != nil {
		read.Fallback = r.pipe.fallback
	}
	var seen []path
	for _, g := range append(r.outer.settings(), r.inner.settings()...) {
		// Setting the value itself meets its own guards, and a constant is no use in place of a map or list.
		if r.path.within(g.path) || slices.Contains(seen, g.path) || x.isCollection(g.path) {
			continue
		}
		seen = append(seen, g.path)
		read.Guards = append(read.Guards, Guard{valuesPath(g.path.steps()), g.want})
	}
	return read
}

func (x *Index) isCollection(p path) bool {
	steps, found := p.steps(), false
	x.visit(steps, func(n *node, length int, named bool) {
		found = found || named && length == len(steps) && len(n.children) > 0
	})
	return found
}
