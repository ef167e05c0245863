package yamldoc

import (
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

// splitDocuments cuts a stream at its markers, which count even inside a scalar.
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
		if ended || (begun && opens) {
			finish(r.Start)
		}
		switch {
		case opens:
			doc.marker = span(r.Start, r.Start+len("---"))
			doc.body.Start = doc.marker.End
		case isMarker(line, "..."):
			doc.body.End, ended = r.Start, true
		}
		begun = begun || line[0] != '%' // a directive such as %YAML comes before its document's "---"
	}
	finish(len(text))
	return spans
}

// parsedDoc is a document that Helm accepts, as text, as syntax tree and as values.
type parsedDoc struct {
	text     string // the stream up to the end of the document, with broken entries blanked out
	span     documentSpan
	syntax   *element
	comments []Comment
	root     *values.Node
	exact    bool // syntax covers the whole text, and gives Helm's values
}

// reader reads one document.
type reader struct {
	span      documentSpan
	old       *parsedDoc // an earlier version, or nil
	skims     bool       // as for [Skim]
	bytesRead int        // bytes read so far
}

// read returns the document, or the reason that Helm cannot read it.
func (r *reader) read(text string) (*parsedDoc, *readError) {
	r.bytesRead += r.span.End - r.span.Start // even for a patch, so that a reparse gives up where a parse does
	if p, failure := r.old.patch(text, r.span); p != nil || failure != nil {
		return p, failure
	}
	var (
		p     *parsedDoc
		limit *SyntaxError
	)
	// Helm's reader bounds the number of values that aliases repeat, but not their size.
	mayHaveAliases := findIndicator(text, '&', r.span.Start) >= 0 && findIndicator(text, '*', r.span.Start) >= 0
	if mayHaveAliases || r.skims {
		if p, limit = parseDocument(text, r.span); limit != nil {
			return nil, &readError{limit: limit}
		}
	}
	if r.skims && p.exact {
		return p, nil
	}
	want, err := helmRead(slice(text, r.span.Range))
	if err != nil {
		return nil, newReadError(err, text, r.span)
	}
	if p == nil {
		if p, limit = parseDocument(text, r.span); limit != nil {
			return nil, &readError{limit: limit}
		}
	}
	if !matchesHelm(p.root, want) {
		p.exact = false
		reconcile(p.root, want)
	}
	return p, nil
}

// parseDocument finds the keys and values of a document, which it takes to be valid.
func parseDocument(text string, doc documentSpan) (*parsedDoc, *SyntaxError) {
	p := &parsedDoc{text: text, span: doc}
	body := tokenize(text[:doc.body.End], doc.body.Start)
	p.comments = append(commentLines(text[:doc.body.Start], doc.Start), body.comments...)
	p.comments = append(p.comments, commentLines(text, doc.body.End)...)

	var limit *SyntaxError
	if p.syntax, p.exact, limit = parseTokens(body, 0); limit != nil {
		return nil, limit
	}
	p.root, limit = p.build(nil)
	return p, limit
}
