package server

import (
	"context"
	"errors"
	"time"

	"github.com/valuesls/valuesls/server/internal/rpc"
)

const (
	patienceWhenIdle = 300 * time.Millisecond
	patienceWhenBusy = time.Millisecond
)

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
		if !j.finished() {
			return result, ctx.Err()
		}
	}
	// Work that was interrupted may have returned a part of its result.
	if err := j.view.ctx.Err(); err != nil {
		return result, err
	}
	return j.result, j.err
}

func (j *job[T]) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// render is [start] for work that keeps the worker busy, which lookups then do not wait for.
func render[T any](s *session, t target, name string, index int, work func(context.Context) (T, error)) *job[T] {
	return start(t, name, index, func(ctx context.Context) (T, error) {
		s.rendering.Add(1)
		defer s.rendering.Add(-1)
		return work(ctx)
	})
}

// patience bounds the wait of a hover or completion for a render of its own, with which it can say more.
// There is next to no wait when that render would queue behind another.
func (s *session) patience(ctx context.Context, t target) (context.Context, context.CancelFunc) {
	aboutToRender := !s.client.pulls && !t.checkStarted()
	if aboutToRender || s.rendering.Load() > 0 {
		return context.WithTimeout(ctx, patienceWhenBusy)
	}
	return context.WithTimeout(ctx, patienceWhenIdle)
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
