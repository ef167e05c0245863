package yamldoc

import (
	"errors"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// remove takes out the entry at path, and the parents below base that it leaves empty.
func (e *editor) remove(path values.Path) error { return e.removeWith(path, false) }

// removeWithComments is like remove, and drops the comments that are about the entry.
func (e *editor) removeWithComments(path values.Path) error {
	if at, isWritten := e.refs[e.root.Find(path)]; isWritten && len(path) > len(e.base) && at.owner.isBlock() {
		item := at.entry()
		e.dropped = append(e.dropped, e.comments[e.commentsBefore(e.entryStart(item)):e.commentsBefore(e.entryEnd(item))]...)
	}
	return e.removeWith(path, true)
}

// removeWith is like remove. With comments, it removes those above the entry too, as after a move.
func (e *editor) removeWith(path values.Path, comments bool) error {
	n := e.root.Find(path)
	if len(path) == len(e.base) {
		if n.Origin != nil {
			return e.set(path, emptyLike(n.Value), nil)
		}
		return e.overwrite(n, emptyLike(n.Value))
	}
	item := e.refs[n].entry()
	own := span(item.start, e.entryEnd(item))
	if comments {
		own.Start = e.entryStart(item)
	}
	highest := e.highestEmptied(path, func(parent values.Path) bool {
		return slices.ContainsFunc(e.targets, func(target values.Path) bool { return target.HasPrefix(parent) })
	})
	if values.IsIndex(highest[len(highest)-1]) {
		e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(highest) })
		e.holes = append(e.holes, highest)
		if own.Start < item.start { // the item stays for now, but its comments have moved
			return e.commit(replace(own.Start, item.start, ""))
		}
		return nil
	}
	return e.erase(highest, own)
}

// removeInBulk takes out in one step the entries that are whole lines, if all changes are
// removals. One by one, the thousands in a copy of a chart's defaults would take seconds.
func (e *editor) removeInBulk(changes []values.Change, want any) error {
	if len(changes) < 2 || e.style.conservative || slices.ContainsFunc(changes, func(c values.Change) bool { return c.Op != values.Remove }) {
		return nil
	}
	var edits []source.Edit
	removed, removedFrom := map[*values.Node]bool{}, map[*element]int{}
	for _, c := range changes {
		highest := e.highestRemoved(c.Path, want)
		n := e.find(highest)
		if n == nil || removed[n] || !e.isIndependentKey(n, highest) {
			continue
		}
		at := e.refs[n]
		item := at.entry()
		whole := span(item.start, e.entryEnd(item))
		isWholeLines := at.owner.isBlock() && startsLine(e.text, item.start) && whole.End < len(e.text)
		isLastLeft := removedFrom[at.owner] == len(at.owner.entries)-1 // its map needs "{}" then
		if !isWholeLines || isLastLeft || findIndicator(e.text[:whole.End], '&', whole.Start) >= 0 {
			continue
		}
		own := whole
		if len(highest) < len(c.Path) {
			own.End = item.mark // the comments inside an emptied parent stay
		}
		edits = append(edits, e.eraseLines(whole, own)...)
		removed[n] = true
		removedFrom[at.owner]++
	}
	return e.commit(edits...)
}

// isIndependentKey reports whether n, at path below base, is a key whose removal
// affects no list index, duplicate key or alias.
func (e *editor) isIndependentKey(n *values.Node, path values.Path) bool {
	if len(path) == len(e.base) || path.InList() {
		return false
	}
	return len(n.Replaced) == 0 && !isAliased(e.root, path)
}

// highestRemoved returns the shortest start of path below base that want does not have.
func (e *editor) highestRemoved(path values.Path, want any) values.Path {
	for i := len(e.base) + 1; i < len(path); i++ {
		if _, stays := values.Get(want, path[:i]); !stays {
			return path[:i]
		}
	}
	return path
}

// highestEmptied returns the highest entry below base that holds nothing but path, and need not stay.
func (e *editor) highestEmptied(path values.Path, stays func(values.Path) bool) values.Path {
	for len(path) > len(e.base)+1 && e.isOnlyEntry(path) && !stays(path.Parent()) {
		path = path.Parent()
	}
	return path
}

// isOnlyEntry reports whether the entry at path has no siblings left.
func (e *editor) isOnlyEntry(path values.Path) bool {
	return !slices.ContainsFunc(e.root.Find(path.Parent()).Children, func(sibling *values.Node) bool {
		return sibling.Step != path[len(path)-1] && !slices.ContainsFunc(e.holes, path.Parent().Child(sibling.Step).Equal)
	})
}

// closeHoles takes out the removed list items, the last one first.
func (e *editor) closeHoles() error {
	holes := slices.DeleteFunc(e.holes, func(hole values.Path) bool { return e.root.Find(hole) == nil })
	slices.SortFunc(holes, func(a, b values.Path) int { return b.Compare(a) })
	e.holes = nil
	for _, hole := range holes {
		n := e.root.Find(hole)
		if n == nil {
			return errChangesOthers
		}
		item := e.refs[n].entry()
		if err := e.erase(e.highestEmptied(hole, func(values.Path) bool { return false }), span(item.start, e.entryEnd(item))); err != nil {
			return err
		}
	}
	return nil
}

