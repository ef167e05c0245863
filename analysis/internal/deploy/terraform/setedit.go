package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// rewrite changes an entry where it stands.
func (f *file) rewrite(a assignment, route release.Route, to setflag.Rewrite) (source.Edits, error) {
	retyped := to.Route != route
	typeIsComputed := a.mode != nil && !isLiteral(a.mode)
	switch {
	case to.Name != nil && !isLiteral(a.name),
		to.Value != nil && (a.value == nil || !isLiteral(a.value)),
		retyped && (a.node == nil || typeIsComputed),
		a.kind == listSet && (retyped || to.Value != nil):
		return nil, release.ErrNotEditable
	}
	var edits []source.Edit
	if to.Name != nil {
		edits = append(edits, replace(a.name.Range(), quote(*to.Name)))
	}
	if to.Value != nil {
		edits = append(edits, replace(a.value.Range(), quote(*to.Value)))
	}
	if retyped {
		edits = append(edits, f.retype(a, to.Route)...)
	}
	return f.editBlock(edits...)
}

func (f *file) retype(a assignment, route release.Route) []source.Edit {
	members := membersOf(a.node)
	switch {
	case route == release.SetString && a.mode != nil:
		return []source.Edit{replace(a.mode.Range(), `"string"`)}
	case route == release.SetString:
		last := members[len(members)-1]
		if strings.HasPrefix(string(f.Bytes[last.Start:]), "value =") && beginsLine(f.Bytes, last.Start) {
			return addition(f.Bytes, last, `type  = "string"`, false)
		}
		return addition(f.Bytes, last, `type = "string"`, false)
	}
	i := slices.IndexFunc(members, func(member source.Range) bool { return member.End == a.mode.Range().End.Byte })
	return []source.Edit{removal(f.Bytes, members[i])}
}

// membersOf returns the attributes and blocks of a block, or the items of an object, in order.
func membersOf(n hclsyntax.Node) []source.Range {
	var members []source.Range
	switch n := n.(type) {
	case *hclsyntax.Block:
		for _, a := range n.Body.Attributes {
			members = append(members, rangeOf(a.Range()))
		}
		for _, b := range n.Body.Blocks {
			members = append(members, rangeOf(b.Range()))
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range n.Items {
			members = append(members, itemRange(item))
		}
	}
	slices.SortFunc(members, func(a, b source.Range) int { return a.Start - b.Start })
	return members
}

// moveToValues removes entries, and makes changes at the top of the resource's values.
func (r resource) moveToValues(removed []assignment, changes []values.Change) (source.Edits, error) {
	for _, a := range removed {
		if a.node == nil || !r.holds(a.node) || !r.isListed(a) {
			return nil, release.ErrNotEditable
		}
		if len(changes) == 0 || a.value == nil || isLiteral(a.value) {
			continue
		}
		// The expression moves, since its value alone would be cut off from the inputs.
		e, ok := converted(r.source(a.value), computed(r.eval(a.value), source.Span{}), changes[0].Value)
		if !ok || len(removed) > 1 || len(changes) > 1 {
			return nil, release.ErrNotEditable
		}
		changes = []values.Change{values.SetTo(changes[0].Path, e)}
	}
	f := r.fileOf(r.block)
	switch {
	case len(changes) == 0:
		return f.editBlock(r.removals(removed)...)
	case len(removed) > 0 && r.attribute("values") == nil && f.isCommentedBlock(removed[0].node):
		// The values take the block's place, so that its comment stays above them.
		return f.editBlock(append(r.removals(removed[1:]), replace(removed[0].node.Range(), "values = ["+encoded(changes)+"]"))...)
	}
	return f.editBlock(append(r.removals(removed), r.addValues(changes)...)...)
}

func (f *file) isCommentedBlock(n hclsyntax.Node) bool {
	_, isBlock := n.(*hclsyntax.Block)
	return isBlock && commentsAbove(f.Bytes, n.Range().Start.Byte) < n.Range().Start.Byte
}

func encoded(changes []values.Change) string {
	return "yamlencode(" + format(values.Apply(nil, changes...)) + ")"
}

// isListed reports whether an entry is a block, or an item of a list that is not one side of a condition.
func (r resource) isListed(a assignment) bool {
	if _, isBlock := a.node.(*hclsyntax.Block); isBlock {
		return true
	}
	lists := []expression{r.attribute(a.kind)}
	if call, ok := lists[0].(*hclsyntax.FunctionCallExpr); ok {
		lists = call.Args
	}
	return slices.ContainsFunc(lists, func(list expression) bool {
		return slices.ContainsFunc(entriesOf(list), func(e entry) bool { return e.value == a.node })
	})
}

func (r resource) removals(removed []assignment) []source.Edit {
	text := r.fileOf(r.block).Bytes
	var edits []source.Edit
	for _, a := range removed {
		list := r.block.Body.Attributes[a.kind]
		stays := func(e entry) bool {
			return !slices.ContainsFunc(removed, func(other assignment) bool { return other.node == e.value })
		}
		switch _, isBlock := a.node.(*hclsyntax.Block); {
		case isBlock:
			edits = append(edits, paragraphRemoval(text, rangeOf(a.node.Range())))
		case len(entriesOf(list.Expr)) > 0 && !slices.ContainsFunc(entriesOf(list.Expr), stays) && len(r.comments(list)) == 0:
			edits = append(edits, paragraphRemoval(text, rangeOf(list.Range())))
		default:
			edits = append(edits, removal(text, rangeOf(a.node.Range())))
		}
	}
	return joinedRemovals(edits)
}

// addValues makes changes in the last element of values if that is written here, and otherwise adds an element.
func (r resource) addValues(changes []values.Change) []source.Edit {
	f, list := r.fileOf(r.block), r.attribute("values")
	element := encoded(changes)
	tuple, isTuple := list.(*hclsyntax.TupleConsExpr)
	switch {
	case list == nil:
		before := r.beforeSets()
		return []source.Edit{embedded.Insert(nextLine(f.Bytes, before.End), "\n"+indentAt(f.Bytes, before.Start)+"values = ["+element+"]\n")}
	case !isTuple:
		return []source.Edit{replace(list.Range(), "concat("+r.source(list)+", ["+element+"])")}
	case len(tuple.Exprs) == 0:
		return []source.Edit{embedded.Insert(tuple.OpenRange.End.Byte, element)}
	}
	last := tuple.Exprs[len(tuple.Exprs)-1]
	if object, ok := firstArgument(last, "yamlencode", "jsonencode").(*hclsyntax.ObjectConsExpr); ok {
		if edit, err := f.editObject(object, nil, changes); err == nil {
			return []source.Edit{edit}
		}
	}
	_, isCode := changes[0].Value.(code)
	if _, isTemplate := last.(*hclsyntax.TemplateExpr); isTemplate && !isCode {
		if layer := tool.ParseDoc(r.textOf(last), tool.Dialect{}).Layer(""); !layer.Opaque {
			if edits, err := layer.Edits(changes...); err == nil {
				return edits[f.File]
			}
		}
	}
	return addition(f.Bytes, rangeOf(last.Range()), element, true)
}

// beforeSets returns the resource's last member before its first set entry, or else its last member.
func (r resource) beforeSets() source.Range {
	text, members := r.fileOf(r.block).Bytes, membersOf(r.block)
	i := slices.IndexFunc(members, func(m source.Range) bool {
		return strings.HasPrefix(strings.TrimPrefix(string(text[m.Start:m.End]), `dynamic "`), plainSet)
	})
	if i <= 0 {
		i = len(members)
	}
	return members[i-1]
}
