package worker

import (
	"context"
	"os/exec"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/internal/child"
)

// A process is a running worker.
type process struct {
	*child.Process
	*stream
	unwatch func() bool
	chart   uint64 // the one that it rendered last
}

// start starts a worker that is killed when ctx ends.
func start(ctx context.Context, command []string) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return nil, err
	}
	started, err := child.Start(append([]string{program}, command[1:]...))
	if err != nil {
		return nil, err
	}
	w := &process{Process: started, stream: newStream(started.Out, started.In)}
	w.unwatch = context.AfterFunc(ctx, w.kill)
	return w, nil
}

// exchange sends a request and waits for its response. c is nil for a request without a chart.
func (w *process) exchange(r request, c *charts.Chart) (response, error) {
	if c != nil {
		if isFirst := w.chart == 0; isFirst {
			r.Prepared = render.Prepare(c)
		}
		w.chart = r.Chart
	}
	if err := w.sendRequest(r); err != nil {
		return response{}, err
	}
	if reply, err := w.receiveResponse(); err != nil || !reply.NeedsChart {
		return reply, err
	}
	r.Prepared = render.Prepare(c)
	return w.exchange(r, c)
}

func (w *process) kill() { _ = w.Kill() }

// stop ends the process and returns its exit status.
func (w *process) stop() int {
	w.unwatch()
	return w.Stop()
}
