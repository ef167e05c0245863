// Package lspclient drives a language server over stdio, for tests and benchmarks.
// It shares no code with the server, so that the two cannot have the same bug.
//
// client.go sends and receives messages, and document.go edits buffers and makes requests about them.
package lspclient

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// Object is a JSON object.
type Object = map[string]any

// Message is what the server sent: a reply, a notification or a request.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *Error
}

// Error is the server's error response to a request.
type Error struct {
	Code    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%d)", e.Message, e.Code) }

// ErrClosed is returned when the server has closed its output.
var ErrClosed = errors.New("the server closed the connection")

// Client is a connection to a server process.
type Client struct {
	cmd     *exec.Cmd
	lastID  atomic.Int64
	writing sync.Mutex
	stdin   io.WriteCloser
	closed  chan struct{}

	mu       sync.Mutex
	inbox    []Message
	arrived  chan struct{} // closed and replaced by each message
	settings any
	answers  map[string]func(params json.RawMessage) any
}

// Start starts a server. The client answers its requests: workspace/configuration
// with what [Client.Configure] was given, and others as [Client.Answer] says, or with null.
func Start(cmd *exec.Cmd) (*Client, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Client{cmd: cmd, stdin: stdin, closed: make(chan struct{}), arrived: make(chan struct{}), answers: map[string]func(json.RawMessage) any{}}
	go c.read(textproto.NewReader(bufio.NewReader(stdout)))
	return c, nil
}

func (c *Client) read(in *textproto.Reader) {
	defer close(c.closed)
	for {
		m, err := readMessage(in)
		if err != nil {
			return
		}
		c.mu.Lock()
		if m.Method != "" && m.ID != nil {
			var result any
			if m.Method == "workspace/configuration" {
				result = []any{c.settings}
			} else if answer := c.answers[m.Method]; answer != nil {
				result = answer(m.Params)
			}
			go c.send(Object{"id": m.ID, "result": result})
		}
		c.inbox = append(c.inbox, m)
		close(c.arrived)
		c.arrived = make(chan struct{})
		c.mu.Unlock()
	}
}

func readMessage(in *textproto.Reader) (m Message, err error) {
	header, err := in.ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return m, err
	}
	body := make([]byte, length)
	if _, err = io.ReadFull(in.R, body); err == nil {
		err = json.Unmarshal(body, &m)
	}
	return m, err
}

// Write sends bytes as they are. If the server has gone, the next wait for a message says so.
func (c *Client) Write(raw string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = io.WriteString(c.stdin, raw)
}

// Frame returns body with the header of a message.
func Frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func (c *Client) send(message Object) {
	message["jsonrpc"] = "2.0"
	if message["params"] == nil {
		delete(message, "params")
	}
	body, err := json.Marshal(message)
	if err != nil {
		panic(err) // a mistake in the test
	}
	c.Write(Frame(string(body)))
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) {
	c.send(Object{"method": method, "params": params})
}

// Ask sends a request and returns its id, for [Client.Reply].
func (c *Client) Ask(method string, params any) int64 {
	id := c.lastID.Add(1)
	c.send(Object{"id": id, "method": method, "params": params})
	return id
}

// Reply waits for the answer to a request and decodes it into result, unless that is nil.
func (c *Client) Reply(ctx context.Context, id int64, result any) error {
	wanted := strconv.FormatInt(id, 10)
	m, err := c.Await(ctx, func(m Message) bool { return m.Method == "" && string(m.ID) == wanted })
	switch {
	case err != nil:
		return err
	case m.Error != nil:
		return m.Error
	case result == nil:
		return nil
	}
	return json.Unmarshal(m.Result, result)
}

// Call sends a request and waits for its answer.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	return c.Reply(ctx, c.Ask(method, params), result)
}

// Await takes the oldest matching message, and waits for one if there is none.
func (c *Client) Await(ctx context.Context, matches func(Message) bool) (Message, error) {
	for closed := false; ; {
		c.mu.Lock()
		arrived := c.arrived
		if i := slices.IndexFunc(c.inbox, matches); i >= 0 {
			defer c.mu.Unlock()
			m := c.inbox[i]
			c.inbox = slices.Delete(c.inbox, i, i+1)
			return m, nil
		}
		c.mu.Unlock()
		if closed {
			return Message{}, ErrClosed
		}
		select {
		case <-arrived:
		case <-c.closed:
			closed = true
		case <-ctx.Done():
			return Message{}, ctx.Err()
		}
	}
}

// Drain takes all messages of a method that have arrived.
func (c *Client) Drain(method string) (taken []Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox = slices.DeleteFunc(c.inbox, func(m Message) bool {
		if m.Method == method {
			taken = append(taken, m)
		}
		return m.Method == method
	})
	return taken
}

// Answer says how to answer the server's requests of a method. answer must not use the client.
func (c *Client) Answer(method string, answer func(params json.RawMessage) any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[method] = answer
}

// Configure changes the settings and tells the server so.
func (c *Client) Configure(settings Object) {
	c.mu.Lock()
	c.settings = settings
	c.mu.Unlock()
	c.Notify("workspace/didChangeConfiguration", Object{"settings": Object{"valuesls": settings}})
}

// Initialize starts the session, and returns the server's capabilities.
func (c *Client) Initialize(ctx context.Context, capabilities, options Object, roots ...string) (Object, error) {
	var folders []Object
	for _, root := range roots {
		folders = append(folders, Object{"uri": URI(root), "name": root})
	}
	var result struct{ Capabilities Object }
	params := Object{"processId": nil, "rootUri": nil, "workspaceFolders": folders, "capabilities": capabilities, "initializationOptions": options}
	if err := c.Call(ctx, "initialize", params, &result); err != nil {
		return nil, err
	}
	c.Notify("initialized", Object{})
	return result.Capabilities, nil
}

// Shutdown ends the session as the protocol asks, and waits for the server to exit.
func (c *Client) Shutdown(ctx context.Context) error {
	err := c.Call(ctx, "shutdown", nil, nil)
	c.Notify("exit", nil)
	return errors.Join(err, c.Wait(ctx))
}

// CloseInput closes the server's input.
func (c *Client) CloseInput() error { return c.stdin.Close() }

// Wait waits for the server to exit, and kills it when ctx ends.
func (c *Client) Wait(ctx context.Context) error {
	select {
	case <-c.closed:
	case <-ctx.Done():
		_ = c.cmd.Process.Kill() // Wait reports it
	}
	return c.cmd.Wait()
}
