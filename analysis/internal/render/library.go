package render

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"text/template/parse"
)

// definition is one "define" of a partial, with the text that follows it up to the next.
type definition struct {
	name     string
	text     []byte
	mentions []string // the strings in it, any of which may name another
}

// definitionsOf cuts a partial into its definitions. It returns nil for one that must stay whole.
func definitionsOf(text []byte) (all []definition) {
	trees, ok := parseTemplate(text)
	if !ok || bytes.Contains(text, []byte(`block "`)) {
		return nil
	}
	delete(trees, "")
	type placed struct {
		definition
		start int
	}
	var found []placed
	for name, tree := range trees {
		keyword := bytes.LastIndex(text[:tree.Root.Pos], []byte("define"))
		for keyword >= 0 && !bytes.HasSuffix(bytes.TrimRight(text[:keyword], "- \t\r\n"), []byte("{{")) {
			keyword = bytes.LastIndex(text[:keyword], []byte("define")) // that was part of the name
		}
		if keyword < 0 {
			return nil
		}
		d := placed{definition{name: name}, bytes.LastIndex(text[:keyword], []byte("{{"))}
		eachNode(tree.Root, func(node parse.Node) {
			switch n := node.(type) {
			case *parse.StringNode:
				d.mentions = append(d.mentions, n.Text)
			case *parse.TemplateNode:
				d.mentions = append(d.mentions, n.Name)
			}
		})
		found = append(found, d)
	}
	if len(found) == 0 {
		return nil
	}
	slices.SortFunc(found, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	all = []definition{{text: text[:found[0].start]}}
	for i, d := range found {
		if d.text = text[d.start:]; i+1 < len(found) {
			d.text = text[d.start:found[i+1].start]
		}
		all = append(all, d.definition)
	}
	return all
}

// library knows which definitions a render can do without. Leaving them out
// spares Helm parsing them, and copying them for each tpl. It is a guess, as
// names can be computed: [Renderer.Render] corrects it when one is missed.
type library struct {
	mentions map[string][]string // by the name of a definition
	missed   []string
}

// needed returns the definitions that the given strings lead to.
func (l *library) needed(roots []string) map[string]bool {
	needed := map[string]bool{}
	for pending := slices.Concat(roots, l.missed); len(pending) > 0; {
		name := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next, defined := l.mentions[name]; defined && !needed[name] {
			needed[name], pending = true, append(pending, next...)
		}
	}
	return needed
}

// prune returns a partial with only the needed definitions, on their own lines, or nil if there are none.
func prune(definitions []definition, needed map[string]bool) (text []byte) {
	skipped := 0
	for _, d := range definitions {
		if !needed[d.name] {
			skipped += bytes.Count(d.text, []byte{'\n'})
			continue
		}
		text = append(append(text, bytes.Repeat([]byte{'\n'}, skipped)...), d.text...)
		skipped = 0
	}
	return text
}

// namedIn returns what follows "include" or "template" in a text, without parsing it.
func namedIn(text []byte) (names []string) {
	for _, keyword := range []string{"include", "template"} {
		for rest, found := text, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(keyword)); !found {
				break
			}
			if quoted, ok := bytes.CutPrefix(bytes.TrimLeft(rest, " \t\r\n(\\"), []byte{'"'}); ok {
				if end := bytes.IndexAny(quoted, "\"\\\n"); end > 0 {
					names = append(names, string(quoted[:end]))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namedInValues is like namedIn for the templates within values.
func namedInValues(v any) (names []string) {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, "{{") {
			return namedIn([]byte(v))
		}
	case []any:
		for _, item := range v {
			names = append(names, namedInValues(item)...)
		}
	case map[string]any:
		for _, item := range v {
			names = append(names, namedInValues(item)...)
		}
	}
	return names
}
