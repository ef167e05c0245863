package server

import (
	"context"
	"strconv"
	"time"

	"go.lsp.dev/protocol"
)

// progressDelay is how long work runs before its progress is shown.
const progressDelay = 700 * time.Millisecond

// A progress shows the user that work is under way.
type progress struct {
	steps chan string // holds the latest step that is not shown yet
	ended chan struct{}
}

func (s *session) showProgressIfSlow(title string) progress {
	return s.showProgress(title, progressDelay, nil)
}

// showProgress shows title after a delay, unless the work has ended by then. If cancel is set, the user can cancel the work.
func (s *session) showProgress(title string, delay time.Duration, cancel context.CancelFunc) progress {
	p := progress{steps: make(chan string, 1), ended: make(chan struct{})}
	if s.client.showsProgress {
		go func() {
			select {
			case <-p.ended:
			case <-time.After(delay):
				s.runLogged(func() error { return s.sendProgress(p, title, cancel) })
			}
		}()
	}
	return p
}

// step replaces any step that is not shown yet. It never blocks.
func (p progress) step(message string) {
	select {
	case <-p.steps:
	default:
	}
	select {
	case p.steps <- message:
	default:
	}
}

func (p progress) end() { close(p.ended) }

// sendProgress forwards the steps of p to the client until p ends.
func (s *session) sendProgress(p progress, title string, cancel context.CancelFunc) error {
	token := protocol.String("valuesls-" + strconv.FormatInt(s.sequence.Add(1), 10))
	ctx, stop := context.WithTimeout(s.ctx, clientTimeout)
	defer stop()
	if err := s.conn.Call(ctx, "window/workDoneProgress/create", protocol.WorkDoneProgressCreateParams{Token: token}, nil); err != nil {
		return err
	}
	if cancel != nil {
		s.cancellable.Store(token, cancel)
		defer s.cancellable.Delete(token)
	}
	send := func(value any) { s.conn.Notify("$/progress", map[string]any{"token": token, "value": value}) }
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: escapeLinks(title), Cancellable: new(cancel != nil)})
	for {
		select {
		case message := <-p.steps:
			send(protocol.WorkDoneProgressReport{Kind: "report", Message: new(escapeLinks(message))})
		case <-p.ended:
			send(protocol.WorkDoneProgressEnd{Kind: "end"})
			return nil
		}
	}
}

func (s *session) cancelProgress(p *protocol.WorkDoneProgressCancelParams) error {
	if cancel, ok := s.cancellable.Load(p.Token); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}
