package yamldoc

import (
	"slices"
	"sort"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Cursor says what is being typed at an offset.
type Cursor struct {
	// Parent leads from the document's root to the map or list item that the cursor is in.
	// After a bare dash it is the item, and InValue is false, as a key may follow.
	Parent   values.Path
	Key      string // set when the cursor is in the value of this key
	InValue  bool
	Word     source.Range // the partial key or value with its quotes, which a completion replaces
	HasColon bool         // the key under the cursor is already followed by ":"
	InFlow   bool
	Siblings []string // the other keys already in that map
	Document int
}

// CursorAt says what is being typed at offset. It goes by indentation, so it works on
// half-typed text. It returns false in comments, block scalars and document markers.
func CursorAt(data []byte, offset int) (Cursor, bool) {
	text := string(data)
	docs := splitDocuments(text)
	index := slices.IndexFunc(docs, func(doc documentSpan) bool {
		return doc.body.Contains(offset) && (offset < doc.body.End || offset == len(text))
	})
	if index < 0 {
		return Cursor{}, false
	}
	rows := outline(text, docs[index])
	at := sort.Search(len(rows), func(i int) bool { return rows[i].End >= offset })
	r := rows[at]
	if offset < r.Start || inBlockScalar(rows, at, offset) {
		return Cursor{}, false
	}
	marker := docs[index].marker
	inComment := r.comment >= 0 && offset > r.comment
	besideMarker := !marker.Empty() && r.Start == marker.End && r.empty()
	if inComment || besideMarker {
		return Cursor{}, false
	}
	w := blockWalker{text: text, rows: rows}
	c, ok := w.cursor(at, offset)
	c.Document = index
	return c, ok
}

// inBlockScalar reports whether offset is in the content of a block scalar. On a blank
// line after the content it is not, if it is no further right than the scalar's key.
func inBlockScalar(rows []row, at, offset int) bool {
	if r := rows[at]; !r.verbatim || r.first < r.End {
		return r.verbatim
	}
	header := at
	for rows[header].verbatim {
		header--
	}
	next := slices.IndexFunc(rows[at:], func(r row) bool { return r.first < r.End })
	contentFollows := next >= 0 && rows[at+next].verbatim
	return contentFollows || offset-rows[at].Start > rows[header].owner()
}

// level is an open block map or list, with its entries so far.
type level struct {
	column int
	items  int
	keys   []source.Range // not read yet, as most levels close before the cursor
}

// blockWalker follows the indentation of rows.
type blockWalker struct {
	text   string
	rows   []row
	levels []level
}

// open closes the levels that a dash or key in the given column ends, and returns the level that it joins.
func (w *blockWalker) open(column int, dash bool) *level {
	for len(w.levels) > 0 {
		top := &w.levels[len(w.levels)-1]
		inList := top.items > 0
		if top.column == column && inList == dash {
			return top
		}
		listBelowKey := top.column == column && dash
		if top.column < column || listBelowKey {
			break
		}
		w.levels = w.levels[:len(w.levels)-1]
	}
	w.levels = append(w.levels, level{column: column})
	return &w.levels[len(w.levels)-1]
}

// passDashes passes the dashes of a row that lie before offset.
func (w *blockWalker) passDashes(r row, offset int) {
	for _, dash := range r.dashes {
		if dash < offset {
			w.open(dash-r.Start, true).items++
		}
	}
}

func (w *blockWalker) passKey(r row) {
	if r.hasKey() {
		table := w.open(r.content-r.Start, false)
		table.keys = append(table.keys, r.key)
	}
}

func (w *blockWalker) path(depth int) values.Path {
	var path values.Path
	for _, l := range w.levels[:depth] {
		if l.items > 0 {
			path = append(path, l.items-1)
		} else {
			path = append(path, readKey(slice(w.text, l.keys[len(l.keys)-1])))
		}
	}
	return path
}

// readKey returns the name that Helm makes of a key as written.
func readKey(written string) string {
	e := element{Range: span(0, len(written))}
	if written != "" && isQuote(written[0]) {
		if closingQuote(written, 0) != len(written) {
			return written[1:]
		}
		e.style = values.DoubleQuoted
	}
	e.value = e.resolve(written, 0)
	return e.keyName(written)
}

// cursor walks down to rows[at], which holds offset.
func (w *blockWalker) cursor(at, offset int) (Cursor, bool) {
	flowEnd := 0
	for i, r := range w.rows[:at+1] {
		if r.empty() || r.Start < flowEnd {
			continue
		}
		opensFlow := !r.value.Empty() && r.value.Start < offset && isOneOf(w.text[r.value.Start], "[{")
		if i == at && !opensFlow {
			break
		}
		w.passDashes(r, offset)
		w.passKey(r)
		if !opensFlow {
			continue
		}
		f := flowWalker{text: w.text[:w.flowLimit(i, at)], offset: offset}
		flowEnd = f.walk(r.value.Start)
		if f.found {
			f.cursor.Parent = w.path(len(w.levels)).Child(f.cursor.Parent...)
			return f.cursor, !f.inComment
		}
		if flowEnd >= w.rows[at].first && flowEnd > w.rows[at].Start {
			return Cursor{}, false // after the closing bracket
		}
	}
	return w.blockCursor(at, offset), true
}

// flowLimit returns where the flow collection that opens in rows[i] ends at the latest, closed or not.
func (w *blockWalker) flowLimit(i, at int) int {
	head := w.rows[i]
	if !head.hasKey() && !head.isItem() {
		return w.rows[len(w.rows)-1].End
	}
	for k := i + 1; k < len(w.rows); k++ {
		r := w.rows[k]
		if r.empty() && k != at {
			continue
		}
		// Only the closing bracket may stand as far left as the key.
		closes := !r.empty() && isOneOf(w.text[r.first], "]}")
		if r.indent() <= head.owner() && !closes {
			return w.rows[k-1].End
		}
	}
	return w.rows[len(w.rows)-1].End
}

// blockCursor describes an offset in rows[at] that lies in no flow collection.
func (w *blockWalker) blockCursor(at, offset int) Cursor {
	r, c := w.rows[at], Cursor{Word: span(offset, offset)}
	w.passDashes(r, offset)
	indent := r.content - r.Start
	if r.content == r.End || r.content == r.comment || offset < r.content {
		indent = offset - r.Start
	}
	if n := len(r.dashes); n > 0 && offset == r.dashes[n-1]+1 {
		indent++ // the space is yet to come
	}
	table := w.open(indent, false)
	c.Parent = w.path(len(w.levels) - 1)
	for _, key := range slices.Concat(table.keys, w.keysBelow(at, indent)) {
		c.Siblings = append(c.Siblings, readKey(slice(w.text, key)))
	}
	switch {
	case r.hasKey() && offset > r.colon:
		c.Key, c.InValue = readKey(slice(w.text, r.key)), true
		if r.value.Contains(offset) {
			c.Word = r.value
		} else if offset > r.value.End && !r.value.Empty() {
			c.Word.Start = r.value.Start
		}
	case r.hasKey() && offset >= r.key.Start:
		c.Word, c.HasColon = span(r.key.Start, max(offset, r.key.End)), true
	case !r.hasKey() && r.value.Contains(offset):
		c.Word = r.value
	}
	return c
}

// keysBelow returns the keys that follow rows[at] in the map in the given column.
func (w *blockWalker) keysBelow(at, column int) []source.Range {
	var keys []source.Range
	for _, r := range w.rows[at+1:] {
		switch {
		case r.empty():
		case r.indent() < column:
			return keys
		case r.indent() == column && r.hasKey() && !r.isItem():
			keys = append(keys, r.key)
		}
	}
	return keys
}
