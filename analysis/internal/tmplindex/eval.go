package tmplindex

import (
	"slices"
	"strings"
	"text/template/parse"
)

// An invocation is a call of a function, with its arguments evaluated.
type invocation struct {
	name string
	args []value // a piped value comes last
	cmd  *parse.CommandNode
}

// arg returns argument i, counting from the end if i is negative.
func (c invocation) arg(i int) value {
	if i < 0 {
		i += len(c.args)
	}
	if i < 0 || i >= len(c.args) {
		return unknown
	}
	return c.args[i]
}

// rest returns the arguments after the first.
func (c invocation) rest() []value { return c.args[min(1, len(c.args)):] }

// pipeline evaluates a pipeline. Its variables are the caller's to bind.
func (in *interp) pipeline(dot value, pipe *parse.PipeNode) value {
	if !in.enter() {
		return unknown
	}
	defer in.leave()
	var v value
	for _, cmd := range pipe.Cmds {
		if v = in.command(dot, cmd, v); v.none() {
			v = unknown
		}
	}
	return v
}

func (in *interp) command(dot value, cmd *parse.CommandNode, piped value) value {
	at := in.siteOf(cmd)
	in.at = at
	fn, isFunc := cmd.Args[0].(*parse.IdentifierNode)
	if isFunc && (fn.Ident == "and" || fn.Ident == "or") {
		return in.shortCircuit(dot, cmd, piped)
	}
	if !isFunc && len(cmd.Args) == 1 && piped.none() {
		return in.operand(dot, cmd.Args[0])
	}
	c := invocation{cmd: cmd, args: make([]value, 0, len(cmd.Args))}
	for _, arg := range cmd.Args[1:] {
		if bare, ok := arg.(*parse.IdentifierNode); ok && bare.Ident == "include" {
			return unknown // parentheses are missing, so it fails whatever the values are
		}
		c.args = append(c.args, in.operand(dot, arg))
	}
	if !piped.none() {
		c.args = append(c.args, piped)
	}
	in.at = at
	if isFunc {
		c.name = in.detached(fn.Ident)
		return in.apply(c)
	}
	receiver, names := in.receiver(dot, cmd.Args[0])
	if len(names) == 0 {
		return receiver
	}
	c.name = in.detached(names[len(names)-1])
	return in.method(in.follow(receiver, names[:len(names)-1], cmd.Args[0]), c)
}

func (in *interp) operand(dot value, n parse.Node) value {
	in.spend(1)
	switch n := n.(type) {
	case *parse.StringNode:
		if strings.Contains(n.Text, leftDelim) {
			in.noteLiteral(in.stringFile(n.Text))
		}
		return in.textValue(in.detached(n.Text))
	case *parse.NumberNode:
		return numberValue(n)
	case *parse.BoolNode:
		return constant(n.True)
	case *parse.NilNode:
		return nilValue
	case *parse.IdentifierNode:
		return in.apply(invocation{name: n.Ident})
	case *parse.PipeNode:
		v := in.pipeline(dot, n)
		in.bind(n, v)
		return v
	case *parse.DotNode, *parse.FieldNode, *parse.VariableNode, *parse.ChainNode:
		receiver, names := in.receiver(dot, n)
		return in.follow(receiver, names, n)
	}
	return unknown
}

// numberValue types a number as text/template does.
func numberValue(n *parse.NumberNode) value {
	isHex := strings.ContainsAny(n.Text, "xX") && !strings.ContainsAny(n.Text, "pP")
	isCharacter := n.Text[0] == '\''
	looksLikeFloat := !isHex && !isCharacter && strings.ContainsAny(n.Text, ".eEpP")
	switch {
	case n.IsFloat && looksLikeFloat:
		return constant(n.Float64)
	case n.IsInt:
		return constant(int(n.Int64))
	}
	return unknown
}

// receiver splits a chain of fields into what it starts from and their names.
func (in *interp) receiver(dot value, n parse.Node) (value, []string) {
	switch n := n.(type) {
	case *parse.DotNode:
		return dot, nil
	case *parse.FieldNode:
		return dot, n.Ident
	case *parse.ChainNode:
		return in.operand(dot, n.Node), n.Field
	case *parse.VariableNode:
		if v := in.variable(n.Ident[0]); v != nil {
			return v.value, n.Ident[1:]
		}
	}
	return unknown, nil
}

// follow evaluates the first fields of a chain.
func (in *interp) follow(v value, names []string, chain parse.Node) value {
	s := in.siteOf(chain)
	for i, name := range names {
		a, isPlain := v.plainRef()
		switch {
		case name == "AsMap":
		case name == "YAML":
			v = in.consume(v, Encoded, "YAML")
		case isPlain && len(a.path) < maxPathLength && !slices.ContainsFunc(names[i:], isValuesMethod):
			in.recordChain(a.path, chain, i, len(names))
			v = single(atom{kind: ref, path: a.path.descend(names[i:]), site: s, copied: a.copied})
			in.mention(v)
			return v
		default:
			in.spelt(in.fieldSpelling(chain, i), func() { v = in.field(v, name, s) })
		}
	}
	if !v.has(ref) {
		return v
	}
	// A read is placed where the value is last mentioned, unless a pipeline has begun or it is a helper's argument.
	v = v.mapped(func(a atom) atom {
		isArgument := a.site.file != nil && !a.site.sameBody(s)
		if a.kind == ref && a.pipe == nil && !isArgument {
			a.site = s
		}
		return a
	})
	if len(names) > 0 {
		in.mention(v)
	}
	return v
}

// isValuesMethod reports whether a field is really a method of .Values.
func isValuesMethod(name string) bool { return name == "AsMap" || name == "YAML" }

func (in *interp) method(receiver value, c invocation) value {
	if receiver.has(filesKind) {
		return in.selectFiles(receiver, c)
	}
	c.args = append(c.args, receiver)
	return in.generic(c, 0)
}

// shortCircuit evaluates and and or, each of whose operands guards the next.
func (in *interp) shortCircuit(dot value, cmd *parse.CommandNode, piped value) value {
	isOr := cmd.Args[0].(*parse.IdentifierNode).Ident == "or"
	outer := in.guards
	defer func() { in.guards = outer }()
	var (
		operands []value
		c        cond
	)
	add := func(v value) (decided bool) {
		truthy, known := v.truth()
		next := condOf(v)
		if isOr {
			c, in.guards = c.or(next), in.guards.and(next.whenFalse)
		} else {
			c, in.guards = c.and(next), in.guards.and(next.whenTrue)
		}
		operands = append(operands, v)
		return known && truthy == isOr
	}
	decided := false
	for i := 1; i < len(cmd.Args) && !decided; i++ {
		v := in.operand(dot, cmd.Args[i])
		if i < len(cmd.Args)-1 || !piped.none() {
			in.test(v, "")
		}
		decided = add(v)
	}
	if !decided && !piped.none() {
		add(piped)
	}
	if len(operands) == 0 {
		return unknown
	}
	if isOr {
		return in.firstTruthy(operands, "or").decidedBy(c)
	}
	// An operand of and that is not the last comes out only if it is empty.
	out := operands[len(operands)-1]
	for _, v := range operands[:len(operands)-1] {
		if _, known := v.truth(); !known {
			out = in.join(out, unknown)
		}
	}
	return out.decidedBy(c)
}
