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

// rewrite changes the parts of an entry, each where it is written.
func (r resource) rewrite(a assignment, route release.Route, to setflag.Rewrite) (source.Edits, error) {
	retyped := to.Route != route
	typeIsComputed := a.member("type") != nil && !isLiteral(a.member("type"))
	switch {
	case to.Value != nil && a.value == nil,
		retyped && (a.node == nil || typeIsComputed),
		a.kind == listSet && (retyped || to.Value != nil):
		return nil, release.ErrNotEditable
	}
	e := r.newEditor()
	if to.Name != nil {
		e.replace(a.name, *to.Name)
	}
	if to.Value != nil {
		e.replace(a.value, *to.Value)
	}
	if retyped {
		e.add(a.node, r.fileOf(a.node).retype(a, to.Route)...)
	}
	return e.edits()
}

func (f *file) retype(a assignment, route release.Route) []source.Edit {
	members, mode := membersOf(a.node), a.member("type")
	switch {
	case route == release.SetString && mode != nil:
		return []source.Edit{replace(mode.Range(), `"string"`)}
	case route == release.SetString && isJSON(f.File):
		return []source.Edit{embedded.Insert(members[len(members)-1].End, `, "type": "string"`)}
	case route != release.SetString && mode == nil: // A module's own default has made it a string.
		return addition(f.Bytes, members[len(members)-1], `type = "auto"`, false)
	case route == release.SetString:
		last := members[len(members)-1]
		if strings.HasPrefix(string(f.Bytes[last.Start:]), "value =") && beginsLine(f.Bytes, last.Start) {
			return addition(f.Bytes, last, `type  = "string"`, false)
		}
		return addition(f.Bytes, last, `type = "string"`, false)
	}
	i := slices.IndexFunc(members, func(member source.Range) bool { return member.End == mode.Range().End.Byte })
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
	if r.scope.overridden[r.block] {
		return nil, release.ErrNotEditable
	}
	for _, a := range removed {
		if a.node == nil || !r.block.Range().Overlaps(a.node.Range()) || !r.isListed(a) {
			return nil, release.ErrNotEditable
		}
		use := a.member("value")
		if len(changes) == 0 || use == nil || isLiteral(use) {
			continue
		}
		// The expression moves, since its value alone would be cut off from the inputs.
		e, ok := converted(r.source(use), a.value, changes[0].Value)
		if !ok || len(removed) > 1 || len(changes) > 1 {
			return nil, release.ErrNotEditable
		}
		changes = []values.Change{values.SetTo(changes[0].Path, e)}
	}
	f := r.fileOf(r.block)
	switch {
	case len(changes) == 0:
		return f.editBlocks(r.removals(removed)...)
	case len(removed) > 0 && r.attribute("values") == nil && f.isCommentedBlock(removed[0].node):
		// The values take the block's place, so that its comment stays above them.
		return f.editBlocks(append(r.removals(removed[1:]), replace(removed[0].node.Range(), "values = ["+encoded(changes)+"]"))...)
	}
	return f.editBlocks(append(r.removals(removed), r.addValues(changes)...)...)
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
		if edit, err := f.editObject(object, changes); err == nil {
			return []source.Edit{edit}
		}
	}
	_, isCode := changes[0].Value.(code)
	if _, isTemplate := last.(*hclsyntax.TemplateExpr); isTemplate && !isCode {
		if edits, ok := r.editLastText(changes); ok {
			return edits
		}
	}
	return addition(f.Bytes, rangeOf(last.Range()), element, true)
}

// editLastText makes changes in the text of the last element of values, if all of its keys can be seen.
func (r resource) editLastText(changes []values.Change) ([]source.Edit, bool) {
	items := r.valuesItems()
	t := items[len(items)-1].template
	if t == nil || t.hasDirectives {
		return nil, false
	}
	layer := tool.ParseDoc(t.write().Text, tool.Dialect{}).Layer("")
	edits, err := layer.Edits(changes...)
	return edits[t.file.File], err == nil && !layer.Opaque
}

// firstArgument returns the first argument of a call to one of the named functions, or nil.
func firstArgument(e expression, names ...string) expression {
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && isCall(call, names...) {
		return call.Args[0]
	}
	return nil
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
