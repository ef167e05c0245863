package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// documentSpan is the text of one document, with its directives and markers.
type documentSpan struct {
	source.Range
	marker source.Range
	body   source.Range // between "---" and "..."
}

func isMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && spaceAt(line, len(marker))
}

// splitDocuments cuts a stream at its markers, which no scalar can hide.
func splitDocuments(text string) []documentSpan {
	var (
		spans        []documentSpan
		doc          documentSpan
		begun, ended bool
	)
	if strings.HasPrefix(text, bom) {
		doc.body.Start = len(bom)
	}
	finish := func(at int) {
		doc.End = at
		if !ended {
			doc.body.End = at
		}
		spans = append(spans, doc)
		doc, begun, ended = documentSpan{Range: span(at, at), body: span(at, at)}, false, false
	}
	for r := range lines(text, 0) {
		line := slice(text, r)
		if i := skipBlanks(line, 0); i == len(line) || line[i] == '#' {
			continue
		}
		opens := isMarker(line, "---")
		if ended || begun && opens {
			finish(r.Start)
		}
		switch {
		case opens:
			doc.marker = span(r.Start, r.Start+len("---"))
			doc.body.Start = doc.marker.End
		case isMarker(line, "..."):
			doc.body.End, ended = r.Start, true
		}
		begun = begun || line[0] != '%'
	}
	finish(len(text))
	return spans
}

// part is a document that Helm accepts, in all the forms that are kept of it.
type part struct {
	text     string // the stream up to the end of the document, with broken entries blanked out
	span     documentSpan
	syntax   *element
	comments []Comment
	root     *values.Node
	exact    bool // syntax covers the whole text, and gives Helm's values
}

// reader reads one document.
type reader struct {
	span  documentSpan
	old   *part // an earlier version, or nil
	spent int   // bytes read so far
}

// read returns the document, or Helm's refusal of it.
func (r *reader) read(text string) (*part, *refusal) {
	r.spent += r.span.End - r.span.Start // either way, so that a reparse gives up where a parse does
	if p, refused := r.old.patch(text, r.span); p != nil || refused != nil {
		return p, refused
	}
	var (
		p     *part
		limit *SyntaxError
	)
	// Helm's reader bounds the number of values that aliases repeat, but not their size.
	if findIndicator(text, '&', r.span.Start) >= 0 && findIndicator(text, '*', r.span.Start) >= 0 {
		if p, limit = locate(text, r.span); limit != nil {
			return nil, &refusal{limit: limit}
		}
	}
	want, err := helmRead(slice(text, r.span.Range))
	if err != nil {
		return nil, newRefusal(err, text, r.span)
	}
	if p == nil {
		if p, limit = locate(text, r.span); limit != nil {
			return nil, &refusal{limit: limit}
		}
	}
	if !agrees(p.root, want) {
		p.exact = false
		reconcile(p.root, want)
	}
	return p, nil
}

// locate finds the keys and values of a document, which it takes to be valid.
func locate(text string, doc documentSpan) (*part, *SyntaxError) {
	p := &part{text: text, span: doc}
	body := tokenize(text[:doc.body.End], doc.body.Start)
	p.comments = append(commentLines(text[:doc.body.Start], doc.Start), body.comments...)
	p.comments = append(p.comments, commentLines(text, doc.body.End)...)

	var limit *SyntaxError
	if p.syntax, p.exact, limit = nest(body, 0); limit != nil {
		return nil, limit
	}
	p.root, limit = p.build(nil)
	return p, limit
}

// commentLines returns the comments that stand outside the body of a document.
func commentLines(text string, from int) []Comment {
	var comments []Comment
	for line := range lines(text, from) {
		if i := skipBlanks(text, line.Start); i < line.End && text[i] == '#' {
			comments = append(comments, commentAt(text, i))
		}
	}
	return comments
}

func commentAt(text string, i int) Comment {
	end := lineEnd(text, i)
	return Comment{Range: span(i, end), Text: text[i+1 : end], OwnLine: startsLine(text, i)}
}

// agrees reports whether n is one of the ways in which Helm reads its text. Of 1 and "1"
// as keys of one map Helm keeps either by chance, and here the later one always wins.
func agrees(n *values.Node, want any) bool {
	if values.Equal(n.Value, want) {
		return true
	}
	if slices.ContainsFunc(n.Replaced, func(loser *values.Node) bool { return loser.KeyStyle != n.KeyStyle && agrees(loser, want) }) {
		return true
	}
	table, _ := want.(values.Map)
	list, _ := want.([]any)
	if len(n.Children) == 0 || len(n.Children) != len(table)+len(list) {
		return false
	}
	return !slices.ContainsFunc(n.Children, func(child *values.Node) bool {
		item, ok := values.Get(want, values.Path{child.Step})
		return !ok || !agrees(child, item)
	})
}

// reconcile makes n hold Helm's value. What the lexer missed gets an empty
// range at the start of its parent, rather than a wrong one.
func reconcile(n *values.Node, want any) {
	if values.Equal(n.Value, want) {
		return
	}
	found := make(map[any]*values.Node, len(n.Children))
	for _, child := range n.Children {
		found[child.Step] = child
	}
	if !values.TypeOf(want).Collection() || values.TypeOf(want) != values.TypeOf(n.Value) {
		n.Range.End, n.Text, n.Style, found = n.Range.Start, "", values.Typed, nil
	}
	list, isList := want.([]any)
	if isList && len(list) != len(found) {
		found = nil // the indexes cannot be trusted
	}
	written := n.Children
	n.Value, n.Children = want, nil
	for _, child := range written {
		if item, ok := values.Get(want, values.Path{child.Step}); ok && found != nil {
			reconcile(child, item)
			n.Children = append(n.Children, child)
		}
	}
	for step, item := range members(want) {
		if found[step] == nil {
			here := span(n.Range.Start, n.Range.Start)
			child := &values.Node{Parent: n, Step: step, KeyRange: here, Range: here}
			child.KeyText, _ = step.(string)
			reconcile(child, item)
			n.Children = append(n.Children, child)
		}
	}
}
