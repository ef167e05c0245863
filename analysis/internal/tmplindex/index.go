package tmplindex

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Index knows which values a chart's templates may read. It never changes and is safe for concurrent use.
type Index struct {
	*core
	*view
}

// A view is the part of an index that depends on the templates within values.
// It does not refer to the core, whose cache would then never become unreachable.
type view struct {
	snippets  []snippet
	tables    []*table
	links     []link
	mutations []mutation

	// The releases of one chart ask about the same paths again and again.
	keys  *cache.Table[path, []string]
	files *cache.Table[path, []string]
	reads *cache.Table[path, []Read]
}

// A mutation is a change to shared data: the files that make it, and those that may see it.
type mutation struct {
	writers, observers rootSet
	incidental         bool // as in a write
}

// maxWrites is how many changes are traced to their observers. Any file may see the rest.
const maxWrites = 512

func newIndex(c *core, snippets []snippet, tables ...*table) *Index {
	x := &Index{c, &view{
		snippets: snippets, tables: tables,
		keys: cache.NewTable[path, []string](), files: cache.NewTable[path, []string](), reads: cache.NewTable[path, []Read](),
	}}
	for _, t := range tables {
		x.links = append(x.links, t.aliases...)
	}
	for _, t := range tables {
		for n, w := range t.writes {
			if w.copied {
				continue
			}
			observers := t.trie.within.union(c.base.trie.within)
			if n < maxWrites {
				observers = x.readers(w.steps)
			}
			i := slices.IndexFunc(x.mutations, func(m mutation) bool { return m.incidental == w.incidental && slices.Equal(m.writers, w.roots) })
			if i < 0 {
				i, x.mutations = len(x.mutations), append(x.mutations, mutation{writers: w.roots, incidental: w.incidental})
			}
			x.mutations[i].observers = x.mutations[i].observers.union(observers)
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
			if length < len(p.steps) {
				return
			}
			// An item has no name, so its keys count: `range .Values.ports` with `.port`.
			isItemWithKeys := isItem && len(n.keys(nil)) > 0
			found = found || named || isItemWithKeys
		})
	}
	return found
}

// Keys lists, sorted, the key names that templates read directly below path.
// The caller must not change the result.
func (x *Index) Keys(path values.Path) []string {
	return remembered(x.keys, path, bytesPerName, x.findKeys)
}

// The memory that an item of a remembered answer takes.
const (
	bytesPerName = 16
	bytesPerRead = 400
)

// remembered returns what find gives for a path.
func remembered[T any](answers *cache.Table[path, []T], of values.Path, bytesPerItem int, find func(values.Path) []T) []T {
	return answers.GetOrCompute(pathOf(stepsOf(of)), func() ([]T, int) {
		found := slices.Clip(find(of))
		return found, bytesPerItem * len(found)
	})
}

// NamesKey reports whether a template names a key at any path.
func (x *Index) NamesKey(key string) bool {
	return slices.ContainsFunc(x.tables, func(t *table) bool { return t.trie.hasKey(key) }) ||
		slices.ContainsFunc(x.links, func(l link) bool { return slices.Contains(l.from, key) })
}

func (n *node) hasKey(key string) bool {
	for step, child := range n.children {
		if step == key || child.hasKey(key) {
			return true
		}
	}
	return false
}

func (x *Index) findKeys(path values.Path) []string {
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
// With [Index.WithWriters], they are all that must be rendered again when it changes. The caller must not change the result.
func (x *Index) Files(path values.Path) []string {
	return remembered(x.files, path, bytesPerName, x.findFiles)
}

func (x *Index) findFiles(path values.Path) []string {
	return x.withMergers(x.withObservers(x.readers(stepsOf(path)))).names(x.roots)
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

// WithWriters returns the given files, sorted, with those that may change in place what they read.
// Rendered together, they give the same output as in a render of the whole chart.
func (x *Index) WithWriters(files ...string) []string {
	var roots rootSet
	for _, name := range files {
		i, _ := slices.BinarySearchFunc(x.roots, name, func(f *file, name string) int { return strings.Compare(f.name, name) })
		for ; i < len(x.roots) && x.roots[i].name == name; i++ {
			roots = roots.union(onlyRoot(i))
		}
	}
	for grew := true; grew; {
		grew = false
		for _, m := range x.mutations {
			if !m.incidental && !roots.covers(m.writers) && !roots.intersect(m.observers).empty() {
				roots, grew = x.withMergers(roots.union(m.writers)), true
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(roots.names(x.roots), files...))))
}

// withMergers adds the files whose merges may change what the given ones read. Too many
// files have one for all of them to count as writers. This one may add keys to .Values.a.inner:
//
//	{{ merge (dict) .Values.a .Values.b }}
func (x *Index) withMergers(roots rootSet) rootSet {
	for grew := true; grew; {
		grew = false
		for _, m := range x.mutations {
			if m.incidental && !roots.covers(m.writers) && !roots.intersect(m.observers).empty() {
				roots, grew = roots.union(m.writers), true
			}
		}
	}
	return roots
}

// FilesReadingRelease lists the rendered files whose output or failure may depend on a field of .Release, such as "Name".
func (x *Index) FilesReadingRelease(field string) []string {
	return x.withObservers(x.readers(releaseRoot.child(field).steps())).names(x.roots)
}
