package yamldoc

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (e *editor) move(from, to values.Path) error {
	n := e.find(from)
	switch {
	case from.Equal(to):
		return nil
	case len(n.Replaced) > 0:
		return errors.New("the key is set more than once")
	}
	var holes []values.Path // they go along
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

// transfer moves an entry: it renames it, merges it into a map, or carries its text over.
func (e *editor) transfer(from, to values.Path) error {
	n, there := e.find(from), e.find(to)
	if n == nil {
		return errUnclean
	}
	if len(from) == 0 {
		return e.overwrite(n, wrap(to, n.Value))
	}
	if key, ok := lastKey(to); ok && there == nil && len(n.Replaced) == 0 && from.Parent().Equal(to.Parent()) {
		if _, ok := lastKey(from); ok {
			return e.rename(e.sites[n], key)
		}
	}
	if there != nil && !to.HasPrefix(from) && isMap(n) && isMap(there) && e.holdsMore(to, from) {
		return e.mergeInto(from, to)
	}
	load := e.pickUp(n)
	if to.HasPrefix(from) {
		// The comments stay with the outer key.
		load.above, load.comment = nil, ""
		if err := e.overwrite(n, wrap(to[len(from):], nil)); err != nil {
			return err
		}
	}
	if err := e.putDown(to, load, from); err != nil || from.Overlaps(to) {
		return err
	}
	if e.find(from) == nil {
		return nil // a parent of both changed its type
	}
	return e.removeWith(from, len(load.above) > 0)
}

func lastKey(path values.Path) (string, bool) {
	return path.Key(), len(path) > 0 && !values.IsIndex(path[len(path)-1])
}

func isMap(n *values.Node) bool { return values.TypeOf(n.Value) == values.Object }

// holdsMore reports whether the map at path holds anything but the entry at other.
func (e *editor) holdsMore(path, other values.Path) bool {
	if !other.HasPrefix(path) {
		return len(e.find(path).Children) > 0
	}
	for ; len(other) > len(path); other = other.Parent() {
		if !e.alone(other) {
			return true
		}
	}
	return false
}

func (e *editor) rename(at site, key string) error {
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
		// Taking the entries out one by one would empty the anchor.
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
	// An entry that lands on the way to its old place must be the last to leave.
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

// cargo is the text of an entry on its way to another key.
type cargo struct {
	spelling
	above []string // comment lines
	value any
	flow  bool // the text is one line that may stand in a flow collection
}

func (e *editor) pickUp(n *values.Node) cargo {
	at := e.sites[n]
	item, load := at.entry(), cargo{value: n.Value}
	outer, indent := item.value.outer(), column(e.text, item.start)
	for line := range lines(e.text[:item.start], e.top(item)) {
		if comment := strings.TrimLeft(slice(e.text, line), blanks); comment != "" {
			load.above = append(load.above, comment)
		}
	}
	if !at.owner.isBlock() {
		if load.head, load.flow = slice(e.text, outer), true; multiline(load.head) && !e.style.json {
			load.head = e.style.inline(n.Value)
		}
		load.above = nil
		return load
	}
	start := skipBlanks(e.text, item.mark)
	if item.value.isBlock() && !multiline(e.text[item.mark:item.value.Start]) { // right after a dash
		load.below = []string{spaces(item.value.Start-item.start) + e.text[start:lineEnd(e.text, start)]}
	} else {
		end := max(start, backOverBlanks(e.text, e.commentOn(start)))
		load.head, load.comment = e.text[start:end], strings.TrimRight(e.text[end:lineEnd(e.text, end)], blanks)
		if strings.HasPrefix(load.comment, "#") {
			load.comment = " " + load.comment
		}
	}
	var below []string
	for line := range lines(e.text[:e.bottom(item)], nextLine(e.text, item.mark)) {
		below = append(below, slice(e.text, line))
	}
	load.below = append(load.below, indented(below, -indent)...)
	load.flow = len(load.below) == 0 && item.value.style != values.Block &&
		(item.value.style != values.Plain || !strings.ContainsAny(load.head, ",[]{}?:"))
	return load
}

// putDown writes cargo at path, making room for it first.
func (e *editor) putDown(path values.Path, load cargo, near values.Path) error {
	n := e.find(path)
	if n == nil || n.Origin != nil {
		if err := e.set(path, nil, near); err != nil {
			return err
		}
		n = e.find(path)
	}
	e.holes = slices.DeleteFunc(e.holes, func(hole values.Path) bool { return hole.HasPrefix(path) })
	if n == nil {
		return errUnclean
	}
	at, old := e.siteOfValue(n), e.written(n)
	switch {
	case at.owner == nil || !old.anchor.Empty() && strings.HasPrefix(load.head, "&") || e.style.cautious,
		len(load.below) > 0 && at.owner.kind == listElement,
		!at.owner.isBlock() && (!load.flow || load.head == ""):
		return e.overwrite(n, load.value)
	case e.orphans(old.Range) && !near.HasPrefix(path):
		return errOrphan
	}
	if err := e.write(at, old, load.spelling); err != nil || len(load.above) == 0 {
		return err
	}
	if n = e.find(path); n == nil {
		return errUnclean
	}
	start := e.sites[n].entry().start
	if !startsLine(e.text, start) {
		start = skipBlanks(e.text, lineStart(e.text, start))
	}
	lead := e.newline + spaces(column(e.text, start))
	return e.commit(insert(start, strings.Join(load.above, lead)+lead))
}

// mergeDuplicates moves each repetition of a key into the first, under a name of its own meanwhile.
func (e *editor) mergeDuplicates(path values.Path) error {
	n := e.root.Find(path)
	if n == nil {
		return nil
	}
	if n.Origin != nil && len(n.Replaced) == 0 {
		n = n.Origin
		path = n.Path()
	}
	repeats := slices.DeleteFunc(append(slices.Clone(n.Replaced), n), func(n *values.Node) bool { return n.Merged })
	if len(repeats) < 2 {
		return nil
	}
	before, want := e.root, repeats[0].Value
	var (
		renames []source.Edit
		names   []values.Path
	)
	for i, later := range repeats[1:] {
		want = overlay(want, later.Value)
		name := "duplicate-" + strconv.Itoa(i)
		for n.Parent.Child(name) != nil {
			name += "-"
		}
		renames = append(renames, source.Edit{Range: later.KeyRange, Text: doubleQuote(name)})
		names = append(names, path.Parent().Child(name))
	}
	if err := e.commit(renames...); err != nil {
		return err
	}
	for _, name := range names {
		if err := e.transfer(name, path); err != nil {
			return err
		}
	}
	return e.verify(before, withValue(before.Value, path, want), []values.Change{values.SetTo(path, want)})
}

// overlay lays upper over lower as Helm lays one file over another.
func overlay(lower, upper any) any {
	below, _ := lower.(values.Map)
	if above, ok := upper.(values.Map); ok {
		return values.Merge(below, above)
	}
	return upper
}

// mergeDocuments joins the documents that follow into this one.
func (e *editor) mergeDocuments() error {
	for len(e.file.parts) > e.doc+1 {
		next, before := e.file.parts[e.doc+1], e.root
		want := before.Value
		if next.root.Value != nil {
			if want = overlay(want, next.root.Value); !isMap(next.root) || before.Value != nil && !isMap(before) {
				return errors.New("only documents that hold maps can be merged")
			}
		}
		if err := e.joinNext(next, want); err != nil {
			return err
		}
		if !values.Equal(e.root.Value, want) {
			return errUnclean
		}
	}
	return nil
}

// joinNext takes away the markers between this document and the next, and merges the keys that then repeat.
func (e *editor) joinNext(next *part, want any) error {
	before, border := e.root, span(e.span.body.End, next.span.body.Start)
	empty := func(p *part) bool { return p.syntax.outer().Empty() }
	aligned := e.syntax.isBlock() && next.syntax.isBlock() && column(e.text, e.syntax.Start) == column(next.text, next.syntax.Start)
	if !aligned && !empty(e.part) && !empty(next) {
		if err := e.commit(replace(border.Start, next.span.End, "")); err != nil {
			return err
		}
		return e.set(nil, want, nil)
	}
	var edits []source.Edit
	for line := range lines(next.text[:border.End], border.Start) {
		text := slice(next.text, line)
		if isMarker(text, "---") || isMarker(text, "...") || strings.HasPrefix(text, "%") {
			end := skipBlanks(next.text, line.End)
			if end == lineEnd(next.text, end) {
				end = nextLine(next.text, end)
			}
			edits = append(edits, replace(line.Start, end, ""))
		}
	}
	if err := e.commit(edits...); err != nil {
		return err
	}
	for _, child := range next.root.Children {
		if before.Child(child.Step) == nil {
			continue
		}
		if err := e.mergeDuplicates(values.Path{child.Step}); err != nil {
			return err
		}
	}
	return nil
}
