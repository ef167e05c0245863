package server

import (
	"context"
	"time"

	"go.lsp.dev/protocol"
)

// The disk is polled while files are open, because many clients watch no files
// and none watches charts outside the workspace.
const (
	minPollInterval = time.Second
	maxPollInterval = time.Minute
	debounceDelay   = 50 * time.Millisecond // lets a burst of changes on disk end
	pollCostFactor  = 50                    // the interval is at least this many times the duration of a poll
)

const watchedFiles = "**/*.{yaml,yml,json,tpl,txt,gotmpl,tftpl,tf,tofu,tfvars,tgz,lock}"

// pollInterval grows with the time that the user has been away, and with what a poll costs.
func pollInterval(idle, cost time.Duration) time.Duration {
	return max(min(idle/2, maxPollInterval), minPollInterval, cost*pollCostFactor)
}

// watchDisk polls the disk until shutdown. A hint that files have changed brings the next poll forward.
func (s *session) watchDisk() {
	timer := time.NewTimer(0)
	timer.Stop()
	lastActive, lastPoll := time.Now(), time.Now()
	var cost time.Duration
	for pollSoon := false; ; {
		select {
		case <-s.ctx.Done():
			return
		case <-s.userActive:
			lastActive = time.Now()
		case <-s.diskChanged:
			lastActive = time.Now()
			if !pollSoon {
				pollSoon = true
				timer.Reset(max(debounceDelay, cost))
			}
		case <-timer.C:
			if s.currentView().scan.wait(s.ctx) != nil { // The first scan is no part of what a poll costs.
				return
			}
			began := time.Now()
			s.runLogged(func() error { s.refreshFromDisk(); return nil })
			pollSoon, lastPoll, cost = false, time.Now(), time.Since(began)
		}
		if !pollSoon && s.hasOpenFiles() {
			timer.Reset(pollInterval(time.Since(lastActive), cost) - time.Since(lastPoll))
		}
	}
}

func (s *session) hasOpenFiles() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files) > 0
}

// refreshFromDisk replaces the view if a file that it depends on has changed on disk.
func (s *session) refreshFromDisk() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if s.currentWorkspace().Refresh() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.invalidate()
	}
}

func (s *session) didChangeWatchedFiles(*protocol.DidChangeWatchedFilesParams) error {
	s.diskChanged.notify()
	return nil
}

func (s *session) registerWatchers() error {
	options, err := protocol.Marshal(protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern(watchedFiles)}},
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.ctx, clientTimeout)
	defer cancel()
	return s.conn.Call(ctx, "client/registerCapability", protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "valuesls.files", Method: "workspace/didChangeWatchedFiles", RegisterOptions: options},
	}}, nil)
}
