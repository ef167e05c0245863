package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// set gives path the value v. A new entry goes after the one that leads to near, if it is in the same map.
func (e *editor) set(path values.Path, v any, near values.Path) error {
	if i := slices.IndexFunc(e.holes, path.HasPrefix); i >= 0 {
		path, v = e.holes[i], wrap(path[len(e.holes[i]):], v)
	}
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(path) })

	n, depth := e.root, 0
	for ; depth < len(path) && n.Child(path[depth]) != nil; depth++ {
		n = n.Child(path[depth])
	}
	rest := path[depth:]
	if len(rest) == 0 {
		return e.update(path, n, v)
	}
	if !needsLines(n.Value) || values.IsIndex(rest[0]) != (values.TypeOf(n.Value) == values.Array) {
		return e.overwrite(n, wrap(rest, v))
	}
	if i, ok := rest[0].(int); ok && i > len(n.Children) {
		if err := e.set(path[:depth].Child(i-1), nil, nil); err != nil {
			return err
		}
		return e.set(path, v, near)
	}
	owner := e.written(n)
	after := len(owner.entries) - 1
	if len(near) > depth && near.HasPrefix(path[:depth]) && owner.kind == mapElement {
		if at := e.sites[n.Child(near[depth])]; at.owner == owner {
			after = at.index
		}
	}
	return e.add(site{owner, after}, rest[0], wrap(rest[1:], v))
}

// wrap returns the smallest value that holds v at path.
func wrap(path values.Path, v any) any { return withValue(nil, path, v) }

// siteOfValue returns the entry whose text gives n its value.
func (e *editor) siteOfValue(n *values.Node) site {
	if n.Origin != nil {
		n = n.Origin
	}
	return e.sites[n]
}

// written returns the text that gives n its value.
func (e *editor) written(n *values.Node) *element {
	if at := e.siteOfValue(n); at.owner != nil {
		return at.entry().value
	}
	return e.syntax
}

