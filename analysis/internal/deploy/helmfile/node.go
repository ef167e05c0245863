package helmfile

import (
	"cmp"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// node is a part of a state file. One that is missing has a nil Node.
type node struct {
	doc *rendered.Doc
	*values.Node
}

func (n node) exists() bool { return n.Node != nil }

// isSet reports whether n is there, and is neither null nor the empty string.
func (n node) isSet() bool { return n.exists() && n.Value != nil && n.Value != "" }

func (n node) at(keys ...string) node { return node{n.doc, tool.At(n.Node, keys...)} }

// or returns n, or other if n is missing.
func (n node) or(other node) node {
	if n.exists() {
		return n
	}
	return other
}

// items returns the items of a list.
func (n node) items() []node {
	if !tool.Is(n.Node, values.Array) {
		return nil
	}
	return n.children()
}

// entries returns the entries of a map.
func (n node) entries() []node {
	if !tool.Is(n.Node, values.Object) {
		return nil
	}
	return n.children()
}

func (n node) children() []node {
	children := make([]node, len(n.Children))
	for i, child := range n.Children {
		children[i] = node{n.doc, child}
	}
	return children
}

// lookup is like [tool.Doc.Lookup].
func (n node) lookup() (text string, known bool) {
	if !n.exists() {
		return "", true
	}
	return n.doc.Lookup(n.Node)
}

// text returns a scalar, or "" if it is missing or unknown.
func (n node) text() string {
	text, _ := n.lookup()
	return text
}

// path returns a string with a hole for each unknown part, and "" for anything else.
func (n node) path() string {
	if !tool.Is(n.Node, values.String) {
		return ""
	}
	return n.doc.Path(n.Value.(string))
}

// isTrue allows for the words of YAML 1.1, as helmfile does where it expects a boolean.
func (n node) isTrue() bool { return tool.IsTrue(n.Node) }

func (n node) span() source.Span { return n.doc.Span(n.Node) }

// data returns a scalar as a template reads it.
func (n node) data() *rendered.Data {
	if text, known := n.lookup(); known {
		return rendered.String(text)
	}
	return rendered.Unknown(cmp.Or(n.doc.WhyUnknown(n.Text), tool.WrongShape))
}

// renderedIn returns n with the actions in its strings worked out.
func (n node) renderedIn(scope rendered.Scope) node {
	if n.exists() {
		n.doc = scope.Strings(n.doc)
	}
	return n
}
