package gotemplate

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// frame is one execution of a template. It walks the tree itself, since text/template
// can neither go on after an unknown value nor tell which action wrote what.
type frame struct {
	*evaluation
	extents   extents // nil where only the text of the output counts
	variables []variable
	output    []Piece

	// jump is the break or continue that is under way, or nil.
	jump parse.Node
	// unknownJump is why a block that may leave the current loop was skipped, or nil.
	unknownJump *values.Cause
}

type variable struct {
	name string
	value
}

func (f *frame) write(p Piece) {
	f.output = append(f.output, p)
	if f.pieces++; f.pieces > maxPieces {
		f.hasPassedALimit = true
	}
}

func (f *frame) list(list *parse.ListNode, dot value) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		if f.jump != nil || f.hasPassedALimit {
			return
		}
		f.node(n, dot)
	}
}

func (f *frame) node(n parse.Node, dot value) {
	switch n := n.(type) {
	case *parse.TextNode:
		f.write(Piece{Range: source.Range{Start: int(n.Pos), End: int(n.Pos) + len(n.Text)}, Copied: true, Text: string(n.Text)})
	case *parse.ActionNode:
		if v := f.pipeline(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
			f.write(printed(f.extents.of(n), v))
		}
	case *parse.TemplateNode:
		f.write(printed(f.extents.of(n), f.include(f.definitions[n.Name], f.pipeline(n.Pipe, dot))))
	case *parse.IfNode:
		f.condition(&n.BranchNode, dot)
	case *parse.WithNode:
		f.condition(&n.BranchNode, dot)
	case *parse.RangeNode:
		f.loop(&n.BranchNode, dot)
	case *parse.BreakNode, *parse.ContinueNode:
		f.jump = n
	}
}

// endScope drops the variables that were declared after the first count.
func (f *frame) endScope(count int) { f.variables = f.variables[:count] }

func (f *frame) condition(n *parse.BranchNode, dot value) {
	defer f.endScope(len(f.variables))
	v := f.pipeline(n.Pipe, dot)
	holds, known := isTrue(v), v.cause() == nil
	if !known {
		holds, known = f.assumed(n)
	}
	switch {
	case !known:
		f.skip(n, dot, v.cause())
	case !holds:
		f.list(n.ElseList, dot)
	case n.NodeType == parse.NodeWith:
		f.list(n.List, v)
	default:
		f.list(n.List, dot)
	}
}

// assumed returns what the job takes an unknown condition to be. If it has no say, the branches are noted for later jobs.
func (f *frame) assumed(n *parse.BranchNode) (holds, known bool) {
	if f.extents == nil {
		return false, false // The offsets are those of another text.
	}
	var offsets []int
	for _, list := range []*parse.ListNode{n.List, n.ElseList} {
		switch {
		case list == nil:
		case slices.Contains(f.job.Taken, int(list.Pos)):
			return list == n.List, true
		case !slices.Contains(f.branches, int(list.Pos)):
			offsets = append(offsets, int(list.Pos))
		}
	}
	f.branches = append(f.branches, offsets...)
	return false, false
}

func isTrue(v value) bool {
	truth, _ := template.IsTrue(v.data)
	return truth
}

func (f *frame) loop(n *parse.BranchNode, dot value) {
	defer f.endScope(len(f.variables))
	defer func(outer *values.Cause) { f.unknownJump = outer }(f.unknownJump)
	f.unknownJump = nil
	start := len(f.output)
	keys, items, cause := entries(f.pipeline(n.Pipe, dot))
	if cause != nil {
		f.skip(n, dot, cause)
		return
	}
	if len(items) == 0 {
		f.list(n.ElseList, dot)
		return
	}
	for i, item := range items {
		if names := n.Pipe.Decl; len(names) > 0 {
			f.assign(names[0].Ident[0], value{data: keys[i]})
			f.assign(names[len(names)-1].Ident[0], item)
		}
		scope := len(f.variables)
		f.list(n.List, item)
		f.endScope(scope)
		_, breaks := f.jump.(*parse.BreakNode)
		if f.jump = nil; breaks {
			break
		}
	}
	switch output := f.output[start:]; {
	case f.unknownJump != nil:
		f.output = f.output[:start]
		f.skip(n, dot, f.unknownJump)
	case !slices.ContainsFunc(output, func(p Piece) bool { return strings.Contains(p.Text, "\n") }):
		// A loop within a line builds one scalar, whose range is the whole loop.
		f.output = append(f.output[:start], printed(f.extents.of(n), joined(output)))
	}
}

// entries returns what a loop goes through, or why that is unknown.
func entries(v value) (keys []any, items []value, cause *values.Cause) {
	if v.cause() != nil || v.data == nil {
		return nil, nil, v.cause()
	}
	add := func(key, item any) { keys, items = append(keys, key), append(items, v.child(key, item)) }
	switch collection := reflect.ValueOf(v.data); {
	case collection.Kind() == reflect.Slice:
		for i, item := range collection.Seq2() {
			add(int(i.Int()), item.Interface())
		}
	case collection.Kind() == reflect.Map && collection.Type().Key().Kind() == reflect.String:
		table := map[string]any{}
		for key, item := range collection.Seq2() {
			table[key.String()] = item.Interface()
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			add(key, table[key])
		}
	case collection.CanInt() && collection.Int() > maxPieces:
		return nil, nil, PastLimit
	case collection.CanInt():
		for i := range int(collection.Int()) {
			add(i, i)
		}
	default:
		return nil, nil, failedAction
	}
	return keys, items, nil
}

// skip writes one unknown piece for a block that may or may not run, and forgets what the block may change:
//
//	{{ if env "LARGE" }}{{ $size = "4Gi" }}{{ $_ := set $limits "cpu" 2 }}{{ end }}
func (f *frame) skip(block *parse.BranchNode, dot value, cause *values.Cause) {
	f.write(Piece{Range: f.extents.of(block), Cause: cause, IsBlock: true})
	visit(block, func(n parse.Node) {
		switch n := n.(type) {
		case *parse.BreakNode, *parse.ContinueNode:
			f.unknownJump = cause
		case *parse.PipeNode:
			if n.IsAssign {
				f.assign(n.Decl[0].Ident[0], unknownFor(cause))
			}
		case *parse.CommandNode:
			if name, isCall := n.Args[0].(*parse.IdentifierNode); isCall && changesMap[name.Ident] && len(n.Args) > 1 {
				f.operand(n.Args[1], dot).forget(cause)
			}
		}
	})
}

// visit calls each for n and every node below it.
func visit(n parse.Node, each func(parse.Node)) {
	var children []parse.Node
	switch n := n.(type) {
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.IfNode:
		children = []parse.Node{&n.BranchNode}
	case *parse.WithNode:
		children = []parse.Node{&n.BranchNode}
	case *parse.RangeNode:
		children = []parse.Node{&n.BranchNode}
	case *parse.BranchNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			children = append(children, command)
		}
	case *parse.CommandNode:
		children = n.Args
	}
	each(n)
	for _, child := range children {
		visit(child, each)
	}
}
