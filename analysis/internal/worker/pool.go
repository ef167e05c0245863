package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Pool starts workers as they are needed, and keeps them. It is safe for concurrent use.
type Pool struct {
	command []string
	busy    chan struct{}   // holds one item for each render under way
	ctx     context.Context // ends with Close
	cancel  context.CancelFunc

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool of up to size workers that command starts.
func NewPool(command []string, size int) *Pool {
	ctx, cancel := context.WithCancel(context.Background())
	return &Pool{command: command, busy: make(chan struct{}, max(size, 1)), ctx: ctx, cancel: cancel}
}

// Close stops all workers.
func (p *Pool) Close() {
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}

// Render runs a job. A limit that it passes is a failure in the result, not an
// error. When ctx ends, Render returns at once, and the worker is stopped unless it is nearly done.
func (p *Pool) Render(ctx context.Context, c *charts.Chart, job render.Job, user values.Map) (render.Result, error) {
	r := request{Chart: c.ID, Job: job, Values: pack(user), IncludedByValues: append(tmplindex.IncludesIn(user), c.IncludesInDefaults()...)}
	reply, err := p.run(ctx, r, c)
	return reply.Result, err
}

// RunTemplate is a [gotemplate.Runner].
func (p *Pool) RunTemplate(job gotemplate.Job) (gotemplate.Result, error) {
	reply, err := p.run(p.ctx, request{Template: &job}, nil)
	return reply.Template, err
}

// run waits for a free worker, and gives it a request.
func (p *Pool) run(ctx context.Context, r request, c *charts.Chart) (response, error) {
	if err := ctx.Err(); err != nil {
		return response{}, err
	}
	select {
	case p.busy <- struct{}{}:
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
	var (
		result response
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() { <-p.busy }()
		if result, err = p.attempt(ctx, r, c); errors.Is(err, errWorkerEnded) {
			result, err = p.attempt(ctx, r, c)
		}
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
}

var errWorkerEnded = errors.New("the process that renders charts ended unexpectedly")

// gracePeriod is how long a cancelled render may go on. Each keystroke cancels
// one, and most end sooner than a new worker could start and load the chart.
const gracePeriod = 250 * time.Millisecond

// attempt runs a request in one worker.
func (p *Pool) attempt(ctx context.Context, r request, c *charts.Chart) (response, error) {
	w, err := p.take(r.Chart)
	if err != nil {
		return response{}, fmt.Errorf("starting the process that renders charts: %w", err)
	}
	allowed, end := context.WithTimeout(context.WithoutCancel(ctx), maxTime)
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, end) })()
	spare := context.AfterFunc(allowed, w.kill)
	result, err := w.exchange(r, c)
	inTime := spare()
	if err == nil && inTime {
		p.putBack(w)
		return result, nil
	}
	status := w.stop()
	switch {
	case ctx.Err() != nil:
		return response{}, ctx.Err()
	case !inTime:
		return pastLimit(render.TimedOut, fmt.Sprintf("the templates ran for more than the limit of %d seconds", int(maxTime.Seconds()))), nil
	case status == exitLimit:
		return pastLimit(render.Runaway, fmt.Sprintf("the templates recursed without end, or used more than the limit of %d MiB", maxHeap>>20)), nil
	}
	return response{}, errWorkerEnded
}

func pastLimit(kind render.FailureKind, message string) response {
	return response{Result: failed(kind, message), Template: gotemplate.Result{Failure: gotemplate.PastLimit}}
}

// take returns an idle worker, if possible one that last rendered the same chart, or starts one.
func (p *Pool) take(chart uint64) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start(p.ctx, p.command)
	}
	i := max(slices.IndexFunc(p.idle, func(w *process) bool { return w.chart == chart }), 0)
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return w, nil
}

func (p *Pool) putBack(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if closed := p.ctx.Err() != nil; closed {
		w.stop()
		return
	}
	p.idle = append(p.idle, w)
}

// Warm starts the first worker ahead of need, so that its start-up overlaps with loading a chart.
func (p *Pool) Warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 && len(p.busy) == 0 {
		if w, err := start(p.ctx, p.command); err == nil {
			p.idle = append(p.idle, w)
		}
	}
}
