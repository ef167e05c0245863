// Package rpc carries JSON-RPC as the Language Server Protocol needs it: messages
// take effect in order, requests run concurrently and can be cancelled, and no
// malformed message ends the connection.
//
// It uses jsonrpc2 for the wire format only. That library's own connection
// closes on any bad frame or failed notification.
//
// conn.go dispatches messages, frame.go reads them, and outbox.go queues those to be sent.
package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/internal/panics"
)

// codeRequestFailed is LSP's code for a well-formed request that did not succeed.
const codeRequestFailed jsonrpc2.Code = -32803

// How long a closing connection waits for its last replies.
const (
	closeTimeout     = 2 * time.Second
	interruptTimeout = 300 * time.Millisecond // once the context of Run has ended
)

// Work computes the result of a request, on a goroutine of its own.
type Work func(ctx context.Context) (any, error)

// A Handler takes a message, and for a request returns the work that answers it.
// It is called for one message at a time, in order, so it must not wait for the client.
type Handler func(method string, params []byte, isRequest bool) (Work, error)

// Conn is a connection to a client.
type Conn struct {
	in      *bufio.Reader
	outbox  outbox
	ended   context.Context
	end     context.CancelCauseFunc
	working sync.WaitGroup

	mu       sync.Mutex
	closing  bool
	lastID   int64
	incoming map[jsonrpc2.ID]context.CancelFunc
	outgoing map[jsonrpc2.ID]chan *jsonrpc2.Response
}

// New returns a connection over rw. It reads nothing until [Conn.Run].
func New(rw io.ReadWriter) *Conn {
	c := &Conn{
		in:       bufio.NewReader(rw),
		incoming: map[jsonrpc2.ID]context.CancelFunc{},
		outgoing: map[jsonrpc2.ID]chan *jsonrpc2.Response{},
	}
	c.ended, c.end = context.WithCancelCause(context.Background())
	c.outbox = outbox{out: rw, failed: c.end}
	return c
}

// Run serves until ctx or the input ends, or [Conn.Stop] is called.
func (c *Conn) Run(ctx context.Context, handle Handler) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go c.read(ctx, handle) // not waited for: a read of standard input cannot be interrupted
	select {
	case <-ctx.Done():
		c.Stop(nil)
		c.finish(interruptTimeout)
	case <-c.ended.Done():
		c.finish(closeTimeout)
	}
	err := context.Cause(c.ended)
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Stop makes [Conn.Run] return err.
func (c *Conn) Stop(err error) { c.end(err) }

func (c *Conn) finish(timeout time.Duration) {
	c.mu.Lock()
	c.closing = true
	c.mu.Unlock()
	done := make(chan struct{})
	go func() {
		c.working.Wait()
		c.outbox.flush()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeout):
	}
}

func (c *Conn) read(ctx context.Context, handle Handler) {
	for c.ended.Err() == nil {
		body, err := readFrame(c.in)
		switch {
		case errors.Is(err, errNoLength), errors.Is(err, errTooLarge):
			c.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, err.Error()))
		case err != nil:
			c.Stop(fmt.Errorf("reading from the editor: %w", err))
		case c.ended.Err() == nil:
			c.receive(ctx, body, handle)
		}
	}
}

func (c *Conn) receive(ctx context.Context, body []byte, handle Handler) {
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		c.rejectMalformed(body)
		return
	}
	switch m := message.(type) {
	case *jsonrpc2.Call:
		c.handleCall(ctx, m, handle)
	case *jsonrpc2.Notification:
		c.handleNotification(m, handle)
	case *jsonrpc2.Response:
		c.handleResponse(m)
	}
}

