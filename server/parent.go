package server

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

const parentPollInterval = time.Second

// exitWithParent ends the session when the editor's process ends. The input alone does not show that, as a wrapper may hold it open.
// A process that cannot be seen from the start is ignored, since the server may run in a container.
func (s *session) exitWithParent(pid int) {
	if pid <= 0 {
		return
	}
	parent, err := os.FindProcess(pid)
	if err != nil || hasEnded(parent) {
		return
	}
	go func() {
		if s.awaitEnd(parent) {
			s.cancel()
			s.conn.Stop(nil)
		}
	}()
}

// awaitEnd reports whether a process ends before the session does.
func (s *session) awaitEnd(p *os.Process) bool {
	if runtime.GOOS == "windows" { // Only there can one wait for a process that is not a child.
		_, err := p.Wait()
		return err == nil
	}
	for !hasEnded(p) {
		select {
		case <-s.closed:
			return false
		case <-time.After(parentPollInterval):
		}
	}
	return true
}

// hasEnded sends the signal that only asks whether a process is there. On Windows it is always false.
func hasEnded(p *os.Process) bool { return errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone) }
