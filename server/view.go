package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/position"
	"github.com/valuesls/valuesls/server/internal/rpc"
)

// A view is the workspace at one moment. Any change replaces it, and so cancels its jobs.
type view struct {
	snapshot *analysis.Snapshot
	open     map[string]*document
	ctx      context.Context
	cancel   context.CancelFunc
	jobs     sync.Map // jobKey to *job[T]
}

// lasts waits for some time, and reports whether the view is still the current one.
func (v *view) lasts(d time.Duration) bool {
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
	s.outdated.raise()
}

func (s *session) currentView() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.view == nil {
		v := &view{snapshot: s.workspace.Snapshot(), open: make(map[string]*document, len(s.files))}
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
	s.active.raise()
	v := s.currentView()
	if d := v.open[path]; d != nil {
		return target{v, d}, true
	}
	text, err := v.snapshot.Text(path)
	return target{v, &document{uri: u, path: path, text: position.OnDisk(text, s.client.encoding)}}, err == nil
}

// steadily calls f for a target, and again in each newer view that interrupts it, unless the document itself has changed.
func steadily[T any](ctx context.Context, s *session, t target, f func(target) (T, error)) (T, error) {
	for {
		result, err := f(t)
		if err == nil || t.ctx.Err() == nil || ctx.Err() != nil || s.ctx.Err() != nil {
			return result, err
		}
		next, ok := s.target(t.uri)
		if !ok || next.replaced != t.replaced {
			return result, protocol.ErrContentModified
		}
		t = next
	}
}

// A job is slow work that belongs to a view, not to the request that started it.
// A request that runs out of time leaves it running, and the next one finds it done.
type job[T any] struct {
	view   *view
	done   chan struct{}
	result T
	err    error
}

type jobKey struct {
	name  string
	path  string
	index int
}

// start returns the target's job of this name and index, and starts it if it is new.
func start[T any](t target, name string, index int, work func(context.Context) (T, error)) *job[T] {
	j := &job[T]{view: t.view, done: make(chan struct{})}
	if known, ok := t.jobs.LoadOrStore(jobKey{name, t.path, index}, j); ok {
		return known.(*job[T])
	}
	go func() {
		defer close(j.done)
		j.result, j.err = rpc.Guard(func() (T, error) { return work(t.ctx) })
	}()
	return j
}

// wait returns the job's result, unless ctx ends or the view is replaced first.
func (j *job[T]) wait(ctx context.Context) (result T, err error) {
	select {
	case <-j.done:
	case <-j.view.ctx.Done():
	case <-ctx.Done():
		return result, ctx.Err()
	}
	// Work that was interrupted may have returned a part of its result.
	if err := j.view.ctx.Err(); err != nil {
		return result, err
	}
	return j.result, j.err
}

// render is [start] for work that keeps the worker busy, which lookups then do not wait for.
func render[T any](s *session, t target, name string, index int, work func(context.Context) (T, error)) *job[T] {
	return start(t, name, index, func(ctx context.Context) (T, error) {
		s.rendering.Add(1)
		defer s.rendering.Add(-1)
		return work(ctx)
	})
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func (s *session) currentWorkspace() *analysis.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspace
}
