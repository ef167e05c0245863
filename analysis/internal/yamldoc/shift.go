package yamldoc

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// moved returns the document in text if only its place has changed, as after an edit of an earlier one. Otherwise it returns nil.
func (p *parsedDoc) moved(text string, doc documentSpan) *parsedDoc {
	if p.text[p.span.Start:] != text[doc.Start:] {
		return nil
	}
	s := shifter{by: doc.Start - p.span.Start}
	moved := &parsedDoc{text: text, span: doc, syntax: s.shift(p.syntax), comments: slices.Clone(p.comments), exact: true}
	for i, comment := range moved.comments {
		at := shifted(comment.Range, s.by)
		moved.comments[i].Range, moved.comments[i].Text = at, text[at.Start+1:at.End]
	}
	moved.root, _ = moved.build(nil) // It was within the limits before.
	return moved
}

func shifted(r source.Range, by int) source.Range { return span(r.Start+by, r.End+by) }

// shifter copies syntax to another offset. It takes elements from the heap in batches, as a keystroke moves thousands.
type shifter struct {
	by    int
	spare []element
	batch int
}

// shiftEntries moves entries in place, and copies what they point to.
func (s *shifter) shiftEntries(entries []entry) {
	if s.by == 0 {
		return
	}
	for i, item := range entries {
		entries[i] = entry{start: item.start + s.by, mark: item.mark + s.by, key: s.shift(item.key), value: s.shift(item.value)}
	}
}

func (s *shifter) shift(e *element) *element {
	if e == nil {
		return nil
	}
	if len(s.spare) == 0 {
		// A small batch keeps little alive once later edits have replaced most of it.
		s.batch = min(2*s.batch+2, 32)
		s.spare = make([]element, s.batch)
	}
	moved := &s.spare[0]
	*moved, s.spare = *e, s.spare[1:]
	moved.Range, moved.entries = shifted(e.Range, s.by), slices.Clone(e.entries)
	if !e.anchor.Empty() {
		moved.anchor = shifted(e.anchor, s.by)
	}
	if !e.tag.Empty() {
		moved.tag = shifted(e.tag, s.by)
	}
	s.shiftEntries(moved.entries)
	return moved
}
