package server

import (
	"context"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/position"
)

// A view is the workspace at one moment. Any change replaces it, and so cancels its tasks.
type view struct {
	snapshot *analysis.Snapshot
	scan     scan
	open     map[string]*document
	ctx      context.Context
	cancel   context.CancelFunc
	tasks    *sync.Map // taskKey to *task[T]
	release  string    // the ID of the release that the snapshot is narrowed to, or ""
}

// staysCurrentFor waits for d, and reports whether the view is still the current one.
func (v *view) staysCurrentFor(d time.Duration) bool {
	select {
	case <-v.ctx.Done():
	case <-time.After(d):
	}
	return v.ctx.Err() == nil
}

// A target is the document that a request is about, in a view.
type target struct {
	*view
	*document
}

func (t target) at(p protocol.Position) analysis.Location {
	offset := t.text.Offset(p)
	return analysis.Location{Path: t.path, Start: offset, End: offset}
}

// invalidate replaces the view. The session must be locked.
func (s *session) invalidate() {
	if s.view != nil {
		s.view.cancel()
		s.view = nil
	}
	s.viewReplaced.notify()
}

func (s *session) currentView() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.view == nil {
		v := &view{snapshot: s.workspace.Snapshot(), open: make(map[string]*document, len(s.files)), tasks: &sync.Map{}}
		if done := s.workspace.Scanned(); done != s.scan.done {
			s.scan = scan{done, time.Now()}
		}
		v.scan = s.scan
		v.ctx, v.cancel = context.WithCancel(s.ctx)
		for path, f := range s.files {
			v.open[path] = f.document
		}
		s.view = v
	}
	return s.view
}

// target returns a document in the current view, from the disk if it is not open.
func (s *session) target(u uri.URI) (target, bool) {
	path, ok := s.pathOf(u)
	if !ok {
		return target{}, false
	}
	s.userActive.notify()
	v := s.currentView()
	if d := v.open[path]; d != nil {
		return target{v, d}, true
	}
	text, err := v.snapshot.Text(path)
	return target{v, &document{uri: u, path: path, text: position.OnDisk(text, s.client.encoding)}}, err == nil
}

// retryOnEdit calls f for a target, and calls it again whenever a change to another file interrupts it.
// If the target's own document has changed, the request is out of date and fails with ContentModified.
func retryOnEdit[T any](ctx context.Context, s *session, t target, f func(target) (T, error)) (T, error) {
	for {
		result, err := f(t)
		interruptedByEdit := err != nil && t.ctx.Err() != nil
		abandoned := ctx.Err() != nil || s.ctx.Err() != nil // the request was cancelled, or the server is stopping
		if !interruptedByEdit || abandoned {
			return result, err
		}
		next, ok := s.target(t.uri)
		if !ok || !next.sameVersion(t.document) {
			return result, protocol.ErrContentModified
		}
		t = next
	}
}

func (s *session) currentWorkspace() *analysis.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspace
}
