// Package server is the valuesls language server. It keeps an editor's buffers,
// and translates between the Language Server Protocol and package analysis.
package server

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/rpc"
	"github.com/valuesls/valuesls/server/internal/shelf"
)

// Options configure [Serve].
type Options struct {
	// Version is the version that the server reports to the client.
	Version string
	// Worker is the command that starts a worker, as in [analysis.Options].
	Worker []string
}

// Serve speaks the Language Server Protocol on conn until the client leaves or ctx ends, and then closes conn.
// It returns an error if the connection fails, or if the client sends "exit" without "shutdown".
func Serve(ctx context.Context, conn io.ReadWriteCloser, o Options) error {
	defer conn.Close()
	s := &session{
		options:    o,
		conn:       rpc.New(conn),
		shelf:      shelf.New(),
		members:    newMembers(),
		files:      map[string]*file{},
		slots:      make(chan struct{}, lookupSlots),
		edited:     newSignal(),
		outdated:   newSignal(),
		active:     newSignal(),
		touched:    newSignal(),
		configured: newSignal(),
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.close()
	return s.conn.Run(ctx, s.handle)
}

// A session is the state of one connection.
type session struct {
	options Options
	conn    *rpc.Conn
	shelf   *shelf.Shelf
	members members
	ctx     context.Context // ends at shutdown
	cancel  context.CancelFunc

	stage   stage    // used only while handling a message
	client  client   // fixed by initialize
	initial settings // fixed by initialize

	edited     signal // a buffer changed
	outdated   signal // the view was replaced
	active     signal // the user did something
	touched    signal // the disk has probably changed
	configured signal // the client has other settings

	slots       chan struct{} // see lookupSlots
	rendering   atomic.Int32  // how many checks and fixes are under way
	warming     atomic.Bool   // a completion is finishing in the background
	savesFix    atomic.Bool   // the client has asked for fixes during a save
	clock       atomic.Int64  // numbers edits, pulls and progress reports
	cancellable sync.Map      // the token of a progress report, to what cancels its work

	// These are taken before mu.
	downloading sync.Mutex // so that two files do not fetch one chart twice
	refreshing  sync.Mutex // held from a look at the disk until the view reflects it
	publishing  sync.Mutex // keeps diagnostics in order

	// mu guards the rest. It is never held during analysis, as every edit needs it.
	mu        sync.Mutex
	roots     []string
	settings  settings
	workspace *analysis.Workspace
	files     map[string]*file // the open ones, by path
	view      *view            // nil until someone needs it
}

func (s *session) close() {
	s.cancel()
	s.mu.Lock()
	workspace := s.workspace
	s.mu.Unlock()
	if workspace != nil {
		workspace.Close()
	}
	s.shelf.Close()
}

// attempt runs background work, and logs its failure or panic.
func (s *session) attempt(work func() error) {
	_, err := rpc.Guard(func() (any, error) { return nil, work() })
	if err != nil && s.ctx.Err() == nil {
		s.conn.Log(err)
	}
}

// whenever runs work after each raising of sig, until shutdown.
func (s *session) whenever(sig signal, work func() error) {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-sig:
			s.attempt(work)
		}
	}
}

func (s *session) tell(level protocol.MessageType, message string) {
	s.conn.Notify("window/showMessage", protocol.ShowMessageParams{Type: level, Message: "valuesls: " + inert(message)})
}

// A signal wakes one goroutine. Raising it many times before that wakes it once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
