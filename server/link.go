package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
)

// linkCommand asks the user for one of the workspace's charts, and names it in the file's first line.
func (s *session) linkCommand(ctx context.Context, t target, _ *commandArgument) (any, error) {
	var charts []string
	for _, chart := range t.snapshot.Charts() {
		if relative, err := filepath.Rel(filepath.Dir(t.path), chart); err == nil {
			charts = append(charts, relativeChart(relative))
		}
	}
	if len(charts) == 0 {
		return nil, errors.New("the workspace has no chart")
	}
	slices.Sort(charts)
	i, err := s.ask(ctx, "which chart is this file for?", charts, 0)
	if i < 0 {
		return nil, err
	}
	t, ok := s.target(t.uri) // The user may have typed since.
	if !ok {
		return nil, protocol.ErrContentModified
	}
	start, end := t.text.Line(0)
	newline := "\n"
	if bytes.HasPrefix(t.text.Bytes()[end:], []byte("\r\n")) {
		newline = "\r\n"
	}
	comment := analysis.Edit{Location: analysis.Location{Path: t.path, Start: start, End: start}, Text: "# valuesls: chart=" + charts[i] + newline}
	edit := s.converter(t).workspaceEdit([]analysis.Edit{comment})
	if edit == nil {
		return nil, fmt.Errorf("%s cannot be edited", filepath.Base(t.path))
	}
	return nil, s.conn.Call(ctx, "workspace/applyEdit", protocol.ApplyWorkspaceEditParams{Edit: *edit}, nil)
}

// relativeChart writes a relative path so that it cannot be taken for repo/name.
func relativeChart(path string) string {
	if path = filepath.ToSlash(path); path == "." || path == ".." || strings.HasPrefix(path, "../") {
		return path
	}
	return "./" + path
}

// A move is a file or folder that the client has renamed.
type move struct{ from, to string }

func fileOperations() *protocol.FileOperationOptions {
	everything := []protocol.FileOperationFilter{{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**"}}}
	return &protocol.FileOperationOptions{DidRename: protocol.FileOperationRegistrationOptions{Filters: everything}}
}

// didRenameFiles remembers each move, as a client may go on sending its links under the old names.
func (s *session) didRenameFiles(p *protocol.RenameFilesParams) error {
	for _, file := range p.Files {
		from, isFromFile := s.pathOf(uri.URI(file.OldURI))
		to, isToFile := s.pathOf(uri.URI(file.NewURI))
		if isFromFile && isToFile {
			s.moves = append(s.moves, move{from, to})
		}
	}
	s.diskChanged.notify()
	if maps.Equal(s.linksByPath(s.settings.links), s.links) {
		return nil
	}
	return s.reopenWorkspace(s.settings)
}

// afterMoves returns links in which each file and chart has its present name. The session must be locked.
func (s *session) afterMoves(links map[string]string) map[string]string {
	moved := make(map[string]string, len(links))
	for file, chart := range links {
		present := s.presentName(file)
		if _, hasOwnLink := links[present]; present == file || !hasOwnLink {
			moved[present] = s.presentName(chart)
		}
	}
	return moved
}

func (s *session) presentName(path string) string {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return path
	}
	for _, m := range s.moves {
		if rest, ok := strings.CutPrefix(path, m.from); ok && (rest == "" || rest[0] == filepath.Separator) {
			path = m.to + rest
		}
	}
	return path
}
