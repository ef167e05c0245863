package tmplindex

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

const (
	exactRecursion = 2   // levels of a recursion before its argument is blurred
	maxRecursion   = 6   // levels before its argument escapes
	maxCallees     = 100 // templates that one computed name may stand for
)

// A frameKey identifies a call by all that its outcome depends on.
type frameKey struct {
	tree *parse.Tree
	file *file
	unit *unit
	arg  uint64
}

type running struct {
	tree  *parse.Tree
	frame *frame
}

func (in *interp) include(c invocation) value {
	in.consume(c.arg(0), Printed, c.name)
	var names []string
	for _, name := range spellings(c.arg(0)) {
		if !strings.Contains(name, hole) {
			names = append(names, name)
			continue
		}
		in.spend(len(in.defines))
		for _, defined := range slices.Sorted(maps.Keys(in.defines)) {
			if matches(name, defined) {
				names = append(names, defined)
			}
		}
		if in.incomplete {
			in.lose(c.arg(1))
		}
	}
	if len(names) > maxCallees {
		in.lose(c.arg(1))
		return unknown
	}
	var out value
	for _, name := range names {
		out = in.join(out, in.invoke(name, c.arg(1)))
	}
	return out
}

// invoke runs the template of that name and returns its output.
func (in *interp) invoke(name string, arg value) value {
	if f := in.body.file; f.chart == nil || !slices.Contains(in.defines[name], f) {
		// The text that tpl is given may define templates of its own.
		if tree := in.parse(f).trees[name]; tree != nil && !parse.IsEmptyTree(tree.Root) {
			return in.call(f, tree, arg)
		}
	}
	candidates, defined := in.defines[name]
	if !defined && in.incomplete {
		in.lose(arg)
	}
	var out value
	// The winner may lie in a subchart that is switched off, and then the next one wins.
	for i, f := range candidates {
		present := f.chart.presentWith(in.unit)
		if !present {
			in.note(atom{kind: ref, path: f.chart.values}, 0, mention)
		}
		if i == 0 || !bytes.Equal(f.text, candidates[i-1].text) {
			tree := in.parse(f).trees[name]
			if name == f.name {
				tree = in.parse(f).trees[mainTree]
			}
			out = in.join(out, in.call(f, tree, arg))
		}
		if present {
			break
		}
	}
	if out.none() {
		return unknown
	}
	return out
}

// call runs a template on an argument, unless it has done so before.
func (in *interp) call(f *file, tree *parse.Tree, arg value) value {
	levels := 0
	for _, r := range in.stack {
		if r.tree == tree {
			levels++
		}
	}
	if levels >= maxRecursion {
		in.lose(arg)
		return unknown
	}
	if levels >= exactRecursion {
		arg = in.blur(arg)
	}
	key := frameKey{tree, f, in.unit, in.fingerprint(arg, levels < exactRecursion)}
	callee := in.frames[key]
	if callee == nil {
		callee = &frame{started: in.tick()}
		in.frames[key] = callee
		in.execute(callee, f, tree, arg)
		if callee.impure || in.exhausted() {
			delete(in.frames, key)
		}
	}
	in.frame.calls = append(in.frame.calls, call{callee, in.guards, in.at, in.destination()})
	if callee.running {
		callee.recursed = true
		return unknown
	}
	return callee.output
}

func (in *interp) execute(callee *frame, f *file, tree *parse.Tree, arg value) {
	caller, changes := in.activation, in.changes
	body := site{file: f, body: int32(tree.Root.Pos)}
	in.activation = activation{frame: callee, body: body, at: body, vars: []variable{{"$", arg}}, destinations: in.parse(f).destinations()}
	in.stack = append(in.stack, running{tree, callee})
	callee.running = true

	out := in.walk(arg, tree.Root)
	if callee.recursed {
		out = in.blurText(out)
	}
	// The pipelines of a helper's own reads end here, as each caller goes on differently.
	for _, a := range out.atoms {
		if a.kind == derived && a.site.sameBody(body) {
			a = a.leavingHelper()
		}
		callee.output = callee.output.with(a)
	}
	callee.output.cond = out.cond

	callee.running = false
	in.stack = in.stack[:len(in.stack)-1]
	in.activation = caller
	if !callee.impure {
		in.changes = changes
	}
}
