// Package child starts processes that are spoken to over their standard input and output.
//
// It imports only the standard library, so that a program can start one before it initialises its other packages.
package child

import (
	"io"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
)

// Process is a running child.
type Process struct {
	Cmd *exec.Cmd
	In  io.WriteCloser
	Out io.Reader
}

type prestarted struct {
	command []string
	process func() (*Process, error)
}

var ahead atomic.Pointer[prestarted]

// Prestart starts a process in the background, for the next [Start] of the same command.
// If none follows, its input ends with this process.
func Prestart(command []string) {
	p := &prestarted{command, sync.OnceValues(func() (*Process, error) { return start(command) })}
	ahead.Store(p)
	go p.process() //nolint:errcheck // Start returns the error
}

// Start returns a process that runs the command.
func Start(command []string) (*Process, error) {
	if p := ahead.Load(); p != nil && slices.Equal(p.command, command) && ahead.CompareAndSwap(p, nil) {
		return p.process()
	}
	return start(command)
}

func start(command []string) (*Process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Process{cmd, in, out}, cmd.Start()
}
