package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// until waits for a state of the system, which sends no message.
func (e *editor) until(what string, reached func() bool) {
	e.t.Helper()
	for !reached() {
		select {
		case <-e.ctx.Done():
			e.t.Fatalf("gave up waiting for %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// worker returns the process id of the server's child.
func (e *editor) worker() (pid int) {
	e.until("a worker", func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", e.process.Pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				pid, _ = strconv.Atoi(child)
			}
		}
		return pid > 0
	})
	return pid
}

func TestKilledWorkerLeavesNoStaleDiagnostic(t *testing.T) {
	e := start(t, pushing)
	d := e.open(prod, badMemory)
	e.awaitErrors(d, "512MB")
	e.must(syscall.Kill(e.worker(), syscall.SIGKILL))
	replace(d, "512MB", "1GB")
	e.awaitErrors(d, "1GB")
}

func TestNoWorkerOutlivesTheServer(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			e := start(t, `{"window": {"workDoneProgress": true}}`)
			e.spin()
			e.open(prod, "spin: true\n")
			e.await("$/progress", "begin")
			worker := e.worker()
			e.must(e.process.Signal(signal))
			if err := e.Wait(e.ctx); signal == syscall.SIGTERM && err != nil {
				t.Errorf("the server did not end by itself: %v", err)
			}
			e.until("the worker to end", func() bool {
				stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", worker))
				return err != nil || strings.Contains(string(stat), ") Z ")
			})
		})
	}
}