// rejectMalformed answers what is not a JSON-RPC message, under its id if it has one.
func (c *Conn) rejectMalformed(body []byte) {
	if !json.Valid(body) {
		c.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON"))
		return
	}
	c.reply(idIn(body), nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message is not a JSON-RPC 2.0 request"))
}

// idIn returns the "id" member of a JSON object, or the null id.
func idIn(object []byte) jsonrpc2.ID {
	var number struct{ ID *int64 }
	if json.Unmarshal(object, &number) == nil && number.ID != nil {
		return jsonrpc2.NewNumberID(*number.ID)
	}
	var text struct{ ID *string }
	if json.Unmarshal(object, &text) == nil && text.ID != nil {
		return jsonrpc2.NewStringID(*text.ID)
	}
	return jsonrpc2.ID{}
}

func (c *Conn) handleCall(ctx context.Context, call *jsonrpc2.Call, handle Handler) {
	id := call.ID()
	work, err := Recover(func() (Work, error) { return handle(call.Method(), call.Params(), true) })
	if err != nil || work == nil {
		c.reply(id, nil, err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	c.incoming[id] = cancel
	c.working.Go(func() {
		defer cancel()
		result, err := Recover(func() (any, error) { return work(ctx) })
		if err != nil && ctx.Err() != nil {
			err = protocol.ErrRequestCancelled
		}
		c.mu.Lock()
		delete(c.incoming, id)
		c.mu.Unlock()
		c.reply(id, result, err)
	})
}

func (c *Conn) handleNotification(n *jsonrpc2.Notification, handle Handler) {
	if n.Method() == "$/cancelRequest" {
		c.mu.Lock()
		defer c.mu.Unlock()
		if cancel := c.incoming[idIn(n.Params())]; cancel != nil {
			cancel()
		}
		return
	}
	if _, err := Recover(func() (Work, error) { return handle(n.Method(), n.Params(), false) }); err != nil {
		c.Log(fmt.Errorf("%s: %w", n.Method(), err))
	}
}

func (c *Conn) handleResponse(response *jsonrpc2.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting := c.outgoing[response.ID()]; waiting != nil {
		delete(c.outgoing, response.ID())
		waiting <- response
	}
}

func (c *Conn) reply(id jsonrpc2.ID, result any, err error) {
	var raw []byte
	if err == nil {
		raw, err = protocol.Marshal(result)
	}
	if _, coded := errors.AsType[*jsonrpc2.Error](err); err != nil && !coded {
		err = jsonrpc2.NewError(codeRequestFailed, strings.ToValidUTF8(err.Error(), "\uFFFD"))
	}
	c.outbox.send(jsonrpc2.AppendResponse(nil, id, raw, err))
}

// Notify sends a notification without waiting. Notifications arrive in the order of the calls.
func (c *Conn) Notify(method string, params any) {
	raw, err := protocol.Marshal(params)
	if err != nil {
		c.Log(fmt.Errorf("sending %s: %w", method, err))
		return
	}
	c.outbox.send(jsonrpc2.AppendNotification(nil, method, raw))
}

// Log writes an error to the editor's log.
func (c *Conn) Log(err error) {
	c.Notify("window/logMessage", protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: strings.ToValidUTF8(err.Error(), "\uFFFD")})
}

// Call sends a request and decodes the answer into result. Both params and result may be nil.
func (c *Conn) Call(ctx context.Context, method string, params, result any) (err error) {
	var raw []byte
	if params != nil {
		if raw, err = protocol.Marshal(params); err != nil {
			return err
		}
	}
	answer := make(chan *jsonrpc2.Response, 1)
	c.mu.Lock()
	c.lastID++
	id := jsonrpc2.NewNumberID(c.lastID)
	c.outgoing[id] = answer
	c.mu.Unlock()
	c.outbox.send(jsonrpc2.AppendCall(nil, id, method, raw))

	select {
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.outgoing, id)
		return ctx.Err()
	case response := <-answer:
		if response.Err() != nil || result == nil {
			return response.Err()
		}
		return json.Unmarshal(response.Result(), result)
	}
}

// Recover calls f and turns a panic into an error, so that a bug fails one request and not the whole session.
func Recover[T any](f func() (T, error)) (result T, err error) {
	err = panics.Catch(func() (err error) {
		result, err = f()
		return err
	})
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		err = jsonrpc2.NewError(jsonrpc2.InternalError, bug.Error())
	}
	return result, err
}
