package tmplindex

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Budgets. A template that exceeds one makes all that it was given escape.
const (
	stepsPerRun = 1_000_000
	stepsInAll  = 5_000_000
	maxNesting  = 400
)

// An interp runs the templates of a program over abstract values.
type interp struct {
	*program
	parsed          map[*file]*Template // spares hashing a text for each include
	frames          map[frameKey]*frame
	stringFiles     map[string]*file
	names           map[string]string
	kindChecked     map[path]bool
	memory, earlier memory

	allowance int // steps left for later runs
	steps     int // steps left for this run
	gaveUp    bool
	nesting   int
	clock     int // orders the creation of dicts and frames
	changes   int // counts assignments and changes to dicts
	unit      *unit
	stack     []running
	// inSecretData says that the data of a Secret that was built with dict are being read.
	inSecretData bool
	// recorder is nil unless the run is to find the mentions of keys.
	recorder *recorder
	activation
}

// An activation is the state of the template that is running.
type activation struct {
	frame        *frame
	body         site // its file and body
	at           site
	vars         []variable
	guards       *guard
	loop         *loop
	destinations destinations // of its file
	// discard says that nothing will look at the output.
	discard bool
}

type variable struct {
	name  string
	value value
}

func newInterp(p *program, parsed map[*file]*Template) *interp {
	return &interp{
		program: p, parsed: parsed, allowance: stepsInAll,
		frames: map[frameKey]*frame{}, stringFiles: map[string]*file{}, names: map[string]string{},
		kindChecked: map[path]bool{}, memory: memory{stored: map[path]value{}},
	}
}

func (in *interp) parse(f *file) *Template {
	t := in.parsed[f]
	if t == nil {
		t = Parse(f.text)
		in.parsed[f] = t
	}
	return t
}

// destination returns where the result of the running command goes.
func (in *interp) destination() destination {
	to := in.destinations[parse.Pos(in.at.start)]
	if in.inSecretData {
		to |= toSecretData
	}
	return to
}

// run calls f in a new frame. If f exceeds its budget, all below reachable is taken to be read and changed.
func (in *interp) run(at site, reachable path, f func()) *frame {
	root := &frame{}
	in.activation = activation{frame: root, body: at, at: at, destinations: in.parse(at.file).destinations(), discard: true}
	granted := min(stepsPerRun, in.allowance)
	in.steps = granted
	f()
	in.allowance -= granted - max(in.steps, 0)
	if in.exhausted() {
		in.gaveUp = true
		return &frame{facts: []fact{{path: reachable, site: at, at: at, depth: escaping}}, writes: []write{{path: reachable}}}
	}
	return root
}

// render runs a rendered file.
func (in *interp) render(f *file) *frame {
	in.unit = f.chart
	return in.run(site{file: f}, f.chart.values, func() {
		if tree := in.parse(f).trees[mainTree]; tree != nil {
			dot := dictValue(f.chart.context)
			in.vars, in.body.body = []variable{{"$", dot}}, int32(tree.Root.Pos)
			in.walk(dot, tree.Root)
		}
	})
}

func (in *interp) spend(steps int) { in.steps -= steps }
func (in *interp) exhausted() bool { return in.steps <= 0 }

// enter reports whether the budgets allow one more level of recursion, which leave ends.
func (in *interp) enter() bool {
	if in.nesting >= maxNesting {
		in.steps = 0
	}
	if in.spend(1); in.exhausted() {
		return false
	}
	in.nesting++
	return true
}

func (in *interp) leave() { in.nesting-- }

func (in *interp) tick() int {
	in.clock++
	return in.clock
}

// detached returns s without the hold on its file's whole text that the parser's strings have.
func (in *interp) detached(s string) string {
	name, ok := in.names[s]
	if !ok {
		name = strings.Clone(s)
		in.names[name] = name
	}
	return name
}

func (in *interp) siteOf(n parse.Node) site {
	s := in.body
	s.start, s.end = int32(startOf(s.file.text, n)), int32(endOf(s.file.text, n))
	return s
}

