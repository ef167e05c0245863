package server

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/rpc"
	"github.com/valuesls/valuesls/server/internal/tempfiles"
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
		options:         o,
		conn:            rpc.New(conn),
		tempFiles:       tempfiles.New(),
		archiveMembers:  newMemberCache(),
		files:           map[string]*file{},
		chosen:          map[string]string{},
		closed:          make(chan struct{}),
		lookupSlots:     make(chan struct{}, maxLookups),
		quickIsDue:      newSignal(),
		viewReplaced:    newSignal(),
		userActive:      newSignal(),
		diskChanged:     newSignal(),
		settingsChanged: newSignal(),
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.close()
	return s.conn.Run(ctx, s.handle)
}

// A session is the state of one connection.
type session struct {
	options        Options
	conn           *rpc.Conn
	tempFiles      *tempfiles.Dir
	archiveMembers memberCache
	ctx            context.Context // ends at shutdown
	cancel         context.CancelFunc
	closed         chan struct{} // closed when the connection has ended

	stage           stage    // used only while handling a message
	client          client   // fixed by initialize
	initialSettings settings // fixed by initialize

	quickIsDue      signal
	viewReplaced    signal
	userActive      signal
	diskChanged     signal // only a hint: the disk is polled too
	settingsChanged signal

	lookupSlots       chan struct{} // a semaphore of size maxLookups
	rendering         atomic.Int32  // how many checks and fixes are under way
	completing        atomic.Bool   // a completion is finishing in the background
	saveAskedForFixes atomic.Bool   // the client has asked for fixes during a save
	sequence          atomic.Int64  // numbers edits, pulls and progress reports in order
	warnedOfCache     sync.Once     // that a packed file cannot be shown
	cancellable       sync.Map      // maps a progress token to the context.CancelFunc of its work

	// These are locked before mu.
	downloading sync.Mutex // so that two files do not fetch one chart twice
	refreshing  sync.Mutex // held from polling the disk until the view is replaced
	publishing  sync.Mutex // keeps diagnostics in order

	// mu guards the rest. It is never held during analysis, as every edit needs it.
	mu        sync.Mutex
	roots     []string
	settings  settings
	workspace *analysis.Workspace
	scan      scan              // of that workspace, once a view has needed it
	files     map[string]*file  // the open ones, by path
	links     map[string]string // the workspace's, by path
	moves     []move            // in the order in which they happened
	chosen    map[string]string // a file's path, to the ID of the release that it follows
	view      *view             // built on demand by currentView
}

func (s *session) close() {
	s.cancel()
	close(s.closed)
	s.mu.Lock()
	workspace := s.workspace
	s.mu.Unlock()
	if workspace != nil {
		workspace.Close()
	}
	s.tempFiles.Close()
}

// runLogged runs background work, and logs its failure or panic.
func (s *session) runLogged(work func() error) {
	_, err := rpc.Recover(func() (any, error) { return nil, work() })
	if err != nil && s.ctx.Err() == nil {
		s.conn.Log(err)
	}
}

// runOnSignal runs work each time that sig is notified, until shutdown.
func (s *session) runOnSignal(sig signal, work func() error) {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-sig:
			s.runLogged(work)
		}
	}
}

// A signal wakes one goroutine. Notifications that arrive before it wakes count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}
