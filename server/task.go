package server

import (
	"context"
	"errors"
	"time"

	"github.com/valuesls/valuesls/server/internal/rpc"
)

const (
	idleLookupTimeout = 300 * time.Millisecond
	busyLookupTimeout = time.Millisecond
)

// A task is slow work that belongs to a view, not to the request that started it.
// A request that times out leaves it running, and a later request reuses its result.
type task[T any] struct {
	view   *view
	done   chan struct{}
	result T
	err    error
}

type taskKey struct {
	name    string
	path    string
	index   int
	release string
}

// startTask returns the target's task of this name and index, and starts it if it is new.
func startTask[T any](t target, name string, index int, work func(context.Context) (T, error)) *task[T] {
	tk := &task[T]{view: t.view, done: make(chan struct{})}
	if known, ok := t.tasks.LoadOrStore(taskKey{name, t.path, index, t.release}, tk); ok {
		return known.(*task[T])
	}
	go func() {
		defer close(tk.done)
		tk.result, tk.err = rpc.Recover(func() (T, error) { return work(t.ctx) })
	}()
	return tk
}

// wait returns the task's result, unless ctx ends or the view is replaced first.
func (tk *task[T]) wait(ctx context.Context) (result T, err error) {
	select {
	case <-tk.done:
	case <-tk.view.ctx.Done():
	case <-ctx.Done():
		if !tk.finished() {
			return result, ctx.Err()
		}
	}
	// Work that was interrupted may have returned a part of its result.
	if err := tk.view.ctx.Err(); err != nil {
		return result, err
	}
	return tk.result, tk.err
}

func (tk *task[T]) finished() bool {
	select {
	case <-tk.done:
		return true
	default:
		return false
	}
}

// startRender is [startTask] for work that occupies the worker process. Lookups do not wait while it runs.
func startRender[T any](s *session, t target, name string, index int, work func(context.Context) (T, error)) *task[T] {
	return startTask(t, name, index, func(ctx context.Context) (T, error) {
		s.rendering.Add(1)
		defer s.rendering.Add(-1)
		return work(ctx)
	})
}

// withLookupTimeout limits how long a hover or completion waits for the render that would add detail to it.
// The limit is very short when that render would queue behind another.
func (s *session) withLookupTimeout(ctx context.Context, t target) (context.Context, context.CancelFunc) {
	aboutToRender := !s.client.pullsDiagnostics && !t.checkStarted()
	if aboutToRender || s.rendering.Load() > 0 {
		return context.WithTimeout(ctx, busyLookupTimeout)
	}
	return context.WithTimeout(ctx, idleLookupTimeout)
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
