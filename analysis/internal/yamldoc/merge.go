package yamldoc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var errTooManyMerges = fmt.Errorf("no more than %d documents or duplicate keys can be merged", maxMerges)

// mergeDuplicates moves each repetition of a key into the first. The repetitions
// are first given temporary names, so that a path can tell them apart:
//
//	image: {name: web}
//	"duplicate-0": {tag: v2}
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
	if len(repeats) > maxMerges {
		return errTooManyMerges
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
	if len(e.file.parsed)-e.doc > maxMerges {
		return errTooManyMerges
	}
	for len(e.file.parsed) > e.doc+1 {
		next, before := e.file.parsed[e.doc+1], e.root
		want := before.Value
		if next.root.Value != nil {
			mapOrEmpty := before.Value == nil || isMap(before)
			if !mapOrEmpty || !isMap(next.root) {
				return errors.New("only documents that hold maps can be merged")
			}
			want = overlay(want, next.root.Value)
		}
		if err := e.joinNext(next, want); err != nil {
			return err
		}
		if !values.Equal(e.root.Value, want) {
			return errChangesOthers
		}
	}
	return nil
}

// joinNext takes away the markers between this document and the next, and merges the keys that then repeat.
func (e *editor) joinNext(next *parsedDoc, want any) error {
	before, border := e.root, span(e.span.body.End, next.span.body.Start)
	empty := func(p *parsedDoc) bool { return p.syntax.outer().Empty() }
	aligned := e.syntax.isBlock() && next.syntax.isBlock() && column(e.text, e.syntax.Start) == column(next.text, next.syntax.Start)
	if !aligned && !empty(e.parsedDoc) && !empty(next) {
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
