package yamldoc

import (
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// patcher reads a changed document by replacing a run of entries in the old one.
type patcher struct {
	old      *part
	text     string
	changed  source.Range // in the old text
	growth   int
	comments []Comment
	attempts int
}

// maxPatchAttempts is how many levels are tried, from the innermost, before the whole document is read.
const maxPatchAttempts = 4

// patch returns the document in text if only a few entries of p need reading, and nil otherwise.
func (p *part) patch(text string, doc documentSpan) *part {
	if p == nil || !p.exact || p.span.Start != doc.Start || p.span.body.Start != doc.body.Start ||
		p.span.body.End != p.span.End || doc.body.End != doc.End {
		return nil
	}
	if p.text == text {
		return p
	}
	prefix, suffix := sharedEnds(p.text, text)
	w := patcher{old: p, text: text, changed: span(prefix, len(p.text)-suffix), growth: len(text) - len(p.text)}
	syntax := w.within(p.syntax, len(p.text), 0)
	if syntax == nil {
		return nil
	}
	patched := &part{text: text, span: doc, syntax: syntax, comments: w.comments, exact: true}
	var limit *SyntaxError
	if patched.root, limit = patched.build(nil); limit != nil {
		return nil
	}
	return patched
}

// within returns e with the change made, or nil. The lines of e run up to end.
func (w *patcher) within(e *element, end, depth int) *element {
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
	var run []entry
	if item := e.entries[first]; next == first+1 {
		if item.value = w.within(item.value, end, depth+1); item.value != nil {
			run = []entry{item}
		}
	}
	if run == nil {
		if run = w.reread(e, e.entries[first:next], end, depth); run == nil {
			return nil
		}
	}
	patched := *e
	patched.entries = slices.Concat(e.entries[:first], run, e.entries[next:])
	shiftEntries(patched.entries[first+len(run):], w.growth)
	patched.End = patched.entries[len(patched.entries)-1].value.End
	return &patched
}

// reread reads the new text of a run of entries alone. It returns nil unless
// that text means the same wherever it stands.
func (w *patcher) reread(owner *element, run []entry, end, depth int) []entry {
	if !startsLine(w.old.text, run[0].start) || w.attempts == maxPatchAttempts {
		return nil
	}
	w.attempts++
	start, text := lineStart(w.old.text, run[0].start), w.text[:end+w.growth]
	if findIndicator(w.old.text[:end], '&', start) >= 0 || findIndicator(w.old.text[:end], '*', start) >= 0 ||
		findIndicator(text, '&', start) >= 0 || findIndicator(text, '*', start) >= 0 || strings.Contains(text[start:], bom) {
		return nil
	}
	want, err := helmRead(text[start:])
	if err != nil {
		w.attempts += maxPatchAttempts / 2 // a broken entry is rarely mended by its neighbours
		w.attempts = min(w.attempts, maxPatchAttempts)
		return nil
	}
	ts := tokenize(text, start)
	e, whole, limit := nest(ts, depth)
	if !whole || limit != nil || !e.isBlock() || e.kind != owner.kind || e.outer().Start != run[0].start || e.Start != run[0].start {
		return nil
	}
	alone := part{text: text, syntax: e}
	if root, _ := alone.build(nil); !values.Equal(root.Value, want) {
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

func shifted(r source.Range, by int) source.Range { return span(r.Start+by, r.End+by) }

// shiftEntries moves entries in place, and copies what they point to.
func shiftEntries(entries []entry, by int) {
	if by == 0 {
		return
	}
	for i, item := range entries {
		entries[i] = entry{start: item.start + by, mark: item.mark + by, key: item.key.shift(by), value: item.value.shift(by)}
	}
}

func (e *element) shift(by int) *element {
	if e == nil {
		return nil
	}
	moved := *e
	moved.Range, moved.entries = shifted(e.Range, by), slices.Clone(e.entries)
	if !e.anchor.Empty() {
		moved.anchor = shifted(e.anchor, by)
	}
	if !e.tag.Empty() {
		moved.tag = shifted(e.tag, by)
	}
	shiftEntries(moved.entries, by)
	return &moved
}
