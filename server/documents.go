package server

import (
	"errors"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/position"
)

// A document is one version of a file. It never changes.
type document struct {
	uri      uri.URI // as the client spells it
	path     string
	version  int32
	text     *position.Text
	replaced chan struct{} // closed by the next version; nil for a file that is not open
}

func (d *document) isOpen() bool { return d.replaced != nil }

// sameVersion reports whether no edit, open or close lies between two documents of one file.
func (d *document) sameVersion(other *document) bool { return d.replaced == other.replaced }

// A file is an open document, with what the session remembers about it between versions.
type file struct {
	*document
	lastEdit      int64  // the session's sequence number at the last edit
	lastPull      int64  // the same, at the last request for its diagnostics
	unsaved       bool   // it was edited since it was opened or saved
	triedDownload string // what was missing at the last automatic download

	lastFull         []analysis.Diagnostic // from the last full check, shifted by the edits since
	published        *document             // the last version that diagnostics were computed for
	showsDiagnostics bool                  // the last list that the client was sent is not empty
}

// didOpenParams keeps the URI as a string, because decoding normalises it and some clients match only their own spelling.
type didOpenParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
}

func (s *session) didOpen(p *didOpenParams) error {
	item := p.TextDocument
	if item.URI == "" {
		return errors.New("the notification names no textDocument")
	}
	path, ok := s.pathOf(uri.URI(item.URI))
	if !ok {
		return nil
	}
	f := s.files[path]
	if f == nil {
		f = &file{}
		s.files[path] = f
	}
	f.lastFull, f.unsaved = nil, false
	text := position.InBuffer([]byte(item.Text), s.client.encoding)
	s.storeVersion(f, document{uri: uri.URI(item.URI), path: path, version: item.Version, text: text})
	return nil
}

func (s *session) didChange(p *protocol.DidChangeTextDocumentParams) error {
	f := s.fileAt(p.TextDocument.URI)
	if f == nil {
		return nil
	}
	next := *f.document
	for _, change := range p.ContentChanges {
		start, end, with := 0, len(next.text.Bytes()), ""
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			start, end = next.text.Span(change.Range)
			with = change.Text
		case *protocol.TextDocumentContentChangeWholeDocument:
			with = change.Text
		default:
			continue
		}
		start, end, with = trimUnchanged(next.text.Bytes(), start, end, with)
		f.lastFull = shiftDiagnostics(f.lastFull, start, end, len(with))
		next.text = next.text.Replace(start, end, with)
	}
	next.version, f.unsaved = p.TextDocument.Version, true
	s.storeVersion(f, next)
	return nil
}

// trimUnchanged shrinks a replacement to the bytes that differ, so that a client which sends
// the whole text keeps the diagnostics outside the real edit.
func trimUnchanged(text []byte, start, end int, with string) (int, int, string) {
	for start < end && with != "" && text[start] == with[0] {
		start, with = start+1, with[1:]
	}
	for start < end && with != "" && text[end-1] == with[len(with)-1] {
		end, with = end-1, with[:len(with)-1]
	}
	return start, end, with
}

// storeVersion makes next the current version of an open file. The session must be locked.
func (s *session) storeVersion(f *file, next document) {
	if f.document != nil {
		close(f.replaced)
	}
	next.replaced = make(chan struct{})
	f.document, f.lastEdit = &next, s.sequence.Add(1)
	s.workspace.Set(f.path, f.text.Bytes())
	s.invalidate()
	s.quickIsDue.notify()
	s.userActive.notify()
}

func (s *session) didSave(p *protocol.DidSaveTextDocumentParams) error {
	if f := s.fileAt(p.TextDocument.URI); f != nil {
		f.unsaved = false
		s.invalidate() // the preview of unsaved edits is out of date
	}
	s.diskChanged.notify()
	return nil
}

func (s *session) didClose(p *protocol.DidCloseTextDocumentParams) error {
	f := s.fileAt(p.TextDocument.URI)
	if f == nil {
		return nil
	}
	close(f.replaced)
	delete(s.files, f.path)
	s.workspace.Set(f.path, nil)
	s.invalidate()
	if !s.client.pullsDiagnostics {
		s.conn.Notify("textDocument/publishDiagnostics", protocol.PublishDiagnosticsParams{URI: f.uri, Diagnostics: []protocol.Diagnostic{}})
	}
	return nil
}

// fileAt returns the open file at a URI, or nil. The session must be locked.
func (s *session) fileAt(u uri.URI) *file {
	if path, ok := s.pathOf(u); ok {
		return s.files[path]
	}
	return nil
}
