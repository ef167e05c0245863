// Package timelimit bounds the wait for library code that cannot be cancelled.
package timelimit

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/valuesls/valuesls/internal/panics"
)

// ErrPassed reports that work did not end in time.
var ErrPassed = errors.New("the time limit has passed")

// A Guard runs one kind of work, such as validation against one schema. The zero Guard is ready for use.
type Guard struct {
	overdue atomic.Int32 // how many runs are still going after their limit
}

// Run returns the result of work, which gets a context that ends at the limit. The error is
// [ErrPassed], that of ctx, or a [*panics.Error]. Work that is given up goes on in the
// background. While it is past its limit, g refuses more, so that slow runs do not pile up.
func Run[T any](ctx context.Context, g *Guard, limit time.Duration, work func(context.Context) T) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if g.overdue.Load() > 0 {
		return none, ErrPassed
	}
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(limit, func() {
		g.overdue.Add(1)
		cancel(ErrPassed)
	})
	var result T
	done := make(chan error, 1)
	go func() {
		err := panics.Catch(func() error { result = work(limited); return nil })
		if !timer.Stop() {
			g.overdue.Add(-1)
		}
		done <- err
	}()
	select {
	case err = <-done:
	case <-limited.Done():
	}
	// Work that was interrupted may have returned a part of its result.
	switch {
	case ctx.Err() != nil:
		return none, ctx.Err()
	case limited.Err() != nil:
		return none, ErrPassed
	}
	return result, err
}
