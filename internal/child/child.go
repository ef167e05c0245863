// Package child starts processes that are spoken to over their standard input and output.
//
// It does without os/exec, which Go initialises late, so that a program can start one before its other packages.
package child

import (
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// Process is a running child.
type Process struct {
	*os.Process
	In, Out *os.File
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

// Start returns a process that runs the command, which names its program by a path.
func Start(command []string) (*Process, error) {
	if p := ahead.Load(); p != nil && slices.Equal(p.command, command) && ahead.CompareAndSwap(p, nil) {
		return p.process()
	}
	return start(command)
}

func start(command []string) (*Process, error) {
	theirIn, in, inErr := os.Pipe()
	out, theirOut, outErr := os.Pipe()
	discard, discardErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	theirs := []*os.File{theirIn, theirOut, discard}
	defer closeAll(theirs...)
	p, err := &Process{In: in, Out: out}, errors.Join(inErr, outErr, discardErr)
	if err == nil {
		p.Process, err = os.StartProcess(command[0], command, &os.ProcAttr{Files: theirs})
	}
	if err != nil {
		closeAll(in, out)
		return nil, err
	}
	return p, nil
}

// Stop kills the process, and returns its exit status. That is -1 unless it had ended by itself.
func (p *Process) Stop() int {
	defer closeAll(p.In, p.Out)
	_ = p.Kill()
	state, _ := p.Wait() // the status of none is -1 too
	return state.ExitCode()
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
