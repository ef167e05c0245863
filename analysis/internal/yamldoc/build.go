package yamldoc

import (
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// site is where the entry of a node is written. The root has no owner.
type site struct {
	owner *element
	index int
}

func (s site) entry() entry { return s.owner.entries[s.index] }

// builder turns syntax into values: it expands aliases and merge keys, and settles duplicates.
type builder struct {
	*part
	anchors map[string]*values.Node
	sites   map[*values.Node]site // nil unless wanted
	spare   []values.Node
	copied  struct{ nodes, bytes int }
	limit   *SyntaxError
}

// build returns the tree of values, and fills sites unless it is nil.
func (p *part) build(sites map[*values.Node]site) (*values.Node, *SyntaxError) {
	b := builder{part: p, anchors: map[string]*values.Node{}, sites: sites}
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
	case aliasElement:
		if origin := b.anchors[b.name(e.Range)]; origin != nil {
			b.repeat(n, origin, e.Range, depth)
		}
	case listElement:
		list := make([]any, len(e.entries))
		n.Children = slices.Grow(n.Children, len(list))
		for i := range list {
			child := b.child(n, site{e, i}, depth)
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

func (b *builder) child(parent *values.Node, at site, depth int) *values.Node {
	n, item := b.allocate(), at.entry()
	n.Parent, n.KeyRange = parent, span(item.start, item.start)
	if item.key != nil {
		b.setKey(n, item.key)
	}
	b.fill(n, item.value, depth+1)
	n.Comment, n.LineComment = commentText(b.commentsAbove(item.start)), b.commentBeside(at)
	if b.sites != nil {
		b.sites[n] = at
	}
	return n
}

func (b *builder) setKey(n *values.Node, key *element) {
	n.KeyRange, n.KeyText, n.KeyStyle = key.Range, key.text(b.text), key.style
	if !key.tag.Empty() {
		n.KeyStyle = values.Typed
	}
	if !key.anchor.Empty() {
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
		child := b.child(n, site{e, i}, depth)
		if child.Step != "<<" || child.KeyStyle != values.Plain && slice(b.text, item.key.tag) != "!!merge" {
			n.Children = append(n.Children, child)
			continue
		}
		n.MergeKey = child.KeyRange
		offers := []*values.Node{child}
		if item.value.kind == listElement {
			offers = child.Children
		}
		for _, offer := range slices.Backward(offers) { // the first one wins
			for _, merged := range offer.Children {
				if _, isKey := merged.Step.(string); isKey {
					merged.Parent, merged.Merged = n, true
					n.Children = append(n.Children, merged)
				}
			}
		}
	}
	table := make(values.Map, len(n.Children))
	for _, child := range n.Children {
		table[child.Step.(string)] = child.Value
	}
	if n.Value = table; len(table) < len(n.Children) {
		n.Children = lastOfEachKey(n.Children)
	}
}

func lastOfEachKey(entries []*values.Node) []*values.Node {
	winners := make(map[any]*values.Node, len(entries))
	for _, n := range entries {
		if loser := winners[n.Step]; loser != nil {
			n.Replaced, loser.Replaced = loser.Replaced, nil
			n.Replaced = append(n.Replaced, loser)
		}
		winners[n.Step] = n
	}
	return slices.DeleteFunc(entries, func(n *values.Node) bool { return winners[n.Step] != n })
}

// repeat gives n the value of origin, which the alias at the given range names.
func (b *builder) repeat(n, origin *values.Node, alias source.Range, depth int) {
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
	if n.Origin = origin; origin.Origin != nil {
		n.Origin = origin.Origin
	}
	n.Origin.Aliased = true
	for _, from := range origin.Children {
		child := b.allocate()
		*child = values.Node{
			Parent: n, Step: from.Step, KeyText: from.KeyText, KeyStyle: from.KeyStyle, KeyRange: from.KeyRange,
			Merged: from.Merged, Comment: from.Comment, LineComment: from.LineComment,
		}
		b.repeat(child, from, alias, depth+1)
		if n.Children = append(n.Children, child); b.sites != nil {
			b.sites[child] = b.sites[from]
		}
	}
}

// commentsBefore counts the comments that start before offset.
func (p *part) commentsBefore(offset int) int {
	return sort.Search(len(p.comments), func(i int) bool { return p.comments[i].Range.Start >= offset })
}

// commentsAbove returns the comment lines right above an entry that starts its line.
func (p *part) commentsAbove(start int) []Comment {
	if !startsLine(p.text, start) {
		return nil
	}
	last := p.commentsBefore(start)
	first := last
	for ; first > 0; first-- {
		above := p.comments[first-1]
		if !above.OwnLine || nextLine(p.text, above.Range.End) != backOverBlanks(p.text, start) {
			break
		}
		start = above.Range.Start
	}
	return p.comments[first:last]
}

// commentBeside returns the comment that follows an entry's value, or its key if the value lies below.
func (p *part) commentBeside(at site) string {
	item := at.entry()
	i := item.value.End
	switch value := item.value; {
	case value.isBlock():
		i = max(item.mark, value.anchor.End, value.tag.End)
	case value.style == values.Block:
		i = len(p.text) - len(strings.TrimLeft(p.text[value.Start:], "|>+-0123456789"))
	case value.style == values.Flow && strings.HasPrefix(p.text[skipBlanks(p.text, value.Start+1):], "#"):
		i = value.Start + 1
	}
	if i = skipBlanks(p.text, i); strings.HasPrefix(p.text[i:], ",") {
		i = skipBlanks(p.text, i+1)
	}
	if !strings.HasPrefix(p.text[i:], "#") {
		return ""
	}
	return commentWords(p.text[i:lineEnd(p.text, i)])
}

func commentWords(comment string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.TrimLeft(comment, "#"), " "), blanks)
}

func commentText(comments []Comment) string {
	switch len(comments) {
	case 0:
		return ""
	case 1:
		return commentWords(comments[0].Text)
	}
	var b strings.Builder
	b.Grow(comments[len(comments)-1].Range.End - comments[0].Range.Start)
	for i, comment := range comments {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(commentWords(comment.Text))
	}
	return b.String()
}
