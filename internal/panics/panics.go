// Package panics turns a panic into an error that is safe to show.
package panics

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Error is a recovered panic. It holds no text from the user's files.
type Error struct {
	Cause string // one line
	Stack []byte
}

func (e *Error) Error() string { return fmt.Sprintf("internal error: %s\n%s", e.Cause, e.Stack) }

// Catch calls f, and returns an [*Error] if it panics.
func Catch(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Error{Cause: describe(value), Stack: debug.Stack()}
		}
	}()
	return f()
}

// describe gives only the type of what a library panicked with, as that often
// quotes the input. The messages of Go's runtime name only types and numbers.
func describe(value any) string {
	if err, ok := value.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("panic with a value of type %T", value)
}
