package tmplindex

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxRounds bounds the chain of templates in strings that pass further strings to tpl.
const maxRounds = 8

// About how much memory a view takes for each snippet and record, and a frame for each step that made it.
const (
	bytesPerSnippet = 150
	bytesPerRecord  = 400
	bytesPerStep    = 30
)

// A core is what all the indexes of one chart share.
type core struct {
	*program
	base  *table
	views *cache.Table[uint64, *view] // by the hash of their snippets
	runs  *cache.Table[runKey, *frame]
	// mentions are those in the chart's files. Only an author's editor asks for them.
	mentions func() []mentioned
}

type runKey struct {
	text  string
	scope uint64
}

// A snippet is a string that holds a template.
type snippet struct {
	text  string
	path  path        // where it lies, if it is a value
	file  *file       // that has the text, if it is not
	roots rootSet     // the files that have it, likewise
	to    destination // of the command that has it, likewise
}

func newCore(p *program, base *table) *core {
	return &core{
		program: p, base: base, views: cache.NewTable[uint64, *view](), runs: cache.NewTable[runKey, *frame](),
		mentions: sync.OnceValue(p.findMentions),
	}
}

// With returns an index that also counts the templates inside the strings of these
// trees of values. It is cheap enough for each keystroke.
func (x *Index) With(trees ...values.Map) *Index {
	snippets := slices.Clip(x.snippets)
	for _, tree := range trees {
		snippets = appendSnippets(snippets, append(make([]string, 0, 16), string(valuesRoot)), tree)
	}
	if len(snippets) == len(x.snippets) {
		return x
	}
	snippets = sortSnippets(snippets)
	var key uint64
	for _, s := range snippets {
		key = mix(key, maphash.Comparable(seed, [2]string{s.text, string(s.path)}))
	}
	v, ok := x.views.Get(key)
	if !ok {
		v = x.index(snippets, newInterp(x.program, map[*file]*Template{})).view
		x.views.Put(key, v, v.heapSize())
	}
	return &Index{x.core, v}
}

func (v *view) heapSize() int {
	size := bytesPerSnippet * len(v.snippets)
	for _, t := range v.tables[1:] { // the first is the core's
		size += bytesPerRecord * t.recordCount
	}
	return size
}

func appendSnippets(snippets []snippet, at []string, v any) []snippet {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, leftDelim) {
			snippets = append(snippets, snippet{text: v, path: pathOf(at)})
		}
	case []any:
		for _, item := range v {
			snippets = appendSnippets(snippets, append(at, indexStep), item)
		}
	case values.Map:
		for key, item := range v {
			below := append(at, keyStep(key)) //nolint:gocritic // each key reuses the same room
			if strings.Contains(key, leftDelim) {
				snippets = appendSnippets(snippets, below, key)
			}
			snippets = appendSnippets(snippets, below, item)
		}
	}
	return snippets
}

func sortSnippets(snippets []snippet) []snippet {
	compare := func(a, b snippet) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.text, b.text)) }
	slices.SortFunc(snippets, compare)
	return slices.CompactFunc(snippets, func(a, b snippet) bool { return compare(a, b) == 0 })
}

// index runs each snippet wherever it may reach tpl. What one does may lead another there, so this takes rounds.
func (c *core) index(snippets []snippet, in *interp) *Index {
	x := newIndex(c, snippets, c.base)
	t := newTabulator()
	started := map[runKey]*frame{}
	for round := 0; ; round++ {
		grew := false
		for _, r := range x.snippetRuns() {
			key := runKey{r.text, r.scope.id}
			f := started[key]
			if f == nil {
				f = c.runOnce(in, key, r.scope)
				started[key] = f
			}
			if !f.idle() && !t.arrivals[f].covers(r.arrival) {
				t.reach(f, r.arrival)
				grew = true
				if round == maxRounds {
					t.reach(escapeAll(valuesRoot, r.site), arrival{roots: r.roots})
				}
			}
		}
		if grew {
			x = newIndex(c, snippets, c.base, t.build())
		}
		if !grew || round == maxRounds {
			return x
		}
	}
}

