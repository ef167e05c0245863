package server

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/server/internal/rpc"
)

// A route handles the parameters of one method. Routes are called one at a time, in the order of arrival.
type route func(s *session, params []byte) (rpc.Work, error)

var notifications = map[string]route{
	"initialized":                         (*session).initialized,
	"textDocument/didOpen":                notification((*session).didOpen),
	"textDocument/didChange":              notification((*session).didChange),
	"textDocument/didSave":                notification((*session).didSave),
	"textDocument/didClose":               notification((*session).didClose),
	"window/workDoneProgress/cancel":      notification((*session).cancelProgress),
	"workspace/didChangeConfiguration":    notification((*session).didChangeConfiguration),
	"workspace/didChangeWatchedFiles":     notification((*session).didChangeWatchedFiles),
	"workspace/didRenameFiles":            notification((*session).didRenameFiles),
	"workspace/didChangeWorkspaceFolders": notification((*session).didChangeWorkspaceFolders),
}

var requests = map[string]route{
	"initialize":                     (*session).initialize,
	"shutdown":                       (*session).shutdown,
	"codeAction/resolve":             (*session).resolveCodeAction,
	"textDocument/codeAction":        onDocument((*session).codeActions),
	"textDocument/codeLens":          onDocument((*session).codeLenses),
	"textDocument/completion":        lookup((*session).completion),
	"textDocument/definition":        lookupAfterScan((*session).definition),
	"textDocument/diagnostic":        (*session).pullDiagnostics,
	"textDocument/documentSymbol":    lookupAfterScan((*session).documentSymbols),
	"textDocument/hover":             lookup((*session).hover),
	"textDocument/inlayHint":         lookupAfterScan((*session).inlayHints),
	"textDocument/prepareRename":     onDocument((*session).prepareRename),
	"textDocument/rename":            onDocument((*session).rename),
	"textDocument/references":        lookupAfterScan((*session).references),
	"textDocument/willSaveWaitUntil": onDocument((*session).willSave),
	"workspace/executeCommand":       (*session).executeCommand,
}

func (s *session) handle(method string, params []byte, isRequest bool) (rpc.Work, error) {
	switch {
	case !isRequest && method == "exit":
		s.exit()
		return nil, nil
	case !isRequest && (s.stage != running || notifications[method] == nil):
		return nil, nil
	case !isRequest:
		return notifications[method](s, params)
	case s.stage == starting && method != "initialize":
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case s.stage == stopping:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shut down")
	case requests[method] == nil:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "valuesls does not implement %q", method)
	}
	return requests[method](s, params)
}

func decode[P any](params []byte) (*P, error) {
	p := new(P)
	if err := protocol.Unmarshal(params, p); err != nil {
		return nil, invalidParams("the parameters do not have the form that the protocol gives them")
	}
	return p, nil
}

func invalidParams(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, args...)
}

// notification routes to a handler that changes the session, which is locked for it.
func notification[P any](handle func(*session, *P) error) route {
	return func(s *session, params []byte) (rpc.Work, error) {
		p, err := decode[P](params)
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return nil, handle(s, p)
	}
}

// A documentHandler answers a request about a document.
type documentHandler[P any] func(*session, context.Context, target, *P) (any, error)

// onDocument routes to a handler that sees its document as it was when the request arrived.
// A request about anything but a readable file is answered with null.
func onDocument[P any](handle documentHandler[P]) route {
	return func(s *session, params []byte) (rpc.Work, error) {
		p, err := decode[P](params)
		if err != nil {
			return nil, err
		}
		t, ok, err := s.targetIn(params)
		if !ok {
			return nil, err
		}
		return func(ctx context.Context) (any, error) { return handle(s, ctx, t, p) }, nil
	}
}

// targetIn finds the document that the parameters of a request name.
func (s *session) targetIn(params []byte) (t target, ok bool, err error) {
	p, err := decode[struct {
		TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	}](params)
	if err != nil || p.TextDocument.URI == "" {
		return target{}, false, invalidParams("the request names no textDocument")
	}
	t, ok = s.target(p.TextDocument.URI)
	return t, ok, nil
}

// maxLookups is how many lookups run at once. In a burst the others wait,
// and are dropped when the text that they ask about changes.
const maxLookups = 8

// lookup is [onDocument] for the requests that editors send as the user types and moves.
func lookup[P any](handle documentHandler[P]) route { return onDocument(inLookupSlot(handle)) }

// lookupAfterScan is [lookup] for a request that has no answer before the workspace is scanned. It takes no slot until then.
func lookupAfterScan[P any](handle documentHandler[P]) route {
	return onDocument(func(s *session, ctx context.Context, t target, p *P) (any, error) {
		if err := t.scan.wait(ctx); err != nil {
			return nil, err
		}
		return inLookupSlot(handle)(s, ctx, t, p)
	})
}

func inLookupSlot[P any](handle documentHandler[P]) documentHandler[P] {
	return func(s *session, ctx context.Context, t target, p *P) (any, error) {
		if err := s.acquireLookupSlot(ctx, t); err != nil {
			return nil, err
		}
		defer func() { <-s.lookupSlots }()
		result, err := handle(s, ctx, t, p)
		if errors.Is(err, context.Canceled) {
			err = protocol.ErrContentModified
		}
		return result, err
	}
}

func (s *session) acquireLookupSlot(ctx context.Context, t target) error {
	select {
	case s.lookupSlots <- struct{}{}:
		return nil
	default:
	}
	select {
	case s.lookupSlots <- struct{}{}:
		return nil
	case <-t.replaced:
		return protocol.ErrContentModified
	case <-ctx.Done():
		return ctx.Err()
	}
}
