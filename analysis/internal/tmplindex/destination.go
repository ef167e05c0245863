package tmplindex

import (
	"slices"
	"strings"
	"text/template/parse"
)

// A destination is a set of places that the result of a command goes to.
type destination uint16

const (
	toSecret     destination = 1 << iota // any field of a document whose kind may be Secret
	toOtherKind                          // any field of a document of another kind
	toData                               // the data or stringData of a document whose kind the template does not give
	toSecretData                         // the data or stringData of a Secret
	toMerge                              // an operand of merge
	notPrinted                           // the condition of an if, or an argument of lookup
	toRewrite                            // a function that may change the actions in a text
	toTpl                                // an operand of tpl
	isTpl                                // the command is the call of tpl itself
)

// within returns where a helper's command ends up if the helper's own output goes to outer.
// One template may give the kind, and another the data:
//
//	kind: Secret
//	{{ include "body" . }}
//
// Data of no known kind counts as a Secret's, since a helper may print the kind before it.
func (d destination) within(outer destination) destination {
	if d&notPrinted != 0 {
		return d & (toMerge | toRewrite | toTpl)
	}
	mayBeSecret := outer&toSecret != 0 || outer&toOtherKind == 0
	if d&toData != 0 && mayBeSecret {
		d |= toSecretData
	}
	if d&(toTpl|isTpl) != 0 {
		outer &^= toRewrite // by then the actions have run
	}
	return (d | outer) &^ (toData | isTpl)
}

// destinations holds the destination of each command that has one, by its offset.
type destinations map[parse.Pos]destination

func findDestinations(t *Template) destinations {
	all := destinations{}
	for _, tree := range t.trees {
		f := flow{destinations: all, variables: map[string]destination{}}
		f.markDocuments(t.text, tree.Root)
		f.markOperands(tree.Root)
		f.markBuiltSecrets(tree.Root)
		f.markAssignments(tree.Root)
		f.markNotPrinted(tree.Root)
	}
	return all
}

// A flow works out the destinations within one definition or file.
type flow struct {
	destinations
	variables map[string]destination
	grew      bool // a variable got a further destination
}

// mark notes that all the commands and variables in node go to d.
func (f *flow) mark(node parse.Node, d destination) {
	if d == 0 {
		return
	}
	switch n := node.(type) {
	case *parse.TemplateNode:
		if n.Pipe != nil {
			f.mark(n.Pipe, d)
		}
	case *parse.ChainNode:
		f.mark(n.Node, d)
	case *parse.PipeNode:
		f.markCommands(n.Cmds, d)
	case *parse.VariableNode:
		if name := n.Ident[0]; f.variables[name]&d != d {
			f.variables[name] |= d
			f.grew = true
		}
	}
}

// markCommands marks the commands of a pipeline, or of its start.
func (f *flow) markCommands(cmds []*parse.CommandNode, d destination) {
	for _, cmd := range slices.Backward(cmds) {
		if functionOf(cmd) == "tpl" {
			d &^= toRewrite // `tpl .Values.a . | lower` changes no action
		}
		f.destinations[cmd.Pos] |= d
		for _, arg := range cmd.Args {
			f.mark(arg, d)
		}
	}
}

// markOperands marks what goes into merge, tpl and the functions that rewrite text.
func (f *flow) markOperands(root *parse.ListNode) {
	for node := range nodesOf(root) {
		pipe, ok := node.(*parse.PipeNode)
		if !ok {
			continue
		}
		for i, cmd := range pipe.Cmds {
			switch fn := functionOf(cmd); {
			case fn == "merge", fn == "mustMerge":
				f.markCommands(pipe.Cmds[:i+1], toMerge)
			case rewrites(cmd):
				f.markCommands(pipe.Cmds[:i+1], toRewrite)
			case fn == "tpl" && len(cmd.Args) > 1:
				f.destinations[cmd.Pos] |= isTpl
				f.mark(cmd.Args[1], toTpl)
			}
		}
	}
}

// markBuiltSecrets marks what functions put into a Secret, which may be the output of a helper:
//
//	{{ dict "kind" "Secret" "data" (include "data" . | fromYaml) | toYaml }}
//	{{ printf "kind: Secret\nstringData: {a: %s}" .Values.a }}
func (f *flow) markBuiltSecrets(root *parse.ListNode) {
	for node := range nodesOf(root) {
		cmd, ok := node.(*parse.CommandNode)
		if !ok {
			continue
		}
		texts := make([]string, len(cmd.Args))
		for i, arg := range cmd.Args {
			if text, ok := arg.(*parse.StringNode); ok {
				texts[i] = text.Text
			}
		}
		switch functionOf(cmd) {
		case "dict", "set":
			for i, key := range texts[:len(texts)-1] {
				if key == "stringData" || (key == "data" && slices.Contains(texts, "Secret")) {
					f.mark(cmd.Args[i+1], toSecretData)
				}
			}
		case "printf":
			if len(texts) > 1 && strings.Contains(texts[1], "kind: Secret\n") {
				f.markCommands([]*parse.CommandNode{cmd}, toSecretData)
			}
		}
	}
}

// maxAssignments bounds the chain of variables that is followed.
const maxAssignments = 8

// markAssignments gives what is assigned to a variable the destinations of that variable:
//
//	{{ $password := include "password" . }}
//	data:
//	  password: {{ $password }}
func (f *flow) markAssignments(root *parse.ListNode) {
	for round := 0; f.grew && round < maxAssignments; round++ {
		f.grew = false
		for node := range nodesOf(root) {
			if pipe, ok := node.(*parse.PipeNode); ok {
				for _, variable := range pipe.Decl {
					f.mark(pipe, f.variables[variable.Ident[0]])
				}
			}
		}
	}
}

// markNotPrinted marks what only steers a template. A helper for a Secret's data reads the namespace, and does not print it:
//
//	{{ (lookup "v1" "Secret" (include "namespace" .) "db").data.password }}
func (f *flow) markNotPrinted(root *parse.ListNode) {
	for node := range nodesOf(root) {
		switch n := node.(type) {
		case *parse.IfNode:
			if len(n.Pipe.Decl) == 0 {
				f.mark(n.Pipe, notPrinted)
			}
		case *parse.CommandNode:
			if functionOf(n) == "lookup" {
				f.markCommands([]*parse.CommandNode{n}, notPrinted)
			}
		}
	}
}
