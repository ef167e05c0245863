package server

import (
	"context"
	"time"

	"go.lsp.dev/protocol"
)

// The disk is polled while files are open, because many clients watch no files
// and none watches charts outside the workspace.
const (
	shortestPoll = time.Second
	longestPoll  = time.Minute
	settle       = 50 * time.Millisecond // lets a burst of changes on disk end
	pollShare    = 50                    // polling takes at most one part in this many of the time
)

const watchedFiles = "**/*.{yaml,yml,json,tpl,txt,gotmpl,tftpl,tf,tofu,tfvars,tgz,lock}"

// pollInterval grows with the time that the user has been away, and with what a poll costs.
func pollInterval(idle, cost time.Duration) time.Duration {
	return max(min(idle/2, longestPoll), shortestPoll, cost*pollShare)
}

func (s *session) watchDisk() {
	timer := time.NewTimer(0)
	timer.Stop()
	lastActive, lastPoll := time.Now(), time.Now()
	var cost time.Duration
	for hurry := false; ; {
		select {
		case <-s.ctx.Done():
			return
		case <-s.active:
			lastActive = time.Now()
		case <-s.touched:
			if lastActive = time.Now(); !hurry {
				hurry = true
				timer.Reset(max(settle, cost))
			}
		case <-timer.C:
			began := time.Now()
			s.attempt(func() error { s.refresh(); return nil })
			hurry, lastPoll, cost = false, time.Now(), time.Since(began)
		}
		if !hurry && s.hasOpenFiles() {
			timer.Reset(pollInterval(time.Since(lastActive), cost) - time.Since(lastPoll))
		}
	}
}

func (s *session) hasOpenFiles() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files) > 0
}

// refresh replaces the view if something that it rests on has changed on disk.
func (s *session) refresh() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if s.currentWorkspace().Refresh() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.invalidate()
	}
}

func (s *session) didChangeWatchedFiles(*protocol.DidChangeWatchedFilesParams) error {
	s.touched.raise()
	return nil
}

func (s *session) registerWatchers() error {
	options, err := protocol.Marshal(protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern(watchedFiles)}},
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	return s.conn.Call(ctx, "client/registerCapability", protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "valuesls.files", Method: "workspace/didChangeWatchedFiles", RegisterOptions: options},
	}}, nil)
}
