package yamldoc

import (
	"bytes"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// File is a parsed YAML stream. It is immutable.
type File struct {
	Text []byte
	// Documents has at least one element. A "---" above the first value starts
	// the first document, and a second one leaves it empty, as it does for Helm.
	Documents []Document
	Comments  []Comment
	// Err is the first reason that Helm's reader rejects a document. Documents
	// then hold what could be recovered: a broken entry is left out, or its
	// value is [values.Unknown]. They end at the first that is past a limit.
	Err *SyntaxError

	parsed []*parsedDoc // one for each document

	detectOnce sync.Once
	style      formatter // of the first document
}

// Document is one YAML document of a stream.
type Document struct {
	Root   *values.Node // never nil, and not always a map; an empty document has Value nil
	Marker source.Range // its "---", if any
}

// Comment is a YAML comment.
type Comment struct {
	Range   source.Range // from "#" to the end of the line
	Text    string       // without "#"
	OwnLine bool
}

// SyntaxError says why a text cannot be read.
type SyntaxError struct {
	Range    source.Range
	Message  string        // never repeats a value, which may be a secret
	Limit    bool          // the text is past a limit, and may well be valid
	Title    string        // of Repair
	Repair   []source.Edit // if there is an obvious one
	Document int           // the index of the document that it is in
}

// Parse reads a YAML stream. The caller must not change text afterwards.
func Parse(text []byte) *File { return Reparse(nil, text) }

// Reparse gives the same result as [Parse], but reads only the entries that
// differ from previous, which may be nil.
func Reparse(previous *File, text []byte) *File { return readStream(previous, text, false) }

// Skim gives the same result as [Parse] for valid YAML as programs print it, in half the time. It asks Helm's
// reader only about a document that the tokens do not cover, so it may miss a syntax error.
func Skim(text []byte) *File { return readStream(nil, text, true) }

func readStream(previous *File, text []byte, skims bool) *File {
	f := &File{Text: text}
	if f.Err = checkSize(text); f.Err != nil {
		f.Documents = []Document{{Root: &values.Node{}}}
		return f
	}
	whole := string(text)
	var used usage
	for i, span := range splitDocuments(whole) {
		r := reader{span: span, skims: skims}
		if previous != nil && i < len(previous.parsed) {
			r.old = previous.parsed[i]
		}
		p, err := r.readWithin(whole[:span.End], &used)
		if err != nil && f.Err == nil {
			f.Err, err.Document = err, i
		}
		f.parsed = append(f.parsed, p)
		f.Documents = append(f.Documents, Document{Root: p.recoveredRoot(whole[:span.End]), Marker: span.marker})
		if i == 0 {
			f.Comments = slices.Clip(p.comments) // shared, as most files have one document
		} else {
			f.Comments = append(f.Comments, p.comments...)
		}
		if err != nil && err.Limit {
			break
		}
	}
	return f
}

// newline returns the line end that the file uses.
func (f *File) newline() string {
	switch i := bytes.IndexAny(f.Text, "\r\n"); {
	case i < 0 || f.Text[i] == '\n':
		return "\n"
	case bytes.HasPrefix(f.Text[i:], []byte("\r\n")):
		return "\r\n"
	}
	return "\r"
}
