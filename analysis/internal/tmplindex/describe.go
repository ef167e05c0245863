package tmplindex

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Reads returns the reads of exactly path, then those of escaping ancestors, nearest first.
// Expressions that merely pass the value on are listed only if there is nothing else. The caller must not change the result.
func (x *Index) Reads(path values.Path) []Read {
	return remembered(x.reads, path, bytesPerRead, x.findReads)
}

func (x *Index) findReads(path values.Path) []Read {
	found := x.recordsOf(stepsOf(path))
	isMention := func(r record) bool { return r.depth == mention && r.use == 0 }
	if slices.ContainsFunc(found, func(r record) bool { return !isMention(r) }) {
		found = slices.DeleteFunc(found, isMention)
	}
	slices.SortFunc(found, func(a, b record) int {
		return cmp.Or(b.path.length()-a.path.length(), x.rank(a.roots)-x.rank(b.roots), compareSites(a.site, b.site), cmp.Compare(a.path, b.path))
	})
	var reads []Read
	for _, r := range found {
		reads = append(reads, x.read(&r, r.path.steps(), r.site))
	}
	return reads
}

// recordsOf returns the records that cover the value at steps, under its own path.
func (x *Index) recordsOf(steps []string) []record {
	var found []record
	position := map[recordKey]int{}
	add := func(r record) {
		i, known := position[recordKey{r.path, r.site}]
		if !known {
			position[recordKey{r.path, r.site}], found = len(found), append(found, r)
			return
		}
		// Several tables, or several aliases, may know of one expression.
		found[i].use |= r.use
		found[i].to |= r.to
		found[i].depth, found[i].roots = max(found[i].depth, r.depth), found[i].roots.union(r.roots)
	}
	for _, p := range x.places(steps, direct) {
		x.visit(p.steps, func(n *node, length int, _ bool) {
			for _, r := range n.records {
				if p.lifted == 0 && (length == len(p.steps) || r.escapes()) {
					own := *r
					own.outer, own.inner = nil, unguarded.and(r.settings())
					own.path = pathOf(p.origin(steps, r.path.steps()))
					add(own)
				}
			}
		})
	}
	return found
}

// rank puts the reads that end in a manifest before those that only reach the notes.
func (x *Index) rank(roots rootSet) int {
	if x.notes.covers(roots) {
		return 1
	}
	return 0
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
		InSecret: r.to&toSecretData != 0, Merged: r.to&toMerge != 0,
	}
	if r.use&Defaulted != 0 && r.pipe != nil {
		read.Fallback = r.pipe.fallback
	}
	var seen []path
	for _, g := range r.settings() {
		// A constant is no use in place of a map or list.
		if slices.Contains(seen, g.path) || x.isCollection(g.path) {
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
		if named && length == len(steps) && len(n.children) > 0 {
			found = true
		}
	})
	return found
}
