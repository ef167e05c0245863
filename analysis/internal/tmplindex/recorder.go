package tmplindex

import (
	"slices"
	"text/template/parse"
)

// A spelling is the text that names a key.
type spelling struct {
	site site
	form Form
}

// mentioned is one thing that a spelling stands for.
type mentioned struct {
	spelling
	key     string
	parent  path  // of the key; empty if it is looked up in anything but shared data
	dict    *dict // that it is looked up in, for the key at the cursor
	guessed bool
}

// A recorder gathers the keys that a run looks up. That takes a run of its own, since few indexes are ever asked.
type recorder struct {
	found   []mentioned
	seen    map[mentioned]bool
	current spelling // of the key that is being looked up; zero if it is computed
}

func (r *recorder) add(m mentioned) {
	if r.seen == nil {
		r.seen = map[mentioned]bool{}
	}
	if !r.seen[m] {
		r.seen[m], r.found = true, append(r.found, m)
	}
}

// spelt calls f, which looks up the key that s names.
func (in *interp) spelt(s spelling, f func()) {
	if in.recorder != nil {
		in.recorder.current = s
		defer func() { in.recorder.current = spelling{} }()
	}
	f()
}

// recordKey notes that a key is looked up in a.
func (in *interp) recordKey(a atom, key string) {
	if in.recorder == nil {
		return
	}
	m := mentioned{spelling: in.recorder.current, key: key}
	d, isDict := a.val.(*dict)
	switch {
	case a.isExactRef():
		m.parent = a.path
	case m.form == Computed, a.isText(), a.isNil(), a.kind == listKind:
		return
	case isDict && key == cursorKey:
		m.dict = d
	case isDict && d.find(key) < 0 && d.rest.none():
		return // only its bases may have the key
	}
	if m.form == Computed {
		m.site = in.at
	}
	in.recorder.add(m)
}

// recordArg notes that argument i of a call names these keys of v, where the call itself does not look them up.
func (in *interp) recordArg(v value, c invocation, i int, keys ...string) {
	if in.recorder == nil {
		return
	}
	in.spelt(in.argSpelling(c, i), func() {
		for _, key := range keys {
			in.field(v, key, in.at)
		}
	})
}

// recordChain notes that the fields [from, to) of a chain lead down from parent.
func (in *interp) recordChain(parent path, chain parse.Node, from, to int) {
	if in.recorder != nil {
		for _, m := range mentionsInChain(in.body, parent, chain, from, to) {
			in.recorder.add(m)
		}
	}
}

func mentionsInChain(body site, parent path, chain parse.Node, from, to int) (found []mentioned) {
	names, _ := namesIn(body.file.text, chain)
	for i := from; i < to; i++ {
		found = append(found, mentioned{spelling: spellingOfField(body, chain, i), key: names[i], parent: parent})
		parent = parent.child(names[i])
	}
	return found
}

// namesIn returns the names in a chain of fields, and the offset of the dot before the first.
func namesIn(text []byte, n parse.Node) (names []string, start int) {
	switch n := n.(type) {
	case *parse.FieldNode:
		return n.Ident, startOf(text, n)
	case *parse.VariableNode:
		return n.Ident[1:], startOf(text, n) + len(n.Ident[0])
	case *parse.ChainNode:
		return n.Field, int(n.Pos)
	}
	return nil, 0
}

func (in *interp) fieldSpelling(chain parse.Node, i int) spelling {
	if in.recorder == nil {
		return spelling{}
	}
	return spellingOfField(in.body, chain, i)
}

func spellingOfField(body site, chain parse.Node, i int) spelling {
	names, start := namesIn(body.file.text, chain)
	end := start + dottedLength(names[:i+1])
	body.start, body.end = int32(end-len(names[i])), int32(end)
	return spelling{body, Field}
}

// argSpelling returns the text within the quotes of argument i, if that is a string without escapes.
func (in *interp) argSpelling(c invocation, i int) spelling {
	if in.recorder == nil || c.cmd == nil || i+1 >= len(c.cmd.Args) {
		return spelling{}
	}
	text, ok := c.cmd.Args[i+1].(*parse.StringNode)
	if !ok || len(text.Quoted) != len(text.Text)+len(`""`) {
		return spelling{}
	}
	s := in.siteOf(text)
	s.start, s.end = s.start+1, s.end-1
	return spelling{s, Quoted}
}

// findMentions runs the rendered files, and guesses at the text that they do not reach.
func (p *program) findMentions() []mentioned {
	parsed, reached := map[*file]*Template{}, &recorder{}
	renderAll(p, parsed, reached)
	found := reached.found
	bodies, resolved := map[site]bool{}, map[site]bool{}
	for _, m := range found {
		bodies[site{file: m.site.file, body: m.site.body}] = true
		resolved[m.site] = resolved[m.site] || m.parent.inValues()
	}
	guess := func(guesses []mentioned) {
		known := len(found)
		for _, m := range guesses {
			m.guessed = true
			isOfValuesOrDict := m.parent.inValues() || m.dict != nil
			if !resolved[m.site] && m.form != Computed && isOfValuesOrDict {
				found = append(found, m)
			}
		}
		for _, m := range found[known:] {
			resolved[m.site] = resolved[m.site] || m.parent.inValues()
		}
	}
	in := newInterp(p, parsed)
	in.recorder = &recorder{}
	for _, f := range p.templates {
		for name, tree := range in.parse(f).trees {
			if body := (site{file: f, body: int32(tree.Root.Pos)}); name != mainTree && !bodies[body] {
				in.unit = f.chart.user()
				in.run(body, valuesRoot, func() { in.call(f, tree, dictValue(in.unit.context)) })
			}
		}
	}
	guess(in.recorder.found)
	for _, f := range p.templates {
		guess(chainsFromValues(f, in.parse(f)))
	}
	return found
}

// user returns the chart whose context the helpers of u most likely get.
func (u *unit) user() *unit {
	for u.library && u.parent != nil {
		u = u.parent
	}
	return u
}

// chainsFromValues takes whatever follows .Values in a file, as in .context.Values.a, for keys of its chart.
func chainsFromValues(f *file, t *Template) (found []mentioned) {
	for _, tree := range t.trees {
		for n := range nodesOf(tree.Root) {
			names, _ := namesIn(f.text, n)
			if i := slices.Index(names, "Values"); i >= 0 {
				found = append(found, mentionsInChain(site{file: f, body: int32(tree.Root.Pos)}, f.chart.user().values, n, i+1, len(names))...)
			}
		}
	}
	return found
}
