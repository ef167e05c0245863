package rpc

import (
	"fmt"
	"io"
	"sync"
)

// An outbox sends messages in order and never blocks the sender, so a client
// that writes a long burst before it reads cannot deadlock the server.
type outbox struct {
	out    io.Writer
	failed func(error)

	mu      sync.Mutex
	queued  []byte
	drained chan struct{} // nil while nothing is being written
}

func (o *outbox) send(body []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued = append(fmt.Appendf(o.queued, "Content-Length: %d\r\n\r\n", len(body)), body...)
	if o.drained == nil {
		o.drained = make(chan struct{})
		go o.drain()
	}
}

func (o *outbox) drain() {
	for frames := o.take(); frames != nil; frames = o.take() {
		if _, err := o.out.Write(frames); err != nil {
			o.failed(err)
		}
	}
}

func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames := o.queued
	if o.queued = nil; frames == nil {
		close(o.drained)
		o.drained = nil
	}
	return frames
}

// flush waits until all that was sent is written.
func (o *outbox) flush() {
	o.mu.Lock()
	drained := o.drained
	o.mu.Unlock()
	if drained != nil {
		<-drained
	}
}
