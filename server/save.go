package server

import (
	"context"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// saveTime is how long a save waits for fixes. It leaves room for the reply within half a second.
const saveTime = 450 * time.Millisecond

// editsOnSave returns the safe fixes if they are ready in time, and otherwise none.
func (s *session) editsOnSave(ctx context.Context, t target) []analysis.Edit {
	s.savesFix.Store(true)
	ctx, cancel := context.WithTimeout(ctx, saveTime)
	defer cancel()
	edits, _ := s.edits(ctx, t, fixAll) // an error would only get in the way of the save
	return edits
}

func (s *session) willSave(ctx context.Context, t target, p *protocol.WillSaveTextDocumentParams) (any, error) {
	// A save after a delay comes while the user is typing.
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

// prepareSave starts on the safe fixes before a save asks for them, as those of a large chart take longer than it waits.
func (s *session) prepareSave(t target) {
	if t.document == nil || !s.savesFix.Load() && !s.fixOnSave() {
		return
	}
	if report, err := s.check(t.ctx, t); err == nil && fixAll.likely(t, report) {
		s.startRewrite(t, fixAll)
	}
}
