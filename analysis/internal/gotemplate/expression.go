package gotemplate

import (
	"slices"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (f *frame) pipeline(pipe *parse.PipeNode, dot value) (v value) {
	if pipe == nil {
		return value{}
	}
	var piped []argument
	for _, command := range pipe.Cmds {
		v = f.command(command, dot, piped)
		piped = []argument{{value: v}}
	}
	for _, name := range pipe.Decl {
		if pipe.IsAssign {
			f.assign(name.Ident[0], v)
		} else {
			f.variables = append(f.variables, variable{name.Ident[0], v})
		}
	}
	return v
}

func (f *frame) variable(name string) *value {
	for i, v := range slices.Backward(f.variables) {
		if v.name == name {
			return &f.variables[i].value
		}
	}
	return new(unknownFor(failedAction)) // It is declared in a block that was skipped.
}

func (f *frame) assign(name string, v value) { *f.variable(name) = v }

// command evaluates a command. piped holds the result of the one before it, if there is one.
func (f *frame) command(command *parse.CommandNode, dot value, piped []argument) value {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	switch {
	case !isCall && len(command.Args)+len(piped) > 1:
		return unknownFor(failedAction)
	case !isCall:
		return f.operand(command.Args[0], dot)
	}
	var args []argument
	for _, n := range command.Args[1:] {
		arg := argument{value: f.operand(n, dot)}
		if settles(function.Ident, arg.value) {
			return arg.value
		}
		if n.Type() == parse.NodeNumber {
			arg.literal = n.String()
		}
		args = append(args, arg)
	}
	return f.call(function.Ident, append(args, piped...))
}

// settles reports whether an argument of "and" or "or" is its result, so that the later ones are not evaluated.
func settles(function string, arg value) bool {
	if function != "and" && function != "or" {
		return false
	}
	return arg.cause() != nil || isTrue(arg) == (function == "or")
}

func (f *frame) operand(n parse.Node, dot value) value {
	switch n := n.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return f.fields(dot, n.Ident)
	case *parse.VariableNode:
		return f.fields(*f.variable(n.Ident[0]), n.Ident[1:])
	case *parse.ChainNode:
		return f.fields(f.operand(n.Node, dot), n.Field)
	case *parse.PipeNode:
		return f.pipeline(n, dot)
	case *parse.IdentifierNode:
		return f.call(n.Ident, nil)
	case *parse.StringNode:
		return value{data: n.Text}
	case *parse.BoolNode:
		return value{data: n.True}
	case *parse.NumberNode:
		return f.evaluate("", n.Text, nil)
	}
	return value{}
}

func (f *frame) fields(v value, keys []string) value {
	for _, key := range keys {
		next, found := lookUp(v, key)
		if !found && !f.job.AllowsMissingKeys {
			return unknownFor(missingKey)
		}
		v = next
	}
	return v
}

// lookUp returns the entry of a map. One that an unknown value may have is found, and is unknown.
func lookUp(v value, key string) (entry value, found bool) {
	switch table := v.data.(type) {
	case unknown:
		return value{data: table}, true
	case values.Map:
		data, found := table[key]
		if !found && v.cause() != nil {
			return unknownFor(v.cause()), true
		}
		return v.child(key, data), found
	case map[string]string:
		data, found := table[key]
		return value{data: data}, found
	case nil:
		return value{}, false
	}
	return unknownFor(failedAction), true
}
