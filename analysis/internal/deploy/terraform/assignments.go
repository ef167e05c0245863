package terraform

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

// The kinds of entry.
const (
	plainSet     = "set"
	listSet      = "set_list"
	sensitiveSet = "set_sensitive"
	writeOnlySet = "set_wo"
)

// setKinds is in the order that the provider applies them.
var setKinds = []string{plainSet, listSet, sensitiveSet, writeOnlySet}

func isSensitive(kind string) bool { return kind == sensitiveSet || kind == writeOnlySet }

// assignment is one entry: a block, an object in a list, or one round of a dynamic block.
type assignment struct {
	kind              string
	name, value, mode *value // mode is its "type"; each may be nil
	// hidden is nil unless the assignment stands for any number of entries that are unknown.
	hidden *value
	// node is the block or object. It is nil in a loop, whose rounds share theirs.
	node    hclsyntax.Node
	isBlock bool
}

// member returns the expression that the entry's own text has for an attribute, or nil.
func (a assignment) member(name string) expression {
	switch node := a.node.(type) {
	case *hclsyntax.Block:
		return attribute(node.Body, name)
	case expression:
		return field(node, name)
	}
	return nil
}

func (ev *evaluator) assignments(body *hclsyntax.Body, kind string, in env) []assignment {
	var found []assignment
	if e := attribute(body, kind); e != nil {
		list := ev.eval(e, in)
		if list.isMap() && isJSON(e.Range().Filename) { // JSON writes a single block as an object.
			list = tuple(list.at, []item{{value: list}})
		}
		if !list.IsNull() {
			for it := range ev.iterations(list) {
				found = append(found, fromObject(kind, it))
			}
		}
	}
	for _, b := range nestedBlocks(body, kind) {
		if b.Type == kind {
			a := ev.fromBody(kind, b.Body, in)
			a.node = b
			found = append(found, a)
		} else {
			found = append(found, ev.dynamic(kind, b, in)...)
		}
	}
	return found
}

func (ev *evaluator) fromBody(kind string, body *hclsyntax.Body, in env) assignment {
	member := func(name string) *value {
		if e := attribute(body, name); e != nil {
			return ev.eval(e, in)
		}
		return nil
	}
	return assignment{kind: kind, name: member("name"), value: member("value"), mode: member("type"), isBlock: true}
}

func fromObject(kind string, it item) assignment {
	if !it.IsKnown() || !it.isMap() {
		return assignment{kind: kind, hidden: unknown(it.at, cmp.Or(it.cause, tool.WrongShape)).tainted(it.traits)}
	}
	member := func(name string) *value {
		found, _ := it.child(name)
		return found.value
	}
	return assignment{kind: kind, name: member("name"), value: member("value"), mode: member("type"), node: ownObject(it.value)}
}

// ownObject returns the object that is written for v alone, or nil.
func ownObject(v *value) hclsyntax.Node {
	if object, ok := v.expr.(*hclsyntax.ObjectConsExpr); ok && !v.repeated {
		return object
	}
	return nil
}

func (ev *evaluator) dynamic(kind string, b *hclsyntax.Block, in env) []assignment {
	content, iterator := contentOf(b)
	at := spanOf(b.DefRange())
	if content == nil {
		return []assignment{{kind: kind, hidden: failure(at)}}
	}
	var found []assignment
	for it := range ev.iterations(ev.eval(attribute(b.Body, "for_each"), in)) {
		if it.spread {
			found = append(found, assignment{kind: kind, hidden: it.value})
			continue
		}
		round := in.round(len(found)).bind(iterator, record(at, map[string]*value{"key": it.key, "value": it.value}))
		a := ev.fromBody(kind, content.Body, round)
		// A module that passes whole entries on leaves each in its caller's object:
		//
		//	content { name = set.value.name, value = set.value.value, type = try(set.value.type, null) }
		if passed := fromObject(kind, it); passed.name == a.name && passed.value == a.value && a.mode != nil {
			a.node = passed.node
		}
		found = append(found, a)
	}
	return found
}

// contentOf returns the content of a dynamic block, or nil, and the name of its iterator.
func contentOf(b *hclsyntax.Block) (*hclsyntax.Block, string) {
	iterator := b.Labels[0]
	if e, ok := attribute(b.Body, "iterator").(*hclsyntax.ScopeTraversalExpr); ok {
		iterator = e.Traversal.RootName()
	}
	if len(b.Body.Blocks) != 1 || attribute(b.Body, "for_each") == nil {
		return nil, iterator
	}
	return b.Body.Blocks[0], iterator
}
