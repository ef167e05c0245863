package render

import "text/template/parse"

// parseTemplate returns the trees of a file by name, its own under "".
func parseTemplate(text []byte) (trees map[string]*parse.Tree, ok bool) {
	trees = map[string]*parse.Tree{}
	top := parse.New("")
	top.Mode = parse.SkipFuncCheck
	_, err := top.Parse(string(text), "", "", trees)
	return trees, err == nil
}

// eachNode visits node and all below it.
func eachNode(node parse.Node, visit func(parse.Node)) {
	branch := func(b parse.BranchNode) {
		eachNode(b.Pipe, visit)
		eachNode(b.List, visit)
		if b.ElseList != nil {
			eachNode(b.ElseList, visit)
		}
	}
	visit(node)
	switch n := node.(type) {
	case *parse.ListNode:
		for _, child := range n.Nodes {
			eachNode(child, visit)
		}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			for _, argument := range command.Args {
				eachNode(argument, visit)
			}
		}
	case *parse.ActionNode:
		eachNode(n.Pipe, visit)
	case *parse.ChainNode:
		eachNode(n.Node, visit)
	case *parse.TemplateNode:
		if n.Pipe != nil {
			eachNode(n.Pipe, visit)
		}
	case *parse.IfNode:
		branch(n.BranchNode)
	case *parse.RangeNode:
		branch(n.BranchNode)
	case *parse.WithNode:
		branch(n.BranchNode)
	}
}
