package tmplindex

import (
	"errors"
	"math"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// These list the fields of each type in a table. TestStoredIndexIsTheSame notices one that is left out.

func (c *coder) table(t *table) {
	c.node(&t.trie)
	diskcache.Slice(c.Codec, &t.aliases, func(l *link) {
		c.Texts(&l.from)
		c.Texts(&l.to)
		diskcache.Int(c.Codec, &l.reach)
	})
	diskcache.Slice(c.Codec, &t.writes, func(w *written) {
		c.path(&w.path)
		c.Bools(&w.copied, &w.incidental)
		c.Texts(&w.steps)
		c.roots(&w.roots)
	})
	diskcache.Slice(c.Codec, &t.tpls, func(t *templating) {
		c.scope(&t.scope)
		c.roots(&t.roots)
		c.guard(&t.guards)
		c.site(&t.site)
		diskcache.Int(c.Codec, &t.to)
	})
	diskcache.Slice(c.Codec, &t.literals, c.literal)
	diskcache.Slice(c.Codec, &t.numbers, c.numberUse)
	diskcache.Slice(c.Codec, &t.choices, func(choice *choice) {
		c.path(&choice.path)
		c.text(&choice.word)
		c.path(&choice.keysOf)
	})
	diskcache.Int(c.Codec, &t.recordCount)
}

func (c *coder) node(n *node) {
	diskcache.Map(c.Codec, &n.children, func(child **node) { diskcache.Owned(c.Codec, child, c.node) })
	diskcache.Slice(c.Codec, &n.records, func(r **record) { diskcache.Owned(c.Codec, r, c.record) })
	c.roots(&n.within)
}

func (c *coder) record(r *record) {
	c.path(&r.path)
	c.site(&r.site)
	diskcache.Slice(c.Codec, &r.also, c.site)
	diskcache.Int(c.Codec, &r.use)
	diskcache.Int(c.Codec, &r.depth)
	diskcache.Int(c.Codec, &r.to)
	c.stage(&r.pipe)
	c.guard(&r.outer)
	c.guard(&r.inner)
	c.roots(&r.roots)
	diskcache.Slice(c.Codec, &r.scopes, c.scope)
}

func (c *coder) literal(s *snippet) {
	c.file(&s.file)
	if c.Reading {
		s.text = string(s.file.text)
	}
	c.roots(&s.roots)
	diskcache.Int(c.Codec, &s.to)
}

func (c *coder) numberUse(n *numberUse) {
	c.path(&n.path)
	c.site(&n.site)
	c.text(&n.fn)
	c.text(&n.wants)
	diskcache.Slice(c.Codec, &n.fix, func(e *source.Edit) {
		diskcache.Int(c.Codec, &e.Start)
		diskcache.Int(c.Codec, &e.End)
		c.text(&e.Text)
	})
}

func (c *coder) text(s *string) { diskcache.Text(c.Codec, s) }
func (c *coder) path(p *path)   { diskcache.Text(c.Codec, p) }

func (c *coder) roots(s *rootSet) {
	diskcache.Slice(c.Codec, s, func(word *uint64) { diskcache.Int(c.Codec, word) })
}

// file codes the text only of a string within a template, as the program has all others.
func (c *coder) file(f **file) {
	c.files.Code(c.Codec, f, func(f *file) {
		text := string(f.text)
		if c.text(&text); c.Reading {
			f.text = []byte(text)
		}
	})
}

func (c *coder) fileList(files *[]*file) { diskcache.Slice(c.Codec, files, c.file) }

func (c *coder) site(s *site) {
	c.file(&s.file)
	diskcache.Int(c.Codec, &s.start)
	diskcache.Int(c.Codec, &s.end)
	diskcache.Int(c.Codec, &s.body)
}

func (c *coder) guard(g **guard) {
	c.guards.Code(c.Codec, g, func(g *guard) {
		c.setting(&g.setting)
		c.guard(&g.outer)
		diskcache.Int(c.Codec, &g.count)
	})
}

func (c *coder) setting(s *setting) {
	c.path(&s.path)
	c.dynamic(&s.want)
}

func (c *coder) stage(s **stage) {
	c.stages.Code(c.Codec, s, func(s *stage) {
		c.stage(&s.prev)
		c.text(&s.name)
		diskcache.Int(c.Codec, &s.length)
		c.dynamic(&s.fallback)
	})
}

func (c *coder) scope(s **scope) {
	c.scopes.Code(c.Codec, s, func(s *scope) {
		diskcache.Int(c.Codec, &s.id)
		c.value(&s.dot)
		c.value(&s.top)
		c.units.Code(c.Codec, &s.unit, nil)
		c.allScopes = append(c.allScopes, s)
	})
}

func (c *coder) value(v *value) {
	diskcache.Slice(c.Codec, &v.atoms, func(a *atom) {
		diskcache.Int(c.Codec, &a.kind)
		c.Bools(&a.whole, &a.copied, &a.vague, &a.aside)
		diskcache.Int(c.Codec, &a.use)
		c.path(&a.path)
		c.site(&a.site)
		c.stage(&a.pipe)
		c.dynamic(&a.val)
	})
	c.conds.Code(c.Codec, &v.cond, func(cond *cond) {
		diskcache.Slice(c.Codec, &cond.whenTrue, c.setting)
		diskcache.Slice(c.Codec, &cond.whenFalse, c.setting)
	})
}

func (c *coder) dict(d *dict) {
	diskcache.Slice(c.Codec, &d.fields, func(f *field) {
		c.text(&f.key)
		c.value(&f.value)
	})
	c.value(&d.rest)
	c.value(&d.bases)
	c.Bools(&d.exact, &d.fixed)
	diskcache.Int(c.Codec, &d.born)
}

func (c *coder) list(l *list) {
	diskcache.Slice(c.Codec, &l.items, c.value)
	c.Bools(&l.exact)
}

func (c *coder) encoding(e *encoding) {
	c.value(&e.of)
	c.Texts(&e.funcs)
}

func (c *coder) float(f *float64) {
	bits := math.Float64bits(*f)
	diskcache.Int(c.Codec, &bits)
	*f = math.Float64frombits(bits)
}

var errUnknownType = errors.New("the index holds a type that cannot be stored")

// dynamic codes the val of an atom, or a constant. Each type in turn says whether it is the one.
func (c *coder) dynamic(v *any) {
	isSet := *v != nil
	if c.Bools(&isSet); !isSet {
		return
	}
	isCoded := codeAs(c, v, func(b *bool) { c.Bools(b) }) ||
		codeAs(c, v, c.text) ||
		codeAs(c, v, func(n *int) { diskcache.Int(c.Codec, n) }) ||
		codeAs(c, v, func(n *int64) { diskcache.Int(c.Codec, n) }) ||
		codeAs(c, v, c.float) ||
		codeAs(c, v, func(e *echo) { diskcache.Text(c.Codec, e) }) ||
		codeAs(c, v, func(d **dict) { c.dicts.Code(c.Codec, d, c.dict) }) ||
		codeAs(c, v, func(l **list) { c.lists.Code(c.Codec, l, c.list) }) ||
		codeAs(c, v, func(e **encoding) { c.encodings.Code(c.Codec, e, c.encoding) }) ||
		codeAs(c, v, func(g **fileGroup) { c.groups.Code(c.Codec, g, func(g *fileGroup) { c.fileList(&g.files) }) }) ||
		codeAs(c, v, func(m *values.Map) { diskcache.Map(c.Codec, m, c.dynamic) }) ||
		codeAs(c, v, func(items *[]any) { diskcache.Slice(c.Codec, items, c.dynamic) })
	if !isCoded {
		c.Fail(errUnknownType)
	}
}

// codeAs codes whether v has the type T, and then its value if so.
func codeAs[T any](c *coder, v *any, code func(*T)) bool {
	_, isT := (*v).(T)
	if c.Bools(&isT); !isT {
		return false
	}
	typed, _ := (*v).(T)
	if code(&typed); c.Reading {
		*v = typed
	}
	return true
}
