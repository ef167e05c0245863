package yamldoc

import (
	"errors"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// move puts the entry at from, which must exist, at to.
func (e *editor) move(from, to values.Path) error {
	n := e.find(from)
	switch {
	case from.Equal(to):
		return nil
	case len(n.Replaced) > 0:
		return errors.New("the key is set more than once")
	}
	var holes []values.Path // those below from move with it
	for _, hole := range e.holes {
		if hole.HasPrefix(from) {
			holes = append(holes, to.Child(hole[len(from):]...))
		}
	}
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(from) })
	err := e.transfer(from, to)
	e.holes = append(e.holes, holes...)
	return err
}

// transfer moves an entry: it renames it, merges it into a map, or copies its text and removes the original.
func (e *editor) transfer(from, to values.Path) error {
	if err := e.detachKey(from); err != nil {
		return err
	}
	n, target := e.find(from), e.find(to)
	if n == nil {
		return errChangesOthers
	}
	if len(from) == 0 {
		return e.overwrite(n, wrap(to, n.Value))
	}
	if target == nil && len(n.Replaced) == 0 && areSiblingKeys(from, to) {
		return e.rename(e.refs[n], to.Key())
	}
	bothMaps := target != nil && isMap(n) && isMap(target)
	if bothMaps && !to.HasPrefix(from) && e.holdsMore(to, from) {
		return e.mergeInto(from, to)
	}
	copied := e.copyEntry(n)
	if to.HasPrefix(from) {
		// "image: web" becomes "image: {name: web}". The comments stay with the outer key.
		copied.above, copied.comment = nil, ""
		if err := e.overwrite(n, wrap(to[len(from):], nil)); err != nil {
			return err
		}
	}
	if err := e.pasteEntry(to, copied, from); err != nil || from.Overlaps(to) {
		return err
	}
	if e.find(from) == nil {
		return nil // a parent of both changed its type
	}
	return e.removeWith(from, len(copied.above) > 0)
}

// areSiblingKeys reports whether both paths end in a key of the same map.
func areSiblingKeys(p, q values.Path) bool {
	return endsInKey(p) && endsInKey(q) && p.Parent().Equal(q.Parent())
}

func endsInKey(path values.Path) bool { return len(path) > 0 && !values.IsIndex(path[len(path)-1]) }

func isMap(n *values.Node) bool { return values.TypeOf(n.Value) == values.Object }

// holdsMore reports whether the map at path holds anything but the entry at other.
func (e *editor) holdsMore(path, other values.Path) bool {
	if !other.HasPrefix(path) {
		return len(e.find(path).Children) > 0
	}
	for ; len(other) > len(path); other = other.Parent() {
		if !e.isOnlyEntry(other) {
			return true
		}
	}
	return false
}

func (e *editor) rename(at entryRef, key string) error {
	old, s := at.entry().key, e.style
	s.flow = !at.owner.isBlock()
	text := s.key(key)
	if old.quoted() && !s.json {
		text = quoteLike(old.style, key)
	}
	edits := []source.Edit{{Range: old.Range, Text: text}}
	if !old.tag.Empty() {
		edits = append(edits, replace(old.tag.Start, skipBlanks(e.text, old.tag.End), ""))
	}
	return e.commit(edits...)
}

// mergeInto moves the entries of one map into another, one by one.
func (e *editor) mergeInto(from, to values.Path) error {
	n := e.find(from)
	if len(n.Children) == 0 {
		return e.remove(from)
	}
	if n.Origin != nil || !n.MergeKey.Empty() {
		// The entries have no text of their own that could move.
		for step, item := range members(values.Merge(e.find(to).Value.(values.Map), n.Value.(values.Map))) {
			if n.Child(step) == nil {
				continue
			}
			if err := e.set(to.Child(step), item, nil); err != nil {
				return err
			}
		}
		return e.remove(from)
	}
	steps := make([]any, len(n.Children))
	for i, child := range n.Children {
		steps[i] = child.Step
	}
	// When a.b moves to a, its own key b takes the place of a.b, so that one must move last.
	if i := slices.IndexFunc(steps, func(step any) bool { return from.HasPrefix(to.Child(step)) }); i >= 0 {
		steps = append(slices.Delete(slices.Clone(steps), i, i+1), steps[i])
	}
	for _, step := range steps {
		if err := e.transfer(from.Child(step), to.Child(step)); err != nil {
			return err
		}
	}
	return nil
}

