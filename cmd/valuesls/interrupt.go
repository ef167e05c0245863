package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	// gracePeriod is how long an interrupted command may take to end by itself.
	gracePeriod = time.Second
	// lastMessageTimeout bounds the wait for standard error, which may be a pipe that nothing reads.
	lastMessageTimeout = 100 * time.Millisecond
)

// replacingFile is held while a user's file is replaced, so that a forced exit leaves no temporary file.
var replacingFile sync.Mutex

// interruptible returns a context that SIGINT and SIGTERM end. Not all work can be
// cancelled, so the process exits after gracePeriod in any case. Workers end with it, as their input closes.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal kills at once
		time.Sleep(gracePeriod)
		replacingFile.Lock()
		go printErrors("interrupted")
		time.Sleep(lastMessageTimeout)
		os.Exit(int(exitFailure))
	})
	return ctx
}