// walk runs a list of nodes and returns their output.
func (in *interp) walk(dot value, nodes *parse.ListNode) value {
	if nodes == nil || !in.enter() {
		return emptyText
	}
	defer in.leave()
	out := emptyText
	for _, n := range nodes.Nodes {
		if in.spend(1); in.exhausted() {
			break
		}
		if piece := in.step(dot, n); in.discard {
			in.settle(piece)
		} else {
			out = in.concat(out, piece)
		}
	}
	return out
}

func (in *interp) step(dot value, n parse.Node) value {
	switch n := n.(type) {
	case *parse.TextNode:
		return in.text(dot, n.Text)
	case *parse.ActionNode:
		v := in.pipeline(dot, n.Pipe)
		if len(n.Pipe.Decl) > 0 {
			in.bind(n.Pipe, v)
			return emptyText
		}
		return in.print(v)
	case *parse.IfNode:
		return in.branch(dot, &n.BranchNode)
	case *parse.WithNode:
		return in.branch(dot, &n.BranchNode)
	case *parse.RangeNode:
		return in.iterate(dot, n)
	case *parse.TemplateNode:
		arg := nilValue
		if n.Pipe != nil {
			arg = in.pipeline(dot, n.Pipe)
		}
		return in.invoke(n.Name, arg)
	case *parse.BreakNode, *parse.ContinueNode:
		in.leaveEarly()
	}
	return emptyText
}

// bind declares or assigns the variables of a pipeline. Given two values, the last variable gets the last.
func (in *interp) bind(pipe *parse.PipeNode, vs ...value) {
	for i, decl := range pipe.Decl {
		name, v := decl.Ident[0], vs[max(len(vs)-len(pipe.Decl)+i, 0)]
		if !pipe.IsAssign {
			in.vars = append(in.vars, variable{name, v})
		} else if target := in.variable(name); target != nil {
			target.value = v
			in.changes++
		}
	}
}

func (in *interp) variable(name string) *variable {
	in.spend(len(in.vars) / 64)
	for i := len(in.vars) - 1; i >= 0; i-- {
		if in.vars[i].name == name {
			return &in.vars[i]
		}
	}
	return nil
}

func (in *interp) saveVars() []variable {
	in.spend(len(in.vars) / 8)
	return slices.Clone(in.vars)
}

// joinVars lets the variables in both lists hold what they do in either, and returns the first.
func (in *interp) joinVars(vars, others []variable) []variable {
	for i := range min(len(vars), len(others)) {
		vars[i].value = in.join(vars[i].value, others[i].value)
	}
	return vars
}

// block runs nodes in a scope of their own, under more guards.
func (in *interp) block(dot value, nodes *parse.ListNode, settings []setting) value {
	if nodes == nil {
		return emptyText
	}
	outer, mark := in.guards, len(in.vars)
	in.guards = outer.and(settings)
	out := in.walk(dot, nodes)
	in.guards, in.vars = outer, in.vars[:mark]
	return out
}

// branch runs an if or a with.
func (in *interp) branch(dot value, n *parse.BranchNode) value {
	mark := len(in.vars)
	defer func() { in.vars = in.vars[:mark] }()
	v := in.pipeline(dot, n.Pipe)
	in.bind(n.Pipe, v)
	in.test(v, "")
	inner, c := dot, condOf(v)
	if n.NodeType == parse.NodeWith {
		inner = truthyPart(v)
	}
	if truthy, known := v.truth(); known && truthy {
		return in.block(inner, n.List, nil)
	} else if known {
		return in.block(dot, n.ElseList, nil)
	}
	before := in.saveVars()
	then := in.block(inner, n.List, c.whenTrue)
	after := in.vars
	in.vars = before
	otherwise := in.block(dot, n.ElseList, c.whenFalse)
	in.vars = in.joinVars(in.vars, after)
	return in.eitherOutput(c, then, otherwise)
}

// truthyPart returns v without the atoms that cannot be true.
func truthyPart(v value) value {
	falsy := func(a atom) bool {
		truthy, known := a.truth()
		// A dict that is empty now is still the one that later changes go to.
		return known && !truthy && a.kind != dictKind
	}
	if !slices.ContainsFunc(v.atoms, falsy) {
		return v
	}
	return value{atoms: slices.DeleteFunc(slices.Clone(v.atoms), falsy)}
}
