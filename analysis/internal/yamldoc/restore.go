package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// restoreComments writes the comments that the edits took out on lines of their own, above the place of the edit:
//
//	env:                         env:
//	  A: 1 # why    becomes        # why
//	                               - name: A
func (e *editor) restoreComments() error {
	missing := map[string]int{} // a comment that has moved is not missing
	for _, comment := range e.original.Comments {
		missing[strings.TrimSpace(comment.Text)]++
	}
	for _, comment := range slices.Concat(e.file.Comments, e.dropped) {
		missing[strings.TrimSpace(comment.Text)]--
	}
	var restored []source.Edit
	next, shift := 0, 0 // the first edit that ends after the comment starts, and how far the ones before it move the text
	for _, comment := range e.original.Comments {
		for ; next < len(e.edits) && e.edits[next].End <= comment.Range.Start; next++ {
			shift += growth(e.edits[next])
		}
		words := strings.TrimSpace(comment.Text)
		if next == len(e.edits) || e.edits[next].Start >= comment.Range.End || missing[words] <= 0 {
			continue
		}
		missing[words]--
		at := e.edits[next].Start + shift
		if text := e.edits[next].Text; strings.HasPrefix(text, e.newline) { // the edit starts at the end of the line above
			at += len(e.newline)
		}
		line := e.commentLine(at, "#"+comment.Text)
		if last := len(restored) - 1; last >= 0 && restored[last].Start == line.Start {
			restored[last].Text += line.Text
		} else {
			restored = append(restored, line)
		}
	}
	if restored == nil {
		return nil
	}
	before := e.root.Value
	if err := e.commit(restored...); err != nil {
		return err
	}
	if !values.Equal(before, e.root.Value) {
		return errChangesOthers
	}
	return nil
}

// commentLine returns the edit that puts a comment above the line that holds offset, or below the last line if offset is the end.
func (e *editor) commentLine(offset int, comment string) source.Edit {
	text := e.text
	offset = min(offset, len(text))
	start := lineStart(text, offset)
	for part := range e.syntax.all() {
		if part.kind == scalarElement && part.Start < start && start < part.End {
			start = lineStart(text, part.Start) // a comment cannot stand inside a scalar
		}
	}
	endsInBlockScalar := slices.ContainsFunc(e.syntax.entries, func(item entry) bool { return e.mustStayLast(item.value) })
	if offset == len(text) && start < offset && !endsInBlockScalar {
		return insert(offset, e.newline+comment)
	}
	// The indentation of the next entry keeps the comment out of a block scalar above.
	gap := tokens{text: text, at: start}
	gap.skipGap()
	indent := ""
	if gap.at < len(text) {
		indent = text[lineStart(text, gap.at):gap.at]
	}
	return insert(start, indent+comment+e.newline)
}
