package yamldoc

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// entryRef points to the entry of the syntax tree that a node comes from. The root has no owner.
type entryRef struct {
	owner *element
	index int
}

func (r entryRef) entry() entry { return r.owner.entries[r.index] }

// builder turns syntax into values: it expands aliases and merge keys, and keeps the last of duplicate keys.
type builder struct {
	*parsedDoc
	anchors map[string]*values.Node
	refs    map[*values.Node]entryRef  // nil unless wanted
	spare   []values.Node              // allocated, but not used yet
	copied  struct{ nodes, bytes int } // by aliases
	limit   *SyntaxError

	original string // the text before recovery, or ""
}

// build returns the tree of values, and fills refs unless it is nil.
func (p *parsedDoc) build(refs map[*values.Node]entryRef) (*values.Node, *SyntaxError) {
	b := builder{parsedDoc: p, anchors: map[string]*values.Node{}, refs: refs}
	root := &values.Node{}
	b.fill(root, p.syntax, 0)
	return root, b.limit
}

// allocate takes nodes from the heap in batches, as a keystroke builds thousands.
func (b *builder) allocate() *values.Node {
	if len(b.spare) == 0 {
		b.spare = make([]values.Node, min(64, 2+(b.span.End-b.span.Start)/16))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	return n
}

func (b *builder) fill(n *values.Node, e *element, depth int) {
	n.Range, n.Style = e.Range, e.style
	switch e.kind {
	case scalarElement:
		n.Value, n.Text = e.value, e.text(b.text)
		if !e.tag.Empty() {
			n.Style = values.Typed
		}
		if b.wasLeftOut(e) {
			n.Value = values.Unknown{}
		}
	case aliasElement:
		if origin := b.anchors[b.name(e.Range)]; origin != nil {
			b.expandAlias(n, origin, e.Range, depth)
		}
	case listElement:
		list := make([]any, len(e.entries))
		n.Children = slices.Grow(n.Children, len(list))
		for i := range list {
			child := b.child(n, entryRef{e, i}, depth)
			child.Step, list[i] = i, child.Value
			n.Children = append(n.Children, child)
		}
		n.Value = list
	case mapElement:
		b.fillMap(n, e, depth)
	}
	if !e.anchor.Empty() {
		n.Anchor = b.name(e.anchor)
		b.anchors[n.Anchor] = n
	}
}

// name returns the name of an anchor or alias.
func (b *builder) name(r source.Range) string { return b.text[r.Start+1 : r.End] }

func (b *builder) child(parent *values.Node, at entryRef, depth int) *values.Node {
	n, item := b.allocate(), at.entry()
	n.Parent, n.KeyRange = parent, span(item.start, item.start)
	if item.key != nil {
		b.setKey(n, item.key)
	}
	b.fill(n, item.value, depth+1)
	n.Comment, n.LineComment = commentText(b.commentsAbove(item.start)), b.commentBeside(at)
	if b.refs != nil {
		b.refs[n] = at
	}
	return n
}

func (b *builder) setKey(n *values.Node, key *element) {
	n.KeyRange, n.KeyText, n.KeyStyle = key.Range, key.text(b.text), key.style
	if !key.tag.Empty() {
		n.KeyStyle = values.Typed
	}
	if !key.anchor.Empty() { // "&name key: value" lets aliases repeat the key
		b.fill(&values.Node{}, key, 0)
	}
	if _, isString := key.value.(string); isString {
		n.Step = key.value
	} else if origin := b.aliasTarget(key); origin != nil {
		n.Step = (&element{Range: origin.Range, value: origin.Value}).keyName(b.text)
	} else {
		n.Step = key.keyName(b.text)
	}
}

func (b *builder) aliasTarget(e *element) *values.Node {
	if e.kind != aliasElement {
		return nil
	}
	return b.anchors[b.name(e.Range)]
}

func (b *builder) fillMap(n *values.Node, e *element, depth int) {
	n.Children = slices.Grow(n.Children, len(e.entries))
	for i, item := range e.entries {
		child := b.child(n, entryRef{e, i}, depth)
		if b.isMergeKey(child, item.key) {
			addMerged(n, child, item.value.kind == listElement)
		} else {
			n.Children = append(n.Children, child)
		}
	}
	table := make(values.Map, len(n.Children))
	for _, child := range n.Children {
		table[child.Step.(string)] = child.Value
	}
	n.Value = table
	if len(table) < len(n.Children) {
		n.Children = lastOfEachKey(n.Children)
	}
}

// isMergeKey reports whether the key of n is <<. In quotes, that is an ordinary key.
func (b *builder) isMergeKey(n *values.Node, key *element) bool {
	return n.Step == "<<" && (n.KeyStyle == values.Plain || slice(b.text, key.tag) == "!!merge")
}

// addMerged gives n the entries that a merge key supplies. In a list, the first map wins:
//
//	<<: [*first, *second]
func addMerged(n, merge *values.Node, isList bool) {
	n.MergeKey = merge.KeyRange
	sources := []*values.Node{merge}
	if isList {
		sources = merge.Children
	}
	for _, from := range slices.Backward(sources) {
		for _, merged := range from.Children {
			if _, isKey := merged.Step.(string); isKey {
				merged.Parent, merged.Merged = n, true
				n.Children = append(n.Children, merged)
			}
		}
	}
}

// lastOfEachKey drops all but the last entry of each key, and lists the dropped ones in its Replaced.
func lastOfEachKey(entries []*values.Node) []*values.Node {
	last := make(map[any]*values.Node, len(entries))
	for _, n := range entries {
		if earlier := last[n.Step]; earlier != nil {
			n.Replaced, earlier.Replaced = earlier.Replaced, nil
			n.Replaced = append(n.Replaced, earlier)
		}
		last[n.Step] = n
	}
	return slices.DeleteFunc(entries, func(n *values.Node) bool { return last[n.Step] != n })
}

// expandAlias gives n the value of origin, which the alias at the given range names.
func (b *builder) expandAlias(n, origin *values.Node, alias source.Range, depth int) {
	b.copied.nodes++
	b.copied.bytes += len(origin.Text) + len(origin.KeyText)
	switch {
	case b.limit != nil:
		return
	case b.copied.nodes > maxAliasNodes || b.copied.bytes > maxAliasBytes:
		b.limit = tooManyAliases(alias)
		return
	case depth > maxDepth:
		b.limit = tooDeep(alias)
		return
	}
	n.Value, n.Text, n.Style, n.Range, n.MergeKey = origin.Value, origin.Text, origin.Style, origin.Range, origin.MergeKey
	n.Origin = cmp.Or(origin.Origin, origin)
	n.Origin.Aliased = true
	for _, from := range origin.Children {
		child := b.allocate()
		*child = values.Node{
			Parent: n, Step: from.Step, KeyText: from.KeyText, KeyStyle: from.KeyStyle, KeyRange: from.KeyRange,
			Merged: from.Merged, Comment: from.Comment, LineComment: from.LineComment,
		}
		b.expandAlias(child, from, alias, depth+1)
		n.Children = append(n.Children, child)
		if b.refs != nil {
			b.refs[child] = b.refs[from]
		}
	}
}
