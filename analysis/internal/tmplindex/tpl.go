package tmplindex

import (
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A scope is what a template inside a string finds in . and $. It never changes.
type scope struct {
	id       uint64 // equal for equal scopes
	dot, top value
	unit     *unit
}

func (in *interp) newScope(dot, top value) *scope {
	return &scope{id: in.scopeID(dot, top), dot: in.snapshot(dot), top: in.snapshot(top), unit: in.unit}
}

func (in *interp) scopeID(dot, top value) uint64 {
	return mix(in.fingerprint(dot, false), in.fingerprint(top, false))
}

// stringFile returns the one file for a string.
func (in *interp) stringFile(text string) *file {
	f := in.stringFiles[text]
	if f == nil {
		f = &file{text: []byte(text)}
		in.stringFiles[text] = f
	}
	return f
}

// tpl runs the text that is known now. For strings from the values it notes the scope, and [Index.With] runs them.
func (in *interp) tpl(c invocation) value {
	context := c.arg(1)
	var texts value
	for _, a := range c.arg(0).atoms {
		actionsAreUnknown := a.kind == pattern && !holdsTemplate(a)
		if text, ok := a.val.(string); !ok || actionsAreUnknown {
			texts = texts.with(a)
		} else if holdsTemplate(a) {
			in.runText(in.stringFile(text), context)
		}
	}
	if texts.none() {
		return unknown
	}
	s := in.newScope(context, context)
	texts = in.consumeIn(s, texts, Templated|Printed, c.name)
	for _, a := range texts.atoms {
		if group, ok := a.val.(*fileGroup); ok {
			for _, f := range group.files {
				in.runText(f, context)
			}
		}
	}
	if texts.has(opaque) {
		in.frame.tpls = append(in.frame.tpls, tplCall{s, in.at, in.destination()})
	}
	return in.join(texts, unknown)
}

// runText runs a file or string as tpl does.
func (in *interp) runText(f *file, context value) {
	in.spend(len(f.text) / 256)
	if tree := in.parse(f).trees[mainTree]; tree != nil {
		in.settle(in.call(f, tree, context))
	} else {
		in.runFragment(f, context)
	}
}

// runString runs text that a call of tpl with this scope may be given.
func (in *interp) runString(f *file, s *scope) *frame {
	in.unit = s.unit
	return in.run(site{file: f}, valuesRoot, func() {
		dot, top := in.snapshot(s.dot), in.snapshot(s.top)
		in.vars = []variable{{"$", top}}
		if tree := in.parse(f).trees[mainTree]; tree != nil {
			in.walk(dot, tree.Root)
		} else {
			in.runFragment(f, in.join(dot, top))
		}
	})
}

var (
	// fragmentPattern matches a path in the values, perhaps cut short by a hole or verb, or the name of a template.
	fragmentPattern = lazyregexp.New(`\.Values((?:\.\w+)*)(\.?[%\x00])?|\b(?:include|template)\s+\\?"([^"\\]+)`)
	// openAction matches an action of which a part is not known.
	openAction = lazyregexp.New(`\{\{(?:-?\s*%[sv]\s*-?\}\}|[^}]*\x00)`)
)

// runFragment handles text that does not parse, but may once it is joined with more:
// the values that it names escape, and the templates that it names are run.
func (in *interp) runFragment(f *file, context value) {
	if openAction.Match(fragmentPattern.ReplaceAll(f.text, nil)) {
		in.lose(context)
	}
	for _, m := range fragmentPattern.FindAllSubmatch(f.text, -1) {
		if name := string(m[3]); name != "" {
			in.settle(in.include(invocation{args: []value{in.textValue(verbPattern.ReplaceAllString(name, hole)), context}}))
			continue
		}
		keys := strings.Split("Values"+string(m[1]), ".")
		if cutInKey := len(m[2]) == 1; cutInKey && len(keys) > 1 {
			keys = keys[:len(keys)-1]
		}
		v := context
		for _, key := range keys {
			v = in.field(v, key, in.at)
		}
		in.lose(v)
	}
}