// copiedEntry is the text of an entry that is being moved.
type copiedEntry struct {
	valueText
	above     []string // comment lines
	value     any
	afterDash bool // it is a list item whose map or list starts on the line of the dash, right after "- "
	flow      bool // the text is one line that may stand in a flow collection
}

// fits reports whether the text can replace old, a value in owner, as it is.
func (c copiedEntry) fits(owner, old *element) bool {
	switch {
	case owner == nil: // the root has no key for the text to follow
		return false
	case !old.anchor.Empty() && strings.HasPrefix(c.head, "&"): // a value cannot have two anchors
		return false
	case len(c.below) > 0 && owner.kind == listElement && !c.afterDash: // the lines are indented for a key
		return false
	case !owner.isBlock():
		return c.flow && c.head != ""
	}
	return true
}

// copyEntry returns the text of the entry n, with its comments.
func (e *editor) copyEntry(n *values.Node) copiedEntry {
	at := e.refs[n]
	item, copied := at.entry(), copiedEntry{value: n.Value}
	outer, indent := item.value.outer(), column(e.text, item.start)
	for line := range lines(e.text[:item.start], e.entryStart(item)) {
		if comment := strings.TrimLeft(slice(e.text, line), blanks); comment != "" {
			copied.above = append(copied.above, comment)
		}
	}
	if !at.owner.isBlock() {
		copied.head, copied.flow = slice(e.text, outer), true
		if multiline(copied.head) && !e.style.json {
			copied.head = e.style.inline(n.Value)
		}
		copied.above = nil
		return copied
	}
	start := skipBlanks(e.text, item.mark)
	if item.value.isBlock() && !multiline(e.text[item.mark:item.value.Start]) { // right after a dash
		copied.afterDash = item.value.Start-item.start == len("- ")
		copied.below = []string{spaces(item.value.Start-item.start) + e.text[start:lineEnd(e.text, start)]}
	} else {
		end := max(start, backOverBlanks(e.text, e.commentOn(start)))
		copied.head, copied.comment = e.text[start:end], strings.TrimRight(e.text[end:lineEnd(e.text, end)], blanks)
		if strings.HasPrefix(copied.comment, "#") {
			copied.comment = " " + copied.comment
		}
	}
	var below []string
	for line := range lines(e.text[:e.entryEnd(item)], nextLine(e.text, item.mark)) {
		below = append(below, slice(e.text, line))
	}
	copied.below = append(copied.below, indented(below, -indent)...)
	needsQuotesInFlow := item.value.style == values.Plain && strings.ContainsAny(copied.head, ",[]{}?:")
	copied.flow = len(copied.below) == 0 && item.value.style != values.Block && !needsQuotesInFlow
	return copied
}

// pasteEntry writes a copied entry at path, and first adds the key if it is missing.
func (e *editor) pasteEntry(path values.Path, copied copiedEntry, near values.Path) error {
	if err := e.detachKey(path); err != nil {
		return err
	}
	n := e.find(path)
	if n == nil {
		if err := e.set(path, nil, near); err != nil {
			return err
		}
		n = e.find(path)
	}
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(path) })
	if n == nil {
		return errChangesOthers
	}
	at, old := e.refs[n], e.valueElement(n)
	switch {
	case e.style.conservative || !copied.fits(at.owner, old):
		return e.overwrite(n, copied.value)
	case e.holdsUsedAnchor(old.Range) && !near.HasPrefix(path):
		return errAnchorInUse
	}
	if copied.afterDash && at.owner.kind == listElement && old.anchor.Empty() {
		copied.head, copied.below = strings.TrimLeft(copied.below[0], " "), copied.below[1:]
	}
	if err := e.write(at, old, copied.valueText); err != nil || len(copied.above) == 0 {
		return err
	}
	n = e.find(path)
	if n == nil {
		return errChangesOthers
	}
	start := e.refs[n].entry().start
	if !startsLine(e.text, start) {
		start = skipBlanks(e.text, lineStart(e.text, start))
	}
	lead := e.newline + spaces(column(e.text, start))
	return e.commit(insert(start, strings.Join(copied.above, lead)+lead))
}
