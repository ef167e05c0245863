package server

import (
	"context"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// saveTimeout is how long a save waits for fixes. It leaves room for the reply within half a second.
const saveTimeout = 450 * time.Millisecond

// editsOnSave returns the safe fixes if they are ready in time, and otherwise none.
func (s *session) editsOnSave(ctx context.Context, t target) []analysis.Edit {
	s.saveAskedForFixes.Store(true)
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	edits, _ := s.rewriteEdits(ctx, t, fixAll) // an error would only get in the way of the save
	return edits
}

func (s *session) willSave(ctx context.Context, t target, p *protocol.WillSaveTextDocumentParams) (any, error) {
	// An automatic save after a delay comes while the user is still typing, so it must not change the text.
	if !s.fixOnSave() || p.Reason == protocol.TextDocumentSaveReasonAfterDelay {
		return nil, nil
	}
	return textEdits(t.document, s.editsOnSave(ctx, t)), nil
}

func (s *session) fixOnSave() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings.fixOnSave
}

// prepareSave computes the safe fixes before a save asks for them, because on a large chart they take longer than saveTimeout.
func (s *session) prepareSave(t target) {
	saveWillAsk := s.saveAskedForFixes.Load() || s.fixOnSave()
	if t.document == nil || !saveWillAsk {
		return
	}
	if report, err := s.check(t.ctx, t); err == nil && fixAll.mayApply(t, report) {
		s.startRewrite(t, fixAll)
	}
}
