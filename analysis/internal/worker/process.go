package worker

import (
	"bufio"
	"context"
	"io"
	"os/exec"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/render"
)

// A process is a running worker.
type process struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	chart uint64 // the one that it rendered last
}

func start(ctx context.Context, command []string) (*process, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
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

// exchange sends a request and waits for its response. c is nil for a request without a chart.
func (w *process) exchange(r request, c *charts.Chart) (response, error) {
	if c != nil {
		if isFirst := w.chart == 0; isFirst {
			r.Prepared = render.Prepare(c)
		}
		w.chart = r.Chart
	}
	var reply response
	if err := send(w.in, r); err != nil {
		return reply, err
	}
	if err := receive(w.out, &reply); err != nil || !reply.NeedsChart {
		return reply, err
	}
	r.Prepared = render.Prepare(c)
	return w.exchange(r, c)
}

func (w *process) kill() { _ = w.cmd.Process.Kill() }

// stop ends the process and returns its exit status.
func (w *process) stop() int {
	w.kill()
	_ = w.in.Close()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState.ExitCode()
}
