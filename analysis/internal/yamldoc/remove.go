package yamldoc

import (
	"cmp"
	"errors"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// remove takes out the entry at path, and the parents below base that it leaves empty.
func (e *editor) remove(path values.Path) error { return e.removeWith(path, false) }

// removeWith is remove, which takes the comments above the entry too if they have been carried elsewhere.
func (e *editor) removeWith(path values.Path, comments bool) error {
	n := e.root.Find(path)
	if len(path) == len(e.base) {
		return e.overwrite(n, emptyLike(n.Value))
	}
	item := e.sites[n].entry()
	own := span(item.start, e.bottom(item))
	if comments {
		own.Start = e.top(item)
	}
	top := e.emptied(path, func(parent values.Path) bool {
		return slices.ContainsFunc(e.targets, func(target values.Path) bool { return target.HasPrefix(parent) })
	})
	if values.IsIndex(top[len(top)-1]) {
		e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(top) })
		e.holes = append(e.holes, top)
		return nil
	}
	return e.erase(top, own)
}

// removeInBulk takes out in one step the entries that are whole lines, if all changes are
// removals. One by one, the thousands in a copy of a chart's defaults would take seconds.
func (e *editor) removeInBulk(changes []values.Change, want any) error {
	if len(changes) < 2 || e.style.cautious || slices.ContainsFunc(changes, func(c values.Change) bool { return c.Op != values.Remove }) {
		return nil
	}
	var edits []source.Edit
	taken, takenFrom := map[*values.Node]bool{}, map[*element]int{}
	for _, c := range changes {
		top := e.highestGone(c.Path, want)
		n := e.find(top)
		if n == nil || taken[n] || len(top) == len(e.base) || top.InList() || len(n.Replaced) > 0 || shared(e.root, top) {
			continue
		}
		at := e.sites[n]
		item := at.entry()
		whole := span(item.start, e.bottom(item))
		if !at.owner.isBlock() || !startsLine(e.text, item.start) || whole.End == len(e.text) || takenFrom[at.owner] == len(at.owner.entries)-1 ||
			findIndicator(e.text[:whole.End], '&', whole.Start) >= 0 {
			continue
		}
		own := whole
		if len(top) < len(c.Path) {
			own.End = item.mark // the comments inside an emptied parent stay
		}
		edits = append(edits, e.eraseLines(whole, own)...)
		taken[n] = true
		takenFrom[at.owner]++
	}
	return e.commit(edits...)
}

// highestGone returns the shortest start of path below base that want does not have.
func (e *editor) highestGone(path values.Path, want any) values.Path {
	for i := len(e.base) + 1; i < len(path); i++ {
		if _, stays := values.Get(want, path[:i]); !stays {
			return path[:i]
		}
	}
	return path
}

// emptied returns the highest entry below base that holds nothing but path, and need not stay.
func (e *editor) emptied(path values.Path, stays func(values.Path) bool) values.Path {
	for len(path) > len(e.base)+1 && e.alone(path) && !stays(path.Parent()) {
		path = path.Parent()
	}
	return path
}

// alone reports whether the entry at path has no siblings left.
func (e *editor) alone(path values.Path) bool {
	return !slices.ContainsFunc(e.root.Find(path.Parent()).Children, func(sibling *values.Node) bool {
		return sibling.Step != path[len(path)-1] && !slices.ContainsFunc(e.holes, path.Parent().Child(sibling.Step).Equal)
	})
}

// closeHoles takes out the removed list items, the last one first.
func (e *editor) closeHoles() error {
	holes := slices.DeleteFunc(e.holes, func(hole values.Path) bool { return e.root.Find(hole) == nil })
	slices.SortFunc(holes, func(a, b values.Path) int {
		return cmp.Compare(e.sites[e.root.Find(b)].entry().start, e.sites[e.root.Find(a)].entry().start)
	})
	e.holes = nil
	for _, hole := range holes {
		n := e.root.Find(hole)
		if n == nil {
			return errUnclean // the same item, reached through an alias too
		}
		item := e.sites[n].entry()
		if err := e.erase(e.emptied(hole, func(values.Path) bool { return false }), span(item.start, e.bottom(item))); err != nil {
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
	if slices.ContainsFunc(n.Replaced, func(loser *values.Node) bool { return loser.Merged != n.Merged }) {
		return errors.New(`the key would come back, as "<<" supplies it too`)
	}
	if err := e.eraseEntry(e.sites[n], own); err != nil || values.IsIndex(n.Step) {
		return err
	}
	return e.erase(path, source.Range{})
}

func (e *editor) eraseEntry(at site, own source.Range) error {
	item, siblings := at.entry(), at.owner.entries
	if e.orphans(span(item.start, item.value.End)) {
		return errOrphan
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
		edits = append(edits, insert(e.leadOf(at.owner), " "+empty))
	}
	bottom := e.bottom(item)
	switch {
	case startsLine(e.text, item.start):
		if own.Empty() || own.Start < e.top(item) || own.End > bottom { // as when an alias led elsewhere
			own = span(item.start, bottom)
		}
		if e.style.cautious { // a comment that is left could join a block scalar above
			own = span(min(own.Start, item.start), bottom)
		}
		edits = append(edits, e.eraseLines(span(min(own.Start, item.start), bottom), own)...)
	case len(siblings) > 1 && e.commentsBefore(bottom) == e.commentsBefore(siblings[1].start):
		edits = append(edits, replace(item.start, siblings[1].start, "")) // the next key moves up to the dash
	default:
		edits = append(edits, replace(backOverBlanks(e.text, item.start), bottom, ""))
	}
	return e.commit(edits...)
}

// leadOf returns the end of the colon, dash, anchor or tag that a value follows.
func (p *part) leadOf(value *element) int {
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
func (p *part) eraseLines(r, own source.Range) []source.Edit {
	var edits []source.Edit
	start := lineStart(p.text, r.Start)
	for _, comment := range p.comments[p.commentsBefore(r.Start):p.commentsBefore(r.End)] {
		if comment.OwnLine && !own.Contains(comment.Range.Start) {
			edits = append(edits, replace(start, lineStart(p.text, comment.Range.Start), ""))
			start = nextLine(p.text, comment.Range.End)
		}
	}
	end := nextLine(p.text, r.End)
	if start < end && !isBreak(p.text[end-1]) && start > 0 && isBreak(p.text[start-1]) {
		// The file goes on lacking a final newline.
		if start--; start > 0 && p.text[start-1:start+1] == "\r\n" {
			start--
		}
	}
	return append(edits, replace(start, end, ""))
}

// eraseFlow takes an entry and one comma out of a flow collection.
func (e *editor) eraseFlow(at site) []source.Edit {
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
