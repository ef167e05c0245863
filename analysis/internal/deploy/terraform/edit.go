package terraform

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// editor gathers the edits of one fix, which may lie in several blocks and files.
type editor struct {
	*configuration
	inHCL, inYAML source.Edits
	// inObjects holds the changes to each object or list that is written out. They are made together.
	inObjects map[expression][]values.Change
	failed    bool
}

func (c *configuration) newEditor() *editor {
	return &editor{configuration: c, inHCL: source.Edits{}, inYAML: source.Edits{}, inObjects: map[expression][]values.Change{}}
}

func (e *editor) add(n hclsyntax.Node, edits ...source.Edit) {
	path := n.Range().Filename
	e.inHCL[path] = append(e.inHCL[path], edits...)
}

func (e *editor) edits() (source.Edits, error) {
	for object, changes := range e.inObjects {
		edit, err := e.fileOf(object).editObject(object, changes)
		e.failed = e.failed || err != nil
		e.add(object, edit)
	}
	if e.failed {
		return nil, release.ErrNotEditable
	}
	all := e.inYAML
	for path, edits := range e.inHCL {
		made, err := e.files[path].editBlocks(edits...)
		if err != nil {
			return nil, err
		}
		all[path] = append(all[path], made[path]...)
	}
	return all, nil
}

// editValue makes changes to a value, each where its part was written.
func (c *configuration) editValue(root *value, changes []values.Change) (source.Edits, error) {
	e := c.newEditor()
	for _, change := range changes {
		e.change(root, change)
	}
	return e.edits()
}

func (e *editor) change(root *value, c values.Change) {
	chain := []item{{value: root}}
	for _, step := range c.Path {
		i := slices.IndexFunc(chain[len(chain)-1].items, func(it item) bool { return it.key != nil && it.name() == step })
		if it, found := chain[len(chain)-1].child(step); found {
			chain = append(chain, it)
		} else if i >= 0 { // An unknown entry may replace it.
			chain = append(chain, chain[len(chain)-1].items[i])
		} else {
			break
		}
	}
	last, exists := chain[len(chain)-1], len(chain) > len(c.Path)
	isWrittenElsewhere := last.expr == nil || last.use() != last.expr
	isKeyWrittenElsewhere := last.in == nil && last.key != nil && last.key.expr != nil
	switch isRename := c.Op == values.Move && c.Path.Parent().Equal(c.To.Parent()); {
	case exists && c.Op == values.Set && isWrittenElsewhere:
		if conversion, ok := e.conversionOf(last, c.Value); ok {
			e.changeContainer(chain, values.SetTo(c.Path, conversion))
		} else {
			e.replace(last.value, c.Value)
		}
	case exists && isRename && isKeyWrittenElsewhere:
		e.replace(last.key, c.To.Key())
	default:
		e.changeContainer(chain, c)
	}
}

// changeContainer makes a change in the outermost object or list that has the end of the chain written within it.
func (e *editor) changeContainer(chain []item, c values.Change) {
	depth := len(chain) - 1
	var container expression
	if addsEntry := len(chain) <= len(c.Path); addsEntry {
		container = constructorOf(chain[depth].value)
	}
	for ; depth > 0; depth-- {
		it := chain[depth]
		isWrittenEntry := it.in != nil && it.step == c.Path[depth-1]
		if !isWrittenEntry || (container != nil && it.use() != container) {
			break
		}
		container = it.in
	}
	if container == nil {
		e.changeDecoded(chain, c)
		return
	}
	inner, ok := within(c.Path[:depth], []values.Change{c})
	e.inObjects[container], e.failed = append(e.inObjects[container], inner...), e.failed || !ok
}

// constructorOf returns the object or list to which an item of v can be added, or nil.
func constructorOf(v *value) expression {
	switch v.expr.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		return v.expr
	}
	if len(v.items) > 0 && v.isMap() { // the last argument of a merge
		return v.items[len(v.items)-1].in
	}
	return nil
}

// changeDecoded makes a change in the YAML that the chain leads into.
func (e *editor) changeDecoded(chain []item, c values.Change) {
	depth := slices.IndexFunc(chain, func(it item) bool { return it.decoded != nil })
	inner, ok := within(c.Path[:max(depth, 0)], []values.Change{c})
	if depth < 0 || !ok {
		e.failed = true
		return
	}
	from, c := chain[depth].decoded, inner[0]
	prefix := from.node.Path()
	c.Path = prefix.Child(c.Path...)
	changed := c.Path
	if c.Op == values.Move {
		c.To = prefix.Child(c.To...)
		for !c.To.HasPrefix(changed) {
			changed = changed.Parent()
		}
	}
	var names []string
	for _, step := range changed {
		if values.IsIndex(step) { // An index does not last through concat and its like.
			break
		}
		names = append(names, fmt.Sprint(step))
	}
	edits, err := from.layer.Edits(c)
	e.failed = e.failed || err != nil || e.readersOf(from.call, names).others > 0
	for path, inFile := range edits {
		e.inYAML[path] = append(e.inYAML[path], inFile...)
	}
}

// conversionOf returns an expression such as tostring(var.port), which gives an item a new value on the spot. It
// reports false if there is none, or if a new literal where the value is written would arrive as it is and reach nothing else.
func (e *editor) conversionOf(it item, to any) (code, bool) {
	use := it.use()
	if use == nil {
		return "", false
	}
	conversion, converts := converted(e.source(use), it.value, to)
	readers := e.readersOf(it.at, nil)
	isShared := readers.others > 0 || (readers.inValues > 1 && use.Range().Filename == it.at.File)
	takesNewLiteral := !it.typed && !isShared && it.isReplaceable()
	return conversion, converts && !takesNewLiteral
}

// isReplaceable reports a value that is written out.
func (v *value) isReplaceable() bool { return v.decoded != nil || (v.expr != nil && isLiteral(v.expr)) }

// replace writes another value in the place where v is written.
func (e *editor) replace(v *value, to any) {
	switch {
	case !v.isReplaceable():
		e.failed = true
	case v.decoded != nil:
		e.changeDecoded([]item{{value: v}}, values.SetTo(nil, to))
	default:
		e.add(v.expr, replace(v.expr.Range(), format(to)))
	}
}
