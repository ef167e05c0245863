package timelimit

import (
	"context"
	"time"

	"github.com/valuesls/valuesls/internal/panics"
)

// Await returns the result of work, unless that takes longer than grace after ctx has ended. It is
// for work that heeds ctx only between its steps. Work that is given up goes on in the background.
func Await[T any](ctx context.Context, grace time.Duration, work func() T) (none T, finished bool) {
	var result T
	done := make(chan error, 1)
	go func() { done <- panics.Catch(func() error { result = work(); return nil }) }()
	var bug error
	select {
	case bug = <-done:
	case <-ctx.Done():
		select {
		case bug = <-done:
		case <-time.After(grace):
			return none, false
		}
	}
	if bug != nil {
		panic(bug) // as the work would have done in the caller's goroutine
	}
	return result, true
}
