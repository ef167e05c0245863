package tmplindex

import (
	"bytes"
	"maps"
	"slices"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// StaticCRDs is the text of the CRDs in a template, as far as it can be told without running it.
type StaticCRDs struct {
	// Text is the template without its actions, and with every condition around a whole CRD or version taken as met.
	Text []byte
	// Switches lists the values that alone make such a condition, as in {{ if .Values.crds.install }}.
	Switches []values.Path
}

// ReadCRDs strips a template that holds CRDs. It ends each line of the text that depends on the values with
// varies. The result is empty if the template does not parse.
func ReadCRDs(text []byte, varies string) StaticCRDs {
	t, _ := parseText(text) // megabytes that nobody else needs stay out of the cache
	s := stripper{mark: varies}
	for _, name := range slices.Sorted(maps.Keys(t.trees)) {
		if root := t.trees[name].Root; prints(root, crdKind) {
			s.list(root, false)
			s.write([]byte(documentSeparator), false)
		}
	}
	return s.StaticCRDs
}

const (
	crdKind           = "CustomResourceDefinition"
	crdSchema         = "openAPIV3Schema"
	documentSeparator = "\n---\n"
)

type stripper struct {
	StaticCRDs
	mark       string
	lineVaries bool // the last line that is not blank still lacks its mark
}

func (s *stripper) list(list *parse.ListNode, varies bool) {
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			s.write(n.Text, varies)
		case *parse.ActionNode:
			s.action(n.Pipe, varies)
		case *parse.IfNode:
			s.branch(&n.BranchNode, varies)
		case *parse.WithNode:
			s.branch(&n.BranchNode, varies)
		case *parse.RangeNode:
			s.list(n.List, true)
		case *parse.TemplateNode:
			s.lineVaries = true
		}
	}
}

func (s *stripper) action(pipe *parse.PipeNode, varies bool) {
	if len(pipe.Decl) > 0 {
		return // an assignment prints nothing
	}
	if escaped, ok := soleOperand(pipe).(*parse.StringNode); ok { // {{ "{{" }}
		s.write([]byte(escaped.Text), varies)
	} else {
		s.lineVaries = true
	}
}

func (s *stripper) branch(b *parse.BranchNode, varies bool) {
	switch first, second := prints(b.List, crdSchema), prints(b.ElseList, crdSchema); {
	case first && !second:
		if fields := fieldsOf(soleOperand(b.Pipe)); len(fields) > 1 && fields[0] == "Values" {
			s.Switches = append(s.Switches, values.Keys(fields[1:]...))
		}
		s.list(b.List, varies)
	case second && !first:
		s.list(b.ElseList, varies)
	case prints(b.List, crdKind) && prints(b.ElseList, crdKind):
		s.list(b.List, varies)
		s.write([]byte(documentSeparator), false)
		s.list(b.ElseList, varies)
	default:
		if b.ElseList != nil {
			s.lineVaries = s.lineVaries || printsNothing(b.List)
		}
		s.list(b.List, true)
	}
}

// write adds text. An action on a line of its own goes on from the line before, so that one gets the mark.
func (s *stripper) write(text []byte, varies bool) {
	for line := range bytes.Lines(text) {
		content := bytes.TrimRight(line, "\r\n")
		s.Text = append(s.Text, content...)
		s.lineVaries = s.lineVaries || (varies && len(bytes.TrimSpace(content)) > 0)
		if len(content) == len(line) {
			continue
		}
		if s.lineVaries {
			s.Text, s.lineVaries = append(bytes.TrimRight(s.Text, " \t\n"), s.mark...), false
		}
		s.Text = append(s.Text, '\n')
	}
}

// soleOperand returns the node that is all of a pipeline, or nil.
func soleOperand(pipe *parse.PipeNode) parse.Node {
	if len(pipe.Cmds) != 1 || len(pipe.Cmds[0].Args) != 1 {
		return nil
	}
	return pipe.Cmds[0].Args[0]
}

// prints reports whether the text of a list, which may be nil, has a word.
func prints(list *parse.ListNode, word string) bool {
	if list == nil {
		return false
	}
	for node := range nodesOf(list) {
		if text, ok := node.(*parse.TextNode); ok && bytes.Contains(text.Text, []byte(word)) {
			return true
		}
	}
	return false
}

func printsNothing(list *parse.ListNode) bool {
	return !slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		text, ok := node.(*parse.TextNode)
		return !ok || len(bytes.TrimSpace(text.Text)) > 0
	})
}
