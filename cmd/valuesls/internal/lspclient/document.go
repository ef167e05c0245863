package lspclient

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
)

// Position is a line and a UTF-16 offset in it, both from zero.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is the text between two positions.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range in a file.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}

// TextEdit replaces a range.
type TextEdit struct {
	Range   Range
	NewText string
}

// Diagnostic is a finding.
type Diagnostic struct {
	Range           Range  `json:"range"`
	Severity        int    `json:"severity"`
	Code            string `json:"code"`
	Message         string `json:"message"`
	CodeDescription struct {
		Href string `json:"href"`
	} `json:"codeDescription,omitzero"`
	RelatedInformation []struct {
		Location Location `json:"location"`
		Message  string   `json:"message"`
	} `json:"relatedInformation,omitempty"`
}

// Published is what textDocument/publishDiagnostics carries.
type Published struct {
	URI         string
	Version     int
	Diagnostics []Diagnostic
}

// Action is a code action.
type Action struct {
	Title, Kind string
	IsPreferred bool
	Command     Object
	Edit        struct {
		Changes         map[string][]TextEdit
		DocumentChanges []struct {
			TextDocument struct {
				URI     string
				Version *int
			}
			Edits []TextEdit
		}
	}
}

// Edits returns the action's edits of the file at uri.
func (a Action) Edits(uri string) []TextEdit {
	edits := a.Edit.Changes[uri]
	for _, change := range a.Edit.DocumentChanges {
		if change.TextDocument.URI == uri {
			edits = append(edits, change.Edits...)
		}
	}
	return edits
}

// URI returns the URI of an absolute path.
func URI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Document is a buffer that the client has open.
type Document struct {
	URI     string
	Text    string
	Version int
	client  *Client
}

// Open opens a buffer.
func (c *Client) Open(uri, text string) *Document {
	c.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "languageId": "yaml", "version": 1, "text": text}})
	return &Document{URI: uri, Text: text, Version: 1, client: c}
}

// Close closes the buffer.
func (d *Document) Close() { d.client.Notify("textDocument/didClose", d.Params(nil)) }

// Params returns the parameters of a request about the document, with more members.
func (d *Document) Params(more Object) Object {
	if more == nil {
		more = Object{}
	}
	more["textDocument"] = Object{"uri": d.URI}
	return more
}

// At returns the parameters of a request about an offset.
func (d *Document) At(offset int) Object { return d.Params(Object{"position": d.Position(offset)}) }

// Position returns the position of an offset.
func (d *Document) Position(offset int) Position {
	before := d.Text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return Position{Line: strings.Count(before, "\n"), Character: len(utf16.Encode([]rune(line)))}
}

// Offset returns the offset of a position.
func (d *Document) Offset(p Position) int {
	lines := strings.SplitAfterN(d.Text, "\n", p.Line+2)
	if p.Line >= len(lines) {
		return len(d.Text)
	}
	units := utf16.Encode([]rune(lines[p.Line]))
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(units[:min(p.Character, len(units))])))
}

// Replace puts text between two offsets, as one incremental change.
func (d *Document) Replace(start, end int, text string) {
	change := Object{"range": Range{d.Position(start), d.Position(end)}, "text": text}
	d.Text = d.Text[:start] + text + d.Text[end:]
	d.Version++
	d.client.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": d.URI, "version": d.Version}, "contentChanges": []Object{change}})
}

// Apply makes the edits of one answer.
func (d *Document) Apply(edits []TextEdit) {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b TextEdit) int {
		return cmp.Compare(d.Offset(a.Range.Start), d.Offset(b.Range.Start))
	})
	for _, e := range slices.Backward(edits) {
		d.Replace(d.Offset(e.Range.Start), d.Offset(e.Range.End), e.NewText)
	}
}

// Pull asks for the document's complete diagnostics.
func (d *Document) Pull(ctx context.Context) ([]Diagnostic, error) {
	var report struct{ Items []Diagnostic }
	err := d.client.Call(ctx, "textDocument/diagnostic", d.Params(nil), &report)
	return report.Items, err
}

// Pushed waits for the next diagnostics that the server publishes for the document, of any version.
func (d *Document) Pushed(ctx context.Context) (published Published, err error) {
	_, err = d.client.Await(ctx, func(m Message) bool {
		published = Published{}
		return m.Method == "textDocument/publishDiagnostics" && json.Unmarshal(m.Params, &published) == nil && published.URI == d.URI
	})
	return published, err
}

// QuickFixes asks for the fixes of a diagnostic.
func (d *Document) QuickFixes(ctx context.Context, diagnostic Diagnostic) (actions []Action, err error) {
	about := Object{"diagnostics": []Diagnostic{diagnostic}, "only": []string{"quickfix"}}
	err = d.client.Call(ctx, "textDocument/codeAction", d.Params(Object{"range": diagnostic.Range, "context": about}), &actions)
	return actions, err
}