// A snippetRun is a text that a call of tpl may be given.
type snippetRun struct {
	text string
	path path // where it lies, if it is a value
	templating
}

func (x *Index) snippetRuns() (runs []snippetRun) {
	open := x.openTemplatings()
	for _, s := range x.allSnippets() {
		ways := x.templatings(s, open)
		if len(ways) == 0 {
			continue
		}
		rewriters := x.rewritersOf(s)
		for _, how := range ways {
			how.to &^= toTpl | toRewrite // those are about the snippet, not about its output
			runs = append(runs, snippetRun{s.text, s.path, how})
			if how.roots = how.roots.intersect(rewriters); !how.roots.empty() {
				runs = append(runs, snippetRun{anyAction, "", how})
			}
		}
	}
	return runs
}

func (c *core) runOnce(in *interp, key runKey, s *scope) *frame {
	if f, ok := c.runs.Get(key); ok {
		return f
	}
	before := in.allowance
	f := in.runString(in.stringFile(key.text), s)
	// A run that others left no steps for may do better next time.
	if in.allowance > 0 {
		c.runs.Put(key, f, len(key.text)+bytesPerStep*(before-in.allowance))
	}
	return f
}

func (f *frame) idle() bool {
	return len(f.facts)+len(f.calls)+len(f.writes)+len(f.tpls)+len(f.literals) == 0
}

func (x *Index) allSnippets() []snippet {
	all := slices.Clip(x.snippets)
	for _, t := range x.tables {
		all = append(all, t.literals...)
	}
	return all
}

// openTemplatings lists the calls of tpl that may be given any text which their files get hold of.
func (x *Index) openTemplatings() []templating {
	var open []templating
	for _, t := range x.tables {
		open = append(open, t.tpls...)
		if len(t.writes) > maxWrites {
			for _, t := range x.tables {
				open = t.trie.appendTemplatings(open, true)
			}
			continue
		}
		// What a template has stored may have come from anywhere.
		for _, w := range t.writes {
			x.visit(w.steps, func(n *node, length int, _ bool) {
				open = n.appendTemplatings(open, length == len(w.steps))
			})
		}
	}
	return open
}

func (n *node) appendTemplatings(all []templating, below bool) []templating {
	for _, r := range n.records {
		for _, s := range r.scopes {
			if i := slices.IndexFunc(all, func(t templating) bool { return t.scope.id == s.id }); i >= 0 {
				all[i].add(arrival{roots: r.roots, to: r.to})
			} else {
				all = append(all, templating{s, arrival{r.roots, unguarded.and(r.settings()), r.site, r.to}})
			}
		}
	}
	if below {
		for _, child := range n.children {
			all = child.appendTemplatings(all, true)
		}
	}
	return all
}

// templatings lists the ways in which a snippet may be run.
func (x *Index) templatings(s snippet, open []templating) []templating {
	var all []templating
	holders := s.roots
	if s.path != "" {
		for _, p := range x.places(s.path.steps(), nested) {
			x.visit(p.steps, func(n *node, length int, _ bool) {
				reached := length == len(p.steps)
				all = n.appendTemplatings(all, reached && p.lifted > 0)
				if reached {
					holders = holders.union(n.within)
				}
				for _, r := range n.records {
					if r.escapes() {
						holders = holders.union(r.roots)
					}
				}
			})
		}
	}
	holders = x.withObservers(holders)
	for _, how := range open {
		how.roots = how.roots.intersect(holders)
		if i := slices.IndexFunc(all, how.sameScope); i >= 0 {
			all[i].add(how.arrival)
		} else if !how.roots.empty() {
			all = append(all, how)
		}
	}
	return all
}