// erase takes out the entry at path and its duplicates. Comment lines outside own stay, unless that is empty.
func (e *editor) erase(path values.Path, own source.Range) error {
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(path) })
	n := e.root.Find(path)
	if n == nil {
		return nil
	}
	if slices.ContainsFunc(n.Replaced, func(earlier *values.Node) bool { return earlier.Merged != n.Merged }) {
		return errors.New(`the key would come back, as "<<" supplies it too`)
	}
	if e.firstRepeated(path) != nil {
		if err := e.detachKey(path); err != nil {
			return err
		}
		if n, own = e.root.Find(path), (source.Range{}); n == nil {
			return errChangesOthers
		}
	}
	if err := e.eraseEntry(e.refs[n], own); err != nil || values.IsIndex(n.Step) {
		return err
	}
	return e.erase(path, source.Range{})
}

// eraseEntry deletes the text of one entry. A block that loses its last entry becomes {} or [].
func (e *editor) eraseEntry(at entryRef, own source.Range) error {
	item, siblings := at.entry(), at.owner.entries
	if e.holdsUsedAnchor(span(item.start, item.value.End)) {
		return errAnchorInUse
	}
	if !at.owner.isBlock() {
		return e.commit(e.eraseFlow(at)...)
	}
	var edits []source.Edit
	if len(siblings) == 1 && at.owner != e.syntax {
		empty := "{}"
		if at.owner.kind == listElement {
			empty = "[]"
		}
		edits = append(edits, insert(e.endBeforeValue(at.owner), " "+empty))
	}
	end := e.entryEnd(item)
	switch {
	case startsLine(e.text, item.start):
		if own.Empty() || own.Start < e.entryStart(item) || own.End > end { // as when an alias led elsewhere
			own = span(item.start, end)
		}
		if e.style.conservative { // a comment that is left could join a block scalar above
			own = span(min(own.Start, item.start), end)
		}
		edits = append(edits, e.eraseLines(span(min(own.Start, item.start), end), own)...)
	case len(siblings) > 1 && e.commentsBefore(end) == e.commentsBefore(siblings[1].start):
		edits = append(edits, replace(item.start, siblings[1].start, "")) // in "- a: 1", the next key moves up to the dash
	default:
		edits = append(edits, replace(backOverBlanks(e.text, item.start), end, ""))
	}
	return e.commit(edits...)
}

// endBeforeValue returns the end of the colon, dash, anchor or tag that a value follows.
func (p *parsedDoc) endBeforeValue(value *element) int {
	lead := max(value.anchor.End, value.tag.End)
	for e := range p.syntax.all() {
		for _, item := range e.entries {
			if item.value == value {
				return max(lead, item.mark)
			}
		}
	}
	return lead
}

// eraseLines deletes the lines that r touches, but for the comment lines outside own.
func (p *parsedDoc) eraseLines(r, own source.Range) []source.Edit {
	var edits []source.Edit
	start := lineStart(p.text, r.Start)
	for _, comment := range p.comments[p.commentsBefore(r.Start):p.commentsBefore(r.End)] {
		if comment.OwnLine && !own.Contains(comment.Range.Start) {
			edits = append(edits, replace(start, lineStart(p.text, comment.Range.Start), ""))
			start = nextLine(p.text, comment.Range.End)
		}
	}
	end := nextLine(p.text, r.End)
	lacksFinalNewline := start < end && !isBreak(p.text[end-1])
	if lacksFinalNewline && start > 0 && isBreak(p.text[start-1]) {
		// The line break above goes too, so that the file still has no final newline.
		start--
		if start > 0 && p.text[start-1:start+1] == "\r\n" {
			start--
		}
	}
	return append(edits, replace(start, end, ""))
}

// eraseFlow takes an entry and one comma out of a flow collection.
func (e *editor) eraseFlow(at entryRef) []source.Edit {
	item, owner := at.entry(), at.owner
	if len(owner.entries) == 1 && e.commentsBefore(owner.Start) == e.commentsBefore(owner.End) {
		if owner.Start == item.start { // the map in [a: b]
			return []source.Edit{{Range: owner.Range, Text: "{}"}}
		}
		return []source.Edit{replace(owner.Start+1, owner.End-1, "")}
	}
	var edits []source.Edit
	gone := span(item.start, item.value.End)
	if comma := e.commaAfter(gone.End); comma >= 0 {
		gone.End = skipBlanks(e.text, comma+1)
	} else if at.index > 0 {
		comma = e.commaAfter(owner.entries[at.index-1].value.End)
		if !startsLine(e.text, item.start) {
			return []source.Edit{replace(comma, gone.End, "")}
		}
		edits = append(edits, replace(comma, comma+1, ""))
	}
	if rest := skipBlanks(e.text, gone.End); startsLine(e.text, item.start) && rest == e.commentOn(rest) {
		return append(edits, e.eraseLines(gone, span(gone.Start, lineEnd(e.text, rest)))...)
	}
	return append(edits, source.Edit{Range: gone})
}
