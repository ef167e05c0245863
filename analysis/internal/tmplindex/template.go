package tmplindex

import (
	"hash/maphash"
	"iter"
	"sync"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/cache"
)

const (
	leftDelim  = "{{"
	rightDelim = "}}"
	mainTree   = "\x00" // the name under which a file's own text is parsed
)

// Template is the parse of one text: a file of a chart, or a string in the values.
// It never changes, and all that have the same text share it.
type Template struct {
	Outline *Outline

	text []byte
	// trees holds the definitions by name, and the rest under mainTree. It is nil if the text does not parse.
	trees        map[string]*parse.Tree
	destinations func() destinations // only an index needs them
}

// A textHash stands for a text. At 128 bits, two texts never share one.
type textHash [2]uint64

var (
	secondSeed = maphash.MakeSeed()
	templates  = cache.NewTable[textHash, *Template]()
)

func hashText(text []byte) textHash {
	return textHash{maphash.Bytes(seed, text), maphash.Bytes(secondSeed, text)}
}

// Parse returns the parse of a text, which the caller must not change afterwards.
// Every question about a text that does not parse has an empty answer.
func Parse(text []byte) *Template {
	return templates.GetOrCompute(hashText(text), func() (*Template, int) { return parseText(text) })
}

// release takes the parse of a text out of the cache.
func release(text []byte) { templates.Remove(hashText(text)) }

// bytesPerNode is about what a node of a parse tree takes, with its share of the lists that hold it.
const bytesPerNode = 100

func parseText(text []byte) (t *Template, size int) {
	t = &Template{text: text, trees: map[string]*parse.Tree{}}
	t.destinations = sync.OnceValue(func() destinations { return findDestinations(t) })
	parser := parse.New(mainTree)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(string(text), "", "", t.trees); err != nil {
		t.trees, t.Outline = nil, &Outline{}
		return t, len(text)
	}
	size = 2 * len(text) // the text, and the parser's copy of it
	for node := range t.nodes() {
		size += bytesPerNode
		if n, ok := node.(*parse.TextNode); ok {
			n.Text = text[n.Pos:][:len(n.Text):len(n.Text)] // frees a further copy
		}
	}
	t.Outline = outlineOf(t)
	return t, size
}

// nodes yields the nodes of all trees. The trees come in no particular order.
func (t *Template) nodes() iter.Seq[parse.Node] {
	return func(yield func(parse.Node) bool) {
		for _, tree := range t.trees {
			if !walkNodes(tree.Root, yield) {
				return
			}
		}
	}
}

// nodesOf yields node and all below it, in the order of the text.
func nodesOf(node parse.Node) iter.Seq[parse.Node] {
	return func(yield func(parse.Node) bool) { walkNodes(node, yield) }
}

func walkNodes(node parse.Node, yield func(parse.Node) bool) bool {
	if !yield(node) {
		return false
	}
	switch n := node.(type) {
	case *parse.ListNode:
		return walkAll(n.Nodes, yield)
	case *parse.PipeNode:
		return walkAll(n.Cmds, yield)
	case *parse.CommandNode:
		return walkAll(n.Args, yield)
	case *parse.ActionNode:
		return walkNodes(n.Pipe, yield)
	case *parse.ChainNode:
		return walkNodes(n.Node, yield)
	case *parse.TemplateNode:
		return n.Pipe == nil || walkNodes(n.Pipe, yield)
	case *parse.IfNode:
		return walkBranch(&n.BranchNode, yield)
	case *parse.RangeNode:
		return walkBranch(&n.BranchNode, yield)
	case *parse.WithNode:
		return walkBranch(&n.BranchNode, yield)
	}
	return true
}

func walkAll[N parse.Node](nodes []N, yield func(parse.Node) bool) bool {
	for _, node := range nodes {
		if !walkNodes(node, yield) {
			return false
		}
	}
	return true
}

func walkBranch(n *parse.BranchNode, yield func(parse.Node) bool) bool {
	if !walkNodes(n.Pipe, yield) || !walkNodes(n.List, yield) {
		return false
	}
	return n.ElseList == nil || walkNodes(n.ElseList, yield)
}

// functionOf returns the name of the function that a command calls, or "".
func functionOf(cmd *parse.CommandNode) string {
	if fn, ok := cmd.Args[0].(*parse.IdentifierNode); ok {
		return fn.Ident
	}
	return ""
}

// stringsIn returns the string constants at or below node.
func stringsIn(node parse.Node) (texts []string) {
	for n := range nodesOf(node) {
		if s, ok := n.(*parse.StringNode); ok {
			texts = append(texts, s.Text)
		}
	}
	return texts
}
