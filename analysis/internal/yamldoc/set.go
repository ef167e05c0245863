package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// set gives path the value v. A new entry goes after the one that leads to near, if it is in the same map.
func (e *editor) set(path values.Path, v any, near values.Path) error {
	if i := slices.IndexFunc(e.holes, path.HasPrefix); i >= 0 { // a removed list item is replaced whole
		path, v = e.holes[i], wrap(path[len(e.holes[i]):], v)
	}
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(path) })

	n, depth := e.root, 0
	for ; depth < len(path) && n.Child(path[depth]) != nil; depth++ {
		n = n.Child(path[depth])
	}
	rest := path[depth:]
	if n.Origin != nil {
		return e.setRepeated(path, n, v, near)
	}
	if len(rest) == 0 {
		return e.update(path, n, v)
	}
	stepFits := values.IsIndex(rest[0]) == (values.TypeOf(n.Value) == values.Array)
	if !hasMembers(n.Value) || !stepFits {
		return e.overwrite(n, wrap(rest, v))
	}
	if i, ok := rest[0].(int); ok && i > len(n.Children) { // nulls fill the list up to the index
		if err := e.set(path[:depth].Child(i-1), nil, nil); err != nil {
			return err
		}
		return e.set(path, v, near)
	}
	owner := e.valueElement(n)
	after := len(owner.entries) - 1
	if len(near) > depth && near.HasPrefix(path[:depth]) && owner.kind == mapElement {
		if at := e.refs[n.Child(near[depth])]; at.owner == owner {
			after = at.index
		}
	}
	return e.add(entryRef{owner, after}, rest[0], wrap(rest[1:], v))
}

// setRepeated is like set where n, the last node along path, is reached through an alias or merge key.
func (e *editor) setRepeated(path values.Path, n *values.Node, v any, near values.Path) error {
	at := n.Path()
	if len(at) < len(path) {
		if err := e.detach(at); err != nil {
			return err
		}
		return e.set(path, v, near)
	}
	if values.Equal(n.Value, v) && (!isRespelt(v) || n.Text == e.style.inline(v)) {
		return nil
	}
	if err := e.detach(path.Parent()); err != nil {
		return err
	}
	if n = e.root.Find(path); n == nil {
		return errChangesOthers
	}
	return e.replaceRepeated(n, v)
}

// isRespelt reports whether v is written even where it equals the old value, as the change may be from "yes" to "true".
func isRespelt(v any) bool { return values.TypeOf(v).Numeric() || values.TypeOf(v) == values.Boolean }

// wrap returns the smallest value that holds v at path.
func wrap(path values.Path, v any) any { return withValue(nil, path, v) }

// valueElement returns the text of the value of n.
func (e *editor) valueElement(n *values.Node) *element {
	if at := e.refs[n]; at.owner != nil {
		return at.entry().value
	}
	return e.syntax
}

// update changes only the members that differ where a map stays a map or a list a list.
func (e *editor) update(path values.Path, n *values.Node, v any) error {
	if !isRespelt(v) && values.Equal(n.Value, v) {
		return nil
	}
	sameCollection := hasMembers(v) && hasMembers(n.Value) && values.TypeOf(v) == values.TypeOf(n.Value)
	if !sameCollection || !n.MergeKey.Empty() {
		return e.overwrite(n, v)
	}
	for step, item := range members(v) {
		if old, ok := values.Get(n.Value, values.Path{step}); ok && values.Equal(old, item) {
			continue
		}
		if err := e.set(path.Child(step), item, nil); err != nil {
			return err
		}
	}
	for _, child := range slices.Backward(n.Children) {
		if _, stays := values.Get(v, values.Path{child.Step}); stays {
			continue
		}
		if err := e.erase(path.Child(child.Step), source.Range{}); err != nil {
			return err
		}
	}
	return nil
}

// overwrite replaces the whole text of a value.
func (e *editor) overwrite(n *values.Node, v any) error {
	at, old, s := e.refs[n], e.valueElement(n), e.style
	if e.holdsUsedAnchor(old.Range) {
		return errAnchorInUse
	}
	s.flow = at.owner != nil && !at.owner.isBlock()
	keepsQuotes := old.quoted() && !s.json
	if text, ok := v.(string); ok && keepsQuotes && !multiline(text) {
		v = verbatim(quoteLike(old.style, text))
	}
	// [a, b] stays in brackets, while [] and {} give way to a block.
	staysFlow := old.style == values.Flow && len(old.entries) > 0 && values.TypeOf(v).Collection()
	switch {
	case s.flow || s.json || staysFlow:
		return e.write(at, old, valueText{head: s.inline(v)})
	case at.owner == nil:
		return e.writeRoot(v)
	case at.owner.kind == listElement && hasMembers(v) && old.anchor.Empty():
		item := s.entry(0, v) // starts on the line of the dash
		return e.write(at, old, valueText{head: item[0][len("- "):], below: item[1:]})
	case at.owner.kind == listElement:
		s.listIndent = s.step
	}
	head, below := s.value(v)
	return e.write(at, old, valueText{head: head, below: below})
}

// quoteLike puts text in the given quotes if they can hold it.
func quoteLike(style values.Style, text string) string {
	return formatter{single: style == values.SingleQuoted}.quote(text)
}

// valueText is the text of a value as it follows a key or dash.
type valueText struct {
	head    string   // on the line of the key
	comment string   // beside it, with the space before its "#"
	below   []string // indented from the key
}

