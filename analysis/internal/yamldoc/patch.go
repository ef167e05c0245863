package yamldoc

import (
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// patcher reads a changed document by replacing a run of entries in the old one.
type patcher struct {
	old       *parsedDoc
	text      string
	changed   source.Range // in the old text
	growth    int
	comments  []Comment
	attempts  int
	broken    bool       // Helm rejects the changed entries
	ancestors []entryRef // the entries that lead to them
}

// maxPatchAttempts is how many levels are tried, from the innermost, before the whole document is read.
const maxPatchAttempts = 3

// patch reads the document in text if that takes only a few entries of p. Otherwise both results are nil.
func (p *parsedDoc) patch(text string, doc documentSpan) (*parsedDoc, *readError) {
	if p == nil || !p.exact {
		return nil, nil
	}
	if doc.Start != p.span.Start {
		return p.moved(text, doc), nil
	}
	if !sameMarkers(p.span, doc) {
		return nil, nil
	}
	// Only the document's own text is compared, or many documents would take quadratic time.
	before, after := p.text[doc.Start:], text[doc.Start:]
	if before == after {
		same := *p
		same.text = text
		return &same, nil
	}
	if hasUnicodeBreak(before) || hasUnicodeBreak(after) {
		return nil, nil
	}
	prefix, suffix := sharedEnds(before, after)
	w := patcher{old: p, text: text, changed: span(doc.Start+prefix, len(p.text)-suffix), growth: len(text) - len(p.text)}
	syntax := w.patchElement(p.syntax, len(p.text), 0)
	if w.broken {
		return nil, w.helmError(doc)
	}
	if syntax == nil {
		return nil, nil
	}
	patched := &parsedDoc{text: text, span: doc, syntax: syntax, comments: w.comments, exact: true}
	var limit *SyntaxError
	if patched.root, limit = patched.build(nil); limit != nil {
		return nil, nil
	}
	return patched, nil
}

// sameMarkers reports whether the bodies of two versions of a document start at the same place, and neither ends in "...".
func sameMarkers(a, b documentSpan) bool {
	return a.body.Start == b.body.Start && a.body.End == a.End && b.body.End == b.End
}

// helmError returns the syntax error that Helm finds in the whole text, if there is one.
// To save time, one short entry replaces the valid ones before the change, and keeps their line breaks.
func (w *patcher) helmError(doc documentSpan) *readError {
	var b strings.Builder
	done := doc.Start
	for _, at := range w.ancestors {
		if at.index == 0 {
			continue
		}
		placeholder := "k: 0"
		if at.owner.kind == listElement {
			placeholder = "- 0"
		}
		start, end := at.owner.Start, lineStart(w.text, at.entry().start)
		skipped := w.text[start:end]
		breaks := strings.Count(skipped, "\n") + strings.Count(skipped, "\r") - strings.Count(skipped, "\r\n")
		b.WriteString(w.text[done:start] + placeholder + strings.Repeat("\n", breaks))
		done = end
	}
	_, err := helmRead(b.String() + w.text[done:])
	if err == nil || forbiddenCharacter(w.text[:lineEnd(w.text, w.changed.End+w.growth)], done) >= 0 {
		return nil
	}
	if failure := newReadError(err, w.text, doc); failure.offset >= 0 && failure.limit == nil {
		return failure
	}
	return nil
}

// patchElement returns e with the change made, or nil. The lines of e run up to end.
func (w *patcher) patchElement(e *element, end, depth int) *element {
	if !e.isBlock() {
		return nil
	}
	// The run is entries[first:next]. The start of its first line, and of the line after it, is unchanged.
	first := sort.Search(len(e.entries), func(i int) bool { return e.entries[i].start >= w.changed.Start }) - 1
	next := sort.Search(len(e.entries), func(i int) bool { return lineStart(w.old.text, e.entries[i].start) > w.changed.End })
	if first < 0 || next <= first {
		return nil
	}
	if next < len(e.entries) {
		end = lineStart(w.old.text, e.entries[next].start)
	}
	w.ancestors = append(w.ancestors, entryRef{e, first})
	var run []entry
	if item := e.entries[first]; next == first+1 {
		item.value = w.patchElement(item.value, end, depth+1)
		if item.value != nil {
			run = []entry{item}
		}
	}
	if run == nil {
		run = w.reread(e, e.entries[first:next], end, depth)
	}
	if run == nil {
		return nil
	}
	patched := *e
	patched.entries = slices.Concat(e.entries[:first], run, e.entries[next:])
	(&shifter{by: w.growth}).shiftEntries(patched.entries[first+len(run):])
	patched.End = patched.entries[len(patched.entries)-1].value.End
	return &patched
}

// reread reads the new text of a run of entries alone. It returns nil unless
// that text means the same wherever it stands.
func (w *patcher) reread(owner *element, run []entry, end, depth int) []entry {
	if !startsLine(w.old.text, run[0].start) || w.broken || w.attempts == maxPatchAttempts {
		return nil
	}
	w.attempts++
	start, text := lineStart(w.old.text, run[0].start), w.text[:end+w.growth]
	if mayHaveAnchorOrAlias(w.old.text[:end], start) || mayHaveAnchorOrAlias(text, start) || strings.Contains(text[start:], bom) {
		return nil
	}
	want, err := helmRead(text[start:])
	if err != nil {
		w.broken = true
		return nil
	}
	ts := tokenize(text, start)
	e, whole, limit := parseTokens(ts, depth)
	if !whole || limit != nil {
		return nil
	}
	sameKind := e.isBlock() && e.kind == owner.kind
	sameColumn := e.Start == run[0].start && e.outer().Start == run[0].start
	if !sameKind || !sameColumn {
		return nil
	}
	alone := parsedDoc{text: text, syntax: e}
	if root, _ := alone.build(nil); !matchesHelm(root, want) {
		return nil
	}
	old := w.old.comments
	before, after := w.old.commentsBefore(start), w.old.commentsBefore(end)
	w.comments = slices.Concat(old[:before], ts.comments, old[after:])
	for i := before + len(ts.comments); i < len(w.comments); i++ {
		w.comments[i].Range = shifted(w.comments[i].Range, w.growth)
	}
	// Text from the old version would keep every version alive.
	for i, comment := range w.comments {
		w.comments[i].Text = w.text[comment.Range.Start+1 : comment.Range.End]
	}
	return e.entries
}
