package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// editObject returns the edit that makes changes to an object or list that is written out.
func (f *file) editObject(object expression, changes []values.Change) (source.Edit, error) {
	at := rangeOf(object.Range())
	d := &draft{text: f.Bytes[at.Start:at.End], root: object, isJSON: isJSON(f.File)}
	d.apply()
	for _, c := range removalsLast(changes) {
		switch c.Op {
		case values.Set:
			d.set(c.Path, c.Value)
		case values.Remove:
			d.remove(c.Path)
		case values.Move:
			d.move(c.Path, c.To)
		case values.MergeDuplicates:
			d.mergeDuplicates(c.Path)
		default:
			d.failed = true
		}
	}
	if d.failed {
		return source.Edit{}, release.ErrNotEditable
	}
	return source.Edit{Range: at, Text: string(d.text)}, nil
}

// removalsLast puts the removals within lists last, and highest first, so that indexes keep their meaning.
func removalsLast(changes []values.Change) []values.Change {
	late := func(c values.Change) bool { return c.Op == values.Remove && c.Path.InList() }
	removals := slices.DeleteFunc(slices.Clone(changes), func(c values.Change) bool { return !late(c) })
	slices.SortFunc(removals, func(a, b values.Change) int {
		return slices.CompareFunc(b.Path, a.Path, func(x, y any) int {
			i, _ := x.(int)
			j, _ := y.(int)
			return cmp.Or(cmp.Compare(i, j), strings.Compare(values.Path{x}.Key(), values.Path{y}.Key()))
		})
	})
	return append(slices.DeleteFunc(slices.Clone(changes), late), removals...)
}

// draft is the text of an object while it is edited. It is parsed again after each step.
type draft struct {
	text   []byte
	root   expression
	isJSON bool
	failed bool
}

func (d *draft) apply(edits ...source.Edit) {
	text, err := source.Apply(d.text, edits)
	root, diagnostics := hclsyntax.ParseExpression(text, "", hcl.InitialPos)
	if err != nil || diagnostics.HasErrors() {
		d.failed = true
		return
	}
	d.text, d.root = text, root
}

func (d *draft) source(e expression) string { return string(e.Range().SliceBytes(d.text)) }

// entry is an item of an object or a list.
type entry struct {
	key, value expression // key is nil in a list
	source.Range
}

func entriesOf(e expression) []entry {
	var entries []entry
	switch e := e.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			entries = append(entries, entry{item.KeyExpr, item.ValueExpr, itemRange(item)})
		}
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			entries = append(entries, entry{nil, item, rangeOf(item.Range())})
		}
	}
	return entries
}

// walk returns the root and then the entries along path, as far as they are written out.
func (d *draft) walk(path values.Path) []entry {
	chain := []entry{{value: d.root}}
	for _, step := range path {
		parent := chain[len(chain)-1].value
		i, isIndex := step.(int)
		if object, ok := parent.(*hclsyntax.ObjectConsExpr); ok && !isIndex {
			i = itemNamed(object, step.(string))
		} else if ok || !isIndex {
			break
		}
		entries := entriesOf(parent)
		if i < 0 || i >= len(entries) {
			break
		}
		chain = append(chain, entries[i])
	}
	return chain
}

func (d *draft) find(path values.Path) (entry, bool) {
	chain := d.walk(path)
	return chain[len(chain)-1], len(chain) > len(path)
}

// set adds a value or replaces a literal. An expression gives way only to a conversion of itself.
func (d *draft) set(path values.Path, value any) {
	conversion, _ := value.(code)
	switch old, found := d.find(path); {
	case !found || isLiteral(old.value):
		d.put(path, format(value))
	case strings.HasSuffix(string(conversion), "("+d.source(old.value)+")"):
		d.apply(replace(old.value.Range(), string(conversion)))
	default:
		d.failed = true
	}
}