func (s valueText) isOnlyHead() bool { return s.head != "" && len(s.below) == 0 && s.comment == "" }

// write puts s in the place of old, keeping its anchor and the comment beside its key.
func (e *editor) write(at entryRef, old *element, s valueText) error {
	if at.owner == nil {
		return e.commit(source.Edit{Range: old.Range, Text: s.head})
	}
	item := at.entry()
	var edits []source.Edit
	lead := max(item.mark, old.anchor.End) // the end of what stays
	if !old.tag.Empty() && old.tag.End <= lead {
		edits = append(edits, replace(old.tag.Start, old.anchor.Start, ""))
	}
	start := skipBlanks(e.text, lead)
	if !at.owner.isBlock() {
		start = max(lead, old.outer().Start)
		if item.key != nil && item.mark == item.key.End { // {key} has no colon yet
			s.head = ": " + s.head
		} else if start == lead && item.key != nil && !e.style.json {
			s.head = " " + s.head
		}
		return e.commit(append(edits, replace(start, max(start, old.End), s.head))...)
	}

	if old.isSimpleScalar() && s.isOnlyHead() {
		return e.commit(source.Edit{Range: old.Range, Text: s.head})
	}

	// The old value is in two pieces: up to end on the line of the key, and the lines below.
	end := max(lead, min(old.End, lineEnd(e.text, lead)))
	if end < old.End {
		end = max(lead, backOverBlanks(e.text, e.commentOn(lead)))
	}
	if end <= start || s.head == "" {
		start, end = lead, max(lead, end)
		if s.head != "" {
			s.head = " " + s.head
		}
	}
	edits = append(edits, replace(start, end, s.head))
	below := span(lineEnd(e.text, lead), lineEnd(e.text, max(lead, old.End)))
	if e.commentOn(lead) < lineEnd(e.text, lead) {
		s.comment = "" // the line has one, so this one is restored on a line of its own
	}
	text := s.comment + e.joinBelow(s.below, column(e.text, item.start))
	if !below.Empty() || text != "" {
		edits = append(edits, source.Edit{Range: below, Text: text})
	}
	return e.commit(edits...)
}

// joinBelow returns lines in the given column, each after a line break.
func (e *editor) joinBelow(lines []string, column int) string {
	if len(lines) == 0 {
		return ""
	}
	return e.newline + strings.Join(indented(lines, column), e.newline)
}

// writeRoot replaces the value of the whole document, in block style.
func (e *editor) writeRoot(v any) error {
	lines := []string{e.style.inline(v)}
	if hasMembers(v) {
		lines = e.style.lines(v)
	}
	text, old := strings.Join(lines, e.newline), e.syntax.outer()
	switch end := e.span.body.End; {
	case old.Empty() && lineStart(e.text, end) == end:
		return e.commit(insert(end, text+e.newline))
	case old.Empty():
		return e.commit(insert(end, e.newline+text))
	case startsLine(e.text, old.Start):
		return e.commit(replace(lineStart(e.text, old.Start), old.End, text))
	}
	return e.commit(replace(backOverBlanks(e.text, old.Start), old.End, e.newline+text))
}

// add writes a new entry after another.
func (e *editor) add(after entryRef, step, v any) error {
	item := after.entry()
	indent := column(e.text, item.start)
	if after.owner.isBlock() {
		lines := e.style.entry(step, v)
		if after.owner.kind == mapElement && e.mustStayLast(item.value) {
			// The first line takes over the indentation or dash of the entry.
			start := e.entryStart(item)
			return e.commit(insert(start, lines[0]+e.joinBelow(lines[1:], indent)+e.newline+spaces(indent)))
		}
		return e.commit(insert(e.entryEnd(item), e.joinBelow(lines, indent)))
	}
	return e.addToFlow(item, step, v)
}

// addToFlow writes a new entry after item, on a line of its own if item has one.
func (e *editor) addToFlow(item entry, step, v any) error {
	s := e.style
	s.flow = true
	text, end := s.flowEntry(step, v), item.value.End
	separator := ","
	if e.text[end-1] == ':' { // in {a:, b: 1} the colon would become part of the key
		separator = " ,"
	}
	comma, lead := e.commaAfter(end), e.newline+e.text[backOverBlanks(e.text, item.start):item.start]
	switch rest := skipBlanks(e.text, max(end, comma+1)); {
	case !startsLine(e.text, item.start) || rest < e.commentOn(rest):
		return e.commit(insert(end, separator+" "+text))
	case comma >= 0:
		return e.commit(insert(lineEnd(e.text, comma), lead+text+","))
	}
	return e.commit(insert(end, separator), insert(lineEnd(e.text, end), lead+text))
}

// commaAfter returns the offset of the comma that follows i in a flow collection, or -1.
func (p *parsedDoc) commaAfter(i int) int {
	gap := tokens{text: p.text, at: i}
	gap.skipGap()
	if !strings.HasPrefix(p.text[gap.at:], ",") {
		return -1
	}
	return gap.at
}

// mustStayLast reports whether e ends in a block scalar whose value would change with a line after it.
// That holds for |+, which keeps the blank lines below, and for | at the end of a file without a final newline.
func (p *parsedDoc) mustStayLast(e *element) bool {
	for e.isBlock() {
		e = e.entries[len(e.entries)-1].value
	}
	header := p.text[e.Start:min(e.End, e.Start+len("|2+"))]
	gainsNewline := e.End == len(p.text) && !strings.Contains(header, "-")
	return e.style == values.Block && (strings.Contains(header, "+") || gainsNewline)
}