// update changes only the members that differ where a map stays a map or a list a list.
func (e *editor) update(path values.Path, n *values.Node, v any) error {
	if !values.TypeOf(v).Numeric() && values.TypeOf(v) != values.Boolean && values.Equal(n.Value, v) {
		return nil
	}
	if !needsLines(v) || !needsLines(n.Value) || values.TypeOf(v) != values.TypeOf(n.Value) || !n.MergeKey.Empty() {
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
	at, old, s := e.siteOfValue(n), e.written(n), e.style
	if e.orphans(old.Range) {
		return errOrphan
	}
	s.flow = at.owner != nil && !at.owner.isBlock()
	if text, ok := v.(string); ok && old.quoted() && !s.json && !multiline(text) {
		v = verbatim(quoteLike(old.style, text))
	}
	switch {
	case s.flow || s.json || old.style == values.Flow && len(old.entries) > 0 && values.TypeOf(v).Collection():
		return e.write(at, old, spelling{head: s.inline(v)})
	case at.owner == nil:
		return e.writeRoot(v)
	case at.owner.kind == listElement && needsLines(v) && old.anchor.Empty():
		item := s.entry(0, v)
		return e.write(at, old, spelling{head: item[0][len("- "):], below: item[1:]})
	case at.owner.kind == listElement:
		s.listIndent = s.step
	}
	head, below := s.value(v)
	return e.write(at, old, spelling{head: head, below: below})
}

// quoteLike spells text in the given quotes if they can hold it.
func quoteLike(style values.Style, text string) string {
	return speller{single: style == values.SingleQuoted}.quote(text)
}

// spelling is the text of a value as it follows a key or dash.
type spelling struct {
	head    string   // on the line of the key
	comment string   // beside it, with the space before its "#"
	below   []string // indented from the key
}

// write puts a spelling in the place of old, keeping its anchor and the comment beside its key.
func (e *editor) write(at site, old *element, s spelling) error {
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
		if item.key != nil && item.mark == item.key.End {
			s.head = ": " + s.head
		} else if start == lead && item.key != nil && !e.style.json {
			s.head = " " + s.head
		}
		return e.commit(append(edits, replace(start, max(start, old.End), s.head))...)
	}

	if old.kind == scalarElement && old.style != values.Block && !old.Empty() && old.tag.Empty() &&
		s.head != "" && len(s.below) == 0 && s.comment == "" {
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
	text := s.comment + e.joinBelow(s.below, column(e.text, item.start))
	if !below.Empty() || text != "" {
		edits = append(edits, source.Edit{Range: below, Text: text})
	}
	return e.commit(edits...)
}

// commentOn returns where the comment on the line of i starts, or else the end of that line.
func (p *part) commentOn(i int) int {
	end := lineEnd(p.text, i)
	if k := p.commentsBefore(i); k < len(p.comments) {
		return min(end, p.comments[k].Range.Start)
	}
	return end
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
	if needsLines(v) {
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
func (e *editor) add(after site, step, v any) error {
	item := after.entry()
	indent := column(e.text, item.start)
	if after.owner.isBlock() {
		lines := e.style.entry(step, v)
		if after.owner.kind == mapElement && e.needsItsEnding(item.value) {
			// The first line takes over the indentation or dash of the entry.
			start := e.top(item)
			return e.commit(insert(start, lines[0]+e.joinBelow(lines[1:], indent)+e.newline+spaces(indent)))
		}
		return e.commit(insert(e.bottom(item), e.joinBelow(lines, indent)))
	}
	s := e.style
	s.flow = true
	text, end := s.flowEntry(step, v), item.value.End
	separator := ","
	if e.text[end-1] == ':' {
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
func (p *part) commaAfter(i int) int {
	gap := tokens{text: p.text, at: i}
	if gap.skipGap(); !strings.HasPrefix(p.text[gap.at:], ",") {
		return -1
	}
	return gap.at
}

// needsItsEnding reports whether e ends in a block scalar whose value would change with a line after it.
func (p *part) needsItsEnding(e *element) bool {
	for e.isBlock() {
		e = e.entries[len(e.entries)-1].value
	}
	header := p.text[e.Start:min(e.End, e.Start+len("|2+"))]
	return e.style == values.Block && (strings.Contains(header, "+") || e.End == len(p.text) && !strings.Contains(header, "-"))
}

// top returns the start of an entry, with the comments above it that are its own.
func (p *part) top(item entry) int {
	start := item.start
	for _, comment := range slices.Backward(p.commentsAbove(item.start)) {
		if column(p.text, comment.Range.Start) != column(p.text, item.start) || isDirective(comment.Text) {
			break
		}
		start = comment.Range.Start
	}
	if start < item.start && lineStart(p.text, start) <= len(bom) {
		return item.start // they head the file
	}
	return start
}

// isDirective reports whether a comment tells a tool about the whole file.
func isDirective(comment string) bool {
	return strings.Contains(comment, "valuesls: chart") || strings.Contains(comment, "yaml-language-server:")
}

// bottom returns the end of the last line of a block entry, with the comments that are indented below it.
func (p *part) bottom(item entry) int {
	end := lineEnd(p.text, item.value.End)
	for _, comment := range p.comments[p.commentsBefore(end):] {
		start := comment.Range.Start
		if !comment.OwnLine || lineStart(p.text, start) != nextLine(p.text, end) || column(p.text, start) <= column(p.text, item.start) {
			break
		}
		end = comment.Range.End
	}
	return end
}

// orphans reports whether r holds an anchor that an alias after it uses.
func (p *part) orphans(r source.Range) bool {
	doomed := map[string]bool{}
	for e := range p.syntax.all() {
		if !e.anchor.Empty() {
			doomed[slice(p.text, e.anchor)[1:]] = r.Start <= e.anchor.Start && e.anchor.End <= r.End
		}
		if e.kind == aliasElement && e.Start >= r.End && doomed[slice(p.text, e.Range)[1:]] {
			return true
		}
	}
	return false
}