// put writes an expression at path, with the objects and lists that lead to it.
func (d *draft) put(path values.Path, text string) {
	chain := d.walk(path)
	last, missing := chain[len(chain)-1].value, path[len(chain)-1:]
	entries := entriesOf(last)
	_, isObject := last.(*hclsyntax.ObjectConsExpr)
	_, isList := last.(*hclsyntax.TupleConsExpr)
	addsEntry := len(missing) > 0 && len(entries) > 0
	switch {
	case addsEntry && isObject && !values.IsIndex(missing[0]):
		item := formatKey(missing[:1].Key()) + " = " + d.nested(missing[1:], text)
		d.apply(addition(d.text, entries[len(entries)-1].Range, item, false)...)
	case addsEntry && isList && missing[0] == len(entries):
		d.apply(addition(d.text, entries[len(entries)-1].Range, d.nested(missing[1:], text), true)...)
	case isLiteral(last):
		d.apply(replace(last.Range(), d.nested(missing, text)))
	default:
		d.failed = true
	}
}

func (d *draft) nested(path values.Path, text string) string {
	for _, step := range slices.Backward(path) {
		switch key, isKey := step.(string); {
		case !isKey:
			text, d.failed = "["+text+"]", d.failed || step != 0
		case strings.Contains(text, "\n"):
			text = "{\n" + formatKey(key) + " = " + text + "\n}"
		default:
			text = "{ " + formatKey(key) + " = " + text + " }"
		}
	}
	return text
}

// remove takes out the entry at path, and the parents that it leaves empty.
func (d *draft) remove(path values.Path) {
	chain := d.walk(path)
	if len(chain) <= len(path) || len(path) == 0 {
		d.failed = true
		return
	}
	i := len(chain) - 1
	for i > 1 && len(entriesOf(chain[i-1].value)) == 1 {
		i--
	}
	d.apply(removal(d.text, chain[i].Range))
}

func (d *draft) move(from, to values.Path) {
	old, found := d.find(from)
	there, taken := d.find(to)
	_, isObject := old.value.(*hclsyntax.ObjectConsExpr)
	_, intoObject := there.value.(*hclsyntax.ObjectConsExpr)
	mergesObjects := taken && isObject && intoObject
	switch {
	case !found || old.key == nil || !isLiteral(old.key):
		d.failed = true
	case !taken && from.Parent().Equal(to.Parent()):
		d.apply(replace(old.key.Range(), d.formatKey(to.Key())))
	case to.HasPrefix(from):
		d.apply(replace(old.value.Range(), d.nested(to[len(from):], d.source(old.value))))
	case from.HasPrefix(to) && len(to) > 0 && len(entriesOf(there.value)) == 1:
		d.apply(replace(there.value.Range(), d.source(old.value)))
	case mergesObjects && len(entriesOf(old.value)) > 0:
		for _, inner := range entriesOf(old.value) {
			key, known := constant(inner.key)
			d.failed = d.failed || !known
			d.move(from.Child(key), to.Child(key))
		}
	case from.HasPrefix(to):
		d.failed = true
	default:
		d.put(to, d.source(old.value))
		d.remove(from)
	}
}

func (d *draft) formatKey(key string) string {
	if d.isJSON {
		return quote(key)
	}
	return formatKey(key)
}

// mergeDuplicates moves what the last entry at path holds into the one before it, until one is left.
func (d *draft) mergeDuplicates(path values.Path) {
	// The last entry gets a temporary key, so that a path can tell it from the others.
	spare := path.Parent().Child("valuesls-duplicate")
	for !d.failed {
		parent, _ := d.find(path.Parent())
		same := slices.DeleteFunc(entriesOf(parent.value), func(e entry) bool {
			key, _ := constant(e.key)
			return key != path.Key()
		})
		if len(same) < 2 {
			return
		}
		d.apply(replace(same[len(same)-1].key.Range(), spare.Key()))
		d.move(spare, path)
	}
}
