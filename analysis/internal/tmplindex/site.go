package tmplindex

import (
	"bytes"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// A file is a text that may be run as a template.
type file struct {
	name    string // empty for a string, which has no place of its own
	text    []byte
	chart   *unit    // nil for a string
	outline *Outline // nil unless it lies in templates/
}

// A site is an expression in a file.
type site struct {
	file       *file
	start, end int32
	body       int32 // tells the templates of one file apart
}

func (s site) placed() bool { return s.file != nil && s.file.name != "" }

func (s site) sameBody(t site) bool { return s.file == t.file && s.body == t.body }

func (s site) sameLine(t site) bool {
	return s.file == t.file && bytes.IndexByte(s.file.text[min(s.start, t.start):max(s.start, t.start)], '\n') < 0
}

func (s site) public() Site {
	return Site{File: s.file.name, Line: source.LineNumber(s.file.text, int(s.start)), Start: int(s.start), End: int(s.end)}
}

// startOf returns the offset of an expression's first byte. The parser places a
// chain of fields at its second part, and a pipeline inside its parentheses.
func startOf(text []byte, n parse.Node) int {
	pos := int(n.Position())
	switch n := n.(type) {
	case *parse.FieldNode:
		if len(n.Ident) > 1 {
			return pos - len(".") - len(n.Ident[0])
		}
	case *parse.VariableNode:
		if len(n.Ident) > 1 {
			return pos - len(n.Ident[0])
		}
	case *parse.ChainNode:
		return startOf(text, n.Node)
	case *parse.PipeNode:
		return max(bytes.LastIndexByte(text[:pos], '('), 0)
	}
	return pos
}

// endOf returns the offset after an expression's last byte.
func endOf(text []byte, n parse.Node) int {
	switch n := n.(type) {
	case *parse.FieldNode:
		return startOf(text, n) + dottedLength(n.Ident)
	case *parse.VariableNode:
		return startOf(text, n) + dottedLength(n.Ident) - len(".")
	case *parse.ChainNode:
		return int(n.Pos) + dottedLength(n.Field)
	case *parse.CommandNode:
		return endOf(text, n.Args[len(n.Args)-1])
	case *parse.PipeNode:
		end := endOf(text, n.Cmds[len(n.Cmds)-1])
		return end + bytes.IndexByte(text[end:], ')') + 1
	}
	return int(n.Position()) + len(n.String())
}

func dottedLength(names []string) int {
	length := len(names)
	for _, name := range names {
		length += len(name)
	}
	return length
}
