package tmplindex

import (
	"slices"
	"text/template/parse"
)

// LookedUpKinds lists the kinds that a template file asks the cluster for, itself or in the definitions that it may include.
// A kind that is computed is "".
func (x *Index) LookedUpKinds(name string) (kinds []string) {
	f := x.templateNamed(name)
	if f == nil {
		return nil
	}
	included := x.includedBy(f)
	for _, other := range x.templates {
		if !slices.Contains(other.outline.Functions, "lookup") {
			continue
		}
		for definition, tree := range Parse(other.text).trees {
			if isOwnText := definition == mainTree && other == f; isOwnText || included[definition] {
				kinds = append(kinds, kindsLookedUpIn(tree)...)
			}
		}
	}
	return distinct(kinds)
}

// includedBy returns the names that a file may include, directly or not.
func (x *Index) includedBy(f *file) map[string]bool {
	references := map[string][]string{}
	for _, other := range x.templates {
		for _, d := range other.outline.Definitions {
			references[d.Name] = append(references[d.Name], d.References...)
		}
	}
	included := map[string]bool{}
	for pending := slices.Clone(f.outline.Includes); len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !included[name] {
			included[name], pending = true, append(pending, references[name]...)
		}
	}
	return included
}

func kindsLookedUpIn(tree *parse.Tree) (kinds []string) {
	const kindArgument = 2 // lookup "v1" "Secret" namespace name
	for node := range nodesOf(tree.Root) {
		cmd, ok := node.(*parse.CommandNode)
		if !ok || functionOf(cmd) != "lookup" || len(cmd.Args) <= kindArgument {
			continue
		}
		var kind string
		if constant, ok := cmd.Args[kindArgument].(*parse.StringNode); ok {
			kind = constant.Text
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
