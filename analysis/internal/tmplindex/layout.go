package tmplindex

import (
	"bytes"
	"text/template/parse"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// markDocuments marks the pipelines whose output lands in a document of some kind, or in data.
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

	// flowIndent is that of the line on which a mapping in braces started, and flowDepth counts its open braces.
	flowIndent, flowDepth int
	startsMapping         bool // no key has followed the last opening brace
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
	// hasValue says of a kind that plain text has given it.
	hasValue bool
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
		case k.mapping.hasKind:
			return toOtherKind
		case k.isData:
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

// addOutput notes an action that prints. A kind that is computed may be Secret:
//
//	kind: {{ include "configKind" . }}
func (l *layout) addOutput(node parse.Node) {
	l.place(node)
	if l.current != nil && l.current.isKind && !l.current.hasValue {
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
		l.current, l.flowDepth = nil, 0
		return
	}
	content := bytes.TrimLeft(line, " -")
	indent := len(line) - len(content)
	if bytes.HasPrefix(content, []byte("#")) {
		return
	}
	if startsLine && indent <= l.flowIndent && len(bytes.TrimSpace(content)) > 0 {
		l.flowDepth = 0 // both sides of a branch may have opened a brace
	}
	if startsLine && l.flowDepth == 0 && flowStart.Match(content) {
		l.flowIndent = indent
		l.addFlow(content)
		return
	}
	if l.flowDepth > 0 {
		l.addFlow(content)
		return
	}
	name, rest, isKey := bytes.Cut(content, []byte(":"))
	if !isKey {
		rest = content
	} else if key := string(bytes.Trim(name, `"' `)); startsLine || isDocumentKey(key) {
		// After an action, as in `{{ if $x }}data:`, other text with a colon is more likely a value.
		l.open(key, indent, bytes.IndexByte(line[:indent], '-') >= 0)
	}
	l.addValue(rest)
}

// addValue takes the plain text that follows the current key.
func (l *layout) addValue(text []byte) {
	if l.current == nil || !l.current.isKind {
		return
	}
	value, _, _ := bytes.Cut(text, []byte("#"))
	kind := string(bytes.Trim(value, "\"', \t\r\n"))
	l.current.hasValue = l.current.hasValue || kind != ""
	if kind == "Secret" {
		l.current.mapping.isSecret = true
	}
}

var (
	flowStart = lazyregexp.New(`^\{\s*["']?\w`)
	flowToken = lazyregexp.New(`[{}]|([\w./-]+)["']?\s*:([^,:{}]*)`)
)

// addFlow takes a part of a mapping in braces, where each brace counts as one more space of indentation:
//
//	{kind: Secret, stringData: {password: {{ quote .Values.password }}}}
func (l *layout) addFlow(text []byte) {
	for _, token := range flowToken.FindAllSubmatch(text, -1) {
		switch string(token[0]) {
		case "{":
			l.flowDepth, l.startsMapping = l.flowDepth+1, true
		case "}":
			l.flowDepth = max(l.flowDepth-1, 0)
		default:
			l.open(string(token[1]), l.flowIndent+l.flowDepth, l.startsMapping)
			l.addValue(token[2])
			l.startsMapping = false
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
