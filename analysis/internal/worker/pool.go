package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Pool starts workers as they are needed, and keeps them. It is safe for concurrent use.
type Pool struct {
	command []string
	turns   chan struct{}
	life    context.Context
	end     context.CancelFunc

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool of up to size workers that command starts.
func NewPool(command []string, size int) *Pool {
	life, end := context.WithCancel(context.Background())
	return &Pool{command: command, turns: make(chan struct{}, max(size, 1)), life: life, end: end}
}

// Close stops all workers.
func (p *Pool) Close() {
	p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}

// Render runs a job. A limit that it passes is a failure in the result, not an
// error. When ctx ends, the worker finishes all the same and its answer is dropped.
func (p *Pool) Render(ctx context.Context, c *charts.Chart, job render.Job, user values.Map) (render.Result, error) {
	if err := ctx.Err(); err != nil {
		return render.Result{}, err
	}
	select {
	case p.turns <- struct{}{}:
	case <-ctx.Done():
		return render.Result{}, ctx.Err()
	}
	var (
		result render.Result
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() { <-p.turns }()
		r := request{Chart: c.ID, Job: job, Values: pack(user)}
		if result, err = p.attempt(r, c.Bundle); errors.Is(err, errLost) {
			result, err = p.attempt(r, c.Bundle)
		}
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return render.Result{}, ctx.Err()
	}
}

var errLost = errors.New("the process that renders charts ended unexpectedly")

func (p *Pool) attempt(r request, bundle *charts.Bundle) (render.Result, error) {
	w, err := p.take(r.Chart)
	if err != nil {
		return render.Result{}, fmt.Errorf("starting the process that renders charts: %w", err)
	}
	deadline := time.AfterFunc(maxTime, w.kill)
	result, err := w.exchange(r, bundle)
	inTime := deadline.Stop()
	if err == nil && inTime {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
		return result, nil
	}
	status := w.stop()
	switch {
	case !inTime:
		return failed(render.TimedOut, fmt.Sprintf("the templates ran for more than the limit of %d seconds", int(maxTime.Seconds()))), nil
	case status == exitLimit:
		return failed(render.Runaway, fmt.Sprintf("the templates recursed without end, or used more than the limit of %d MiB", maxHeap>>20)), nil
	}
	return render.Result{}, errLost
}

// take returns an idle worker, if possible one that last rendered the same chart, or starts one.
func (p *Pool) take(chart uint64) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start(p.life, p.command)
	}
	i := max(slices.IndexFunc(p.idle, func(w *process) bool { return w.chart == chart }), 0)
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return w, nil
}

// Warm starts the first worker ahead of need, so that its start-up overlaps with loading a chart.
func (p *Pool) Warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 && len(p.turns) == 0 {
		if w, err := start(p.life, p.command); err == nil {
			p.idle = append(p.idle, w)
		}
	}
}

type process struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	chart uint64
}

func start(life context.Context, command []string) (*process, error) {
	cmd := exec.CommandContext(life, command[0], command[1:]...)
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, in: in, out: bufio.NewReader(out)}, cmd.Start()
}

func (w *process) exchange(r request, bundle *charts.Bundle) (render.Result, error) {
	if w.chart == 0 {
		r.Bundle = bundle.ForRendering()
	}
	w.chart = r.Chart
	var reply response
	if err := send(w.in, r); err != nil {
		return reply.Result, err
	}
	if err := receive(w.out, &reply); err != nil || !reply.NeedsBundle {
		return reply.Result, err
	}
	r.Bundle = bundle.ForRendering()
	return w.exchange(r, bundle)
}

func (w *process) kill() { _ = w.cmd.Process.Kill() }

// stop ends the process and returns its exit status.
func (w *process) stop() int {
	w.kill()
	_ = w.in.Close()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState.ExitCode()
}
