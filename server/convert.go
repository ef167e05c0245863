package server

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/position"
)

var rulePages = sync.OnceValue(func() map[string]string {
	pages := map[string]string{}
	for _, rule := range analysis.Rules() {
		pages[rule.Code] = rule.Doc
	}
	return pages
})

// A converter converts the analysis results of one response to the protocol's types. It reads each file once.
type converter struct {
	session   *session
	target    target
	documents map[string]*document // nil for a path that the editor cannot open
	pages     map[string]uri.URI
}

func (s *session) converter(t target) *converter {
	return &converter{session: s, target: t, documents: map[string]*document{t.path: t.document}, pages: map[string]uri.URI{}}
}

func (c *converter) document(path string) *document {
	d, ok := c.documents[path]
	if !ok {
		d = c.load(path)
		c.documents[path] = d
	}
	return d
}

func (c *converter) load(path string) *document {
	if d := c.target.open[path]; d != nil {
		return d
	}
	onDisk, text, err := c.read(path)
	if err != nil {
		return nil
	}
	return &document{uri: uri.File(onDisk), path: path, text: position.OnDisk(text, c.session.client.encoding)}
}

// read returns the text of path, and a file that the editor can open to show it.
// For a member of an archive, that file is a temporary copy.
func (c *converter) read(path string) (onDisk string, text []byte, err error) {
	archive, member, packed := splitArchive(path)
	switch {
	case !filepath.IsAbs(path): // such as "--set"
		return "", nil, fs.ErrNotExist
	case !packed:
		text, err = c.target.snapshot.Text(path)
		return path, text, err
	}
	if text, err = c.session.archiveMembers.text(c.target.snapshot, archive, path); err != nil {
		return "", nil, err
	}
	if onDisk, err = c.session.tempFiles.Put(member, text); err != nil {
		c.session.warnedOfCache.Do(func() {
			c.session.warn(fmt.Errorf("the files of a packed chart cannot be opened without a cache folder: %w", err))
		})
	}
	return onDisk, text, err
}

func (c *converter) location(l analysis.Location) (protocol.Location, bool) {
	d := c.document(l.Path)
	if d == nil {
		return protocol.Location{}, false
	}
	return protocol.Location{URI: d.uri, Range: d.text.Range(l.Start, l.End)}, true
}

// rulePage returns the address of a rule's documentation, or "".
func (c *converter) rulePage(code string) uri.URI {
	address, cached := c.pages[code]
	page := rulePages()[code]
	if !cached && page != "" {
		// Without a cache folder the diagnostic is still worth showing.
		if path, err := c.session.tempFiles.Put(code+".md", []byte(page)); err == nil {
			address = uri.File(path)
		}
		c.pages[code] = address
	}
	return address
}

func (c *converter) diagnostics(found []analysis.Diagnostic) []protocol.Diagnostic {
	converted := make([]protocol.Diagnostic, len(found))
	for i, d := range found {
		converted[i] = c.diagnostic(d)
	}
	return converted
}

var severities = map[analysis.Severity]protocol.DiagnosticSeverity{
	analysis.Error:       protocol.DiagnosticSeverityError,
	analysis.Warning:     protocol.DiagnosticSeverityWarning,
	analysis.Information: protocol.DiagnosticSeverityInformation,
	analysis.Hint:        protocol.DiagnosticSeverityHint,
}

func (c *converter) diagnostic(d analysis.Diagnostic) protocol.Diagnostic {
	converted := protocol.Diagnostic{
		Range:           c.target.text.Range(d.Start, d.End),
		Severity:        severities[d.Severity],
		CodeDescription: protocol.CodeDescription{Href: c.rulePage(d.Rule)},
		Source:          protocol.NewOptional("valuesls"),
		Message:         protocol.String(editorAdvice(d.Message, d.Rule)),
	}
	if d.Rule != "" {
		converted.Code = protocol.String(d.Rule)
	}
	for _, related := range d.Related {
		if location, ok := c.location(related.Location); ok {
			converted.RelatedInformation = append(converted.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: location, Message: related.Message})
		}
	}
	return converted
}

func textEdits(d *document, edits []analysis.Edit) []protocol.TextEdit {
	converted := make([]protocol.TextEdit, len(edits))
	for i, e := range edits {
		converted[i] = d.text.Edit(e.Start, e.End, e.Text)
	}
	return converted
}

// workspaceEdit returns nil if there are no edits, or if one of their files cannot be edited.
func (c *converter) workspaceEdit(edits []analysis.Edit) *protocol.WorkspaceEdit {
	if len(edits) == 0 {
		return nil
	}
	byPath := map[string][]analysis.Edit{}
	for _, e := range edits {
		byPath[e.Path] = append(byPath[e.Path], e)
	}
	converted := &protocol.WorkspaceEdit{}
	if !c.session.client.versionsEdits {
		converted.Changes = map[uri.URI][]protocol.TextEdit{}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		d := c.document(path)
		_, _, packed := splitArchive(path)
		switch {
		case d == nil || packed:
			return nil
		case converted.Changes != nil:
			converted.Changes[d.uri] = textEdits(d, byPath[path])
		default:
			converted.DocumentChanges = append(converted.DocumentChanges, versionedEdit(d, byPath[path]))
		}
	}
	return converted
}

// versionedEdit names the version of an open document, so that the client refuses the edits if the text has changed since.
func versionedEdit(d *document, edits []analysis.Edit) *protocol.TextDocumentEdit {
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI = d.uri
	if d.isOpen() {
		change.TextDocument.Version = &d.version
	}
	for _, e := range textEdits(d, edits) {
		change.Edits = append(change.Edits, &e)
	}
	return change
}
