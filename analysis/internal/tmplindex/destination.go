package tmplindex

import (
	"bytes"
	"slices"
	"text/template/parse"
)

// A destination is a set of places that the result of a command goes to.
type destination uint8

const (
	toSecret     destination = 1 << iota // any field of a document whose kind is Secret
	toData                               // the data or stringData of a document whose kind the template does not give
	toSecretData                         // the data or stringData of a Secret
	toMerge                              // an operand of merge
	notPrinted                           // the condition of an if, or an argument of lookup
)

// within returns where a helper's command ends up if the helper's own output goes to outer.
// One template may give the kind, and another the data:
//
//	kind: Secret
//	{{ include "body" . }}
func (d destination) within(outer destination) destination {
	if d&notPrinted != 0 {
		return d & toMerge
	}
	if d&toData != 0 && outer&toSecret != 0 {
		d |= toSecretData
	}
	return (d | outer) &^ toData
}

// destinations holds the destination of each command that has one, by its offset.
type destinations map[parse.Pos]destination

func findDestinations(t *Template) destinations {
	all := destinations{}
	for _, tree := range t.trees {
		f := flow{destinations: all}
		f.markDocuments(t.text, tree.Root)
		f.markMerges(tree.Root)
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
	for node := range nodesOf(node) {
		switch n := node.(type) {
		case *parse.CommandNode:
			f.destinations[n.Pos] |= d
		case *parse.VariableNode:
			if name := n.Ident[0]; f.variables[name]&d != d {
				if f.variables == nil {
					f.variables = map[string]destination{}
				}
				f.variables[name] |= d
				f.grew = true
			}
		}
	}
}

func isMerge(cmd *parse.CommandNode) bool {
	return functionOf(cmd) == "merge" || functionOf(cmd) == "mustMerge"
}

// markMerges marks each call of merge, and what is piped into it.
func (f *flow) markMerges(root *parse.ListNode) {
	for node := range nodesOf(root) {
		pipe, ok := node.(*parse.PipeNode)
		if !ok {
			continue
		}
		var d destination
		for _, cmd := range slices.Backward(pipe.Cmds) {
			if isMerge(cmd) {
				d = toMerge
			}
			f.mark(cmd, d)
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
				f.mark(n, notPrinted)
			}
		}
	}
}

// markDocuments marks the pipelines whose output lands in a Secret, or in data.
func (f *flow) markDocuments(text []byte, root *parse.ListNode) {
	l := layout{text: text}
	for node := range nodesOf(root) {
		switch n := node.(type) {
		case *parse.TextNode:
			l.addText(n)
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				l.addOutput(n.Pipe)
			}
		case *parse.TemplateNode:
			l.addOutput(n)
		case *parse.WithNode:
			l.place(n.Pipe) // the body prints it as the dot
		case *parse.RangeNode:
			l.place(n.Pipe)
		}
	}
	for _, p := range l.placed {
		f.mark(p.node, p.under.destination())
	}
}

// A layout follows the YAML keys in a template's plain text, through both sides of every branch.
type layout struct {
	text    []byte
	current *yamlKey // the innermost key that is open
	placed  []placedNode
}

type placedNode struct {
	node  parse.Node
	under *yamlKey
}

type yamlKey struct {
	parent  *yamlKey
	mapping *yamlMapping
	indent  int
	isKind  bool
	isData  bool
}

// A yamlMapping is what the keys of one mapping say together, as the kind may follow the data.
type yamlMapping struct{ hasKind, hasData, isSecret bool }

func (k *yamlKey) destination() destination {
	for ; k != nil; k = k.parent {
		switch {
		case k.mapping.isSecret && k.isData:
			return toSecretData
		case k.parent != nil:
			// A nested "kind: Secret" without data is a reference to one.
		case k.mapping.isSecret:
			return toSecret
		case k.isData && !k.mapping.hasKind:
			return toData
		}
	}
	return 0
}

func (l *layout) place(node parse.Node) {
	if l.current != nil {
		l.placed = append(l.placed, placedNode{node, l.current})
	}
}

// addOutput notes an action that prints, such as the one in `kind: {{ ternary "Secret" "ConfigMap" $x }}`.
func (l *layout) addOutput(node parse.Node) {
	l.place(node)
	if l.current != nil && l.current.isKind && slices.Contains(stringsIn(node), "Secret") {
		l.current.mapping.isSecret = true
	}
}

func (l *layout) addText(n *parse.TextNode) {
	offset := int(n.Pos)
	// The white space that "-}}" has trimmed still shows how the author meant the line.
	if before := bytes.TrimRight(l.text[:offset], " "); bytes.HasSuffix(before, []byte("\n")) {
		offset = len(before)
	}
	startsLine := offset == 0 || l.text[offset-1] == '\n'
	for line := range bytes.Lines(l.text[offset : int(n.Pos)+len(n.Text)]) {
		l.addLine(line, startsLine)
		startsLine = true
	}
}

// addLine takes a line, or else the part of one that follows an action.
func (l *layout) addLine(line []byte, startsLine bool) {
	if bytes.HasPrefix(line, []byte("---")) {
		l.current = nil
		return
	}
	content := bytes.TrimLeft(line, " -")
	indent := len(line) - len(content)
	if bytes.HasPrefix(content, []byte("#")) {
		return
	}
	name, rest, isKey := bytes.Cut(content, []byte(":"))
	if !isKey {
		rest = content
	} else if key := string(bytes.Trim(name, `"' `)); startsLine || isDocumentKey(key) {
		// After an action, as in `{{ if $x }}data:`, other text with a colon is more likely a value.
		l.open(key, indent, bytes.IndexByte(line[:indent], '-') >= 0)
	}
	if l.current != nil && l.current.isKind {
		value, _, _ := bytes.Cut(rest, []byte("#"))
		if string(bytes.Trim(value, "\"' \t\r\n")) == "Secret" {
			l.current.mapping.isSecret = true
		}
	}
}

func isDataKey(name string) bool { return name == "data" || name == "stringData" }

func isDocumentKey(name string) bool { return name == "kind" || isDataKey(name) }

// open starts a key, and ends those that are not around it.
func (l *layout) open(name string, indent int, startsItem bool) {
	key := &yamlKey{parent: l.current, indent: indent, isKind: name == "kind", isData: isDataKey(name)}
	for key.parent != nil && key.parent.indent >= indent {
		if key.parent.indent == indent && !startsItem {
			key.mapping = key.parent.mapping
		}
		key.parent = key.parent.parent
	}
	if key.mapping == nil || key.startsOtherDocument() {
		key.mapping = &yamlMapping{}
	}
	key.mapping.hasKind = key.mapping.hasKind || key.isKind
	key.mapping.hasData = key.mapping.hasData || key.isData
	l.current = key
}

// startsOtherDocument recognises a second kind after a whole document, as
// in an "if" that writes a Secret and an "else" that writes a ConfigMap.
func (k *yamlKey) startsOtherDocument() bool {
	return k.isKind && k.mapping.hasKind && k.mapping.hasData
}
