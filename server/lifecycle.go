package server

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/server/internal/rpc"
)

// stage is how far a session has come in the protocol's lifecycle.
type stage int

const (
	starting stage = iota
	running
	stopping
)

type initializeParams struct {
	ProcessID             int
	RootURI, RootPath     string
	WorkspaceFolders      []struct{ URI string }
	Capabilities          capabilities
	InitializationOptions json.RawMessage
}

func (s *session) initialize(params []byte) (rpc.Work, error) {
	if s.stage != starting {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	}
	// A member of an unexpected type is ignored, so that the editor can still start. Lua clients send [] for {}.
	var p initializeParams
	if err := json.Unmarshal(params, &p); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok || mismatch.Field == "" {
			return nil, invalidParams("the parameters of initialize must be an object")
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client, s.roots = p.Capabilities.client(), s.workspaceRoots(p)
	if err := s.applyInitialOptions(p.InitializationOptions); err != nil {
		return nil, err
	}
	s.stage = running
	s.startBackground()
	s.exitWithParent(p.ProcessID)
	result := protocol.InitializeResult{Capabilities: s.capabilities(), ServerInfo: protocol.ServerInfo{Name: "valuesls"}}
	if s.options.Version != "" {
		result.ServerInfo.Version.Set(s.options.Version)
	}
	return func(context.Context) (any, error) { return result, nil }, nil
}

// workspaceRoots returns the workspace folders, or else the single root that older clients send.
func (s *session) workspaceRoots(p initializeParams) []string {
	var folders []uri.URI
	for _, folder := range p.WorkspaceFolders {
		folders = append(folders, uri.URI(folder.URI))
	}
	switch {
	case len(folders) > 0:
	case p.RootURI != "":
		folders = append(folders, uri.URI(p.RootURI))
	case p.RootPath != "":
		folders = append(folders, uri.File(p.RootPath))
	}
	var roots []string
	for _, folder := range folders {
		if path, ok := s.pathOf(folder); ok {
			roots = append(roots, path)
		}
	}
	return roots
}

func (s *session) capabilities() protocol.ServerCapabilities {
	yes := protocol.Boolean(true)
	c := protocol.ServerCapabilities{
		PositionEncoding: s.client.encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose:         new(true),
			Change:            new(protocol.TextDocumentSyncKindIncremental),
			WillSaveWaitUntil: new(true),
			Save:              yes,
		},
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{" ", "."}},
		HoverProvider:          yes,
		DefinitionProvider:     yes,
		ReferencesProvider:     yes,
		RenameProvider:         s.renameProvider(),
		DocumentSymbolProvider: yes,
		InlayHintProvider:      yes,
		CodeLensProvider:       &protocol.CodeLensOptions{},
		CodeActionProvider: &protocol.CodeActionOptions{
			CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, kindFixAll, kindRemoveRedundant, kindPreview, kindChoose},
			ResolveProvider: new(true),
		},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
			FileOperations:   fileOperations(),
		},
	}
	if folder := s.tempFiles.Root(); folder != "" {
		c.Experimental, _ = protocol.Marshal(map[string]uri.URI{"readOnlyFolder": uri.File(folder)}) // a string cannot fail to marshal
	}
	if s.client.pullsDiagnostics {
		c.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new("valuesls"), InterFileDependencies: true}
	}
	return c
}

func (s *session) startBackground() {
	go s.watchDisk()
	go s.runOnSignal(s.settingsChanged, s.requestSettings)
	go s.runOnSignal(s.viewReplaced, s.newUpdater())
	if !s.client.pullsDiagnostics {
		go s.runOnSignal(s.quickIsDue, s.publishQuick)
	}
}

func (s *session) initialized([]byte) (rpc.Work, error) {
	if s.client.hasSettings {
		s.settingsChanged.notify()
	}
	if s.client.watchesFiles {
		go s.runLogged(s.registerWatchers)
	}
	return nil, nil
}

func (s *session) shutdown([]byte) (rpc.Work, error) {
	s.stage = stopping
	s.cancel()
	s.tempFiles.Close() // some editors kill the server as soon as it has answered
	return nil, nil
}

func (s *session) exit() {
	s.cancel()
	if s.stage == stopping {
		s.conn.Stop(nil)
	} else {
		s.conn.Stop(errors.New("the editor sent exit without shutdown"))
	}
}

func (s *session) didChangeWorkspaceFolders(p *protocol.DidChangeWorkspaceFoldersParams) error {
	roots := slices.Clone(s.roots)
	for _, folder := range p.Event.Removed {
		path, _ := s.pathOf(folder.URI)
		roots = slices.DeleteFunc(roots, func(root string) bool { return root == path })
	}
	for _, folder := range p.Event.Added {
		if path, ok := s.pathOf(folder.URI); ok && !slices.Contains(roots, path) {
			roots = append(roots, path)
		}
	}
	s.roots = roots
	return s.reopenWorkspace(s.settings)
}
