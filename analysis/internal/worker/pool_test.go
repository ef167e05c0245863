package worker

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		_ = Serve(os.Stdin, os.Stdout)
		return
	}
	if len(os.Args) == 3 && os.Args[1] == "parent" {
		renderForEver(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

const endless = "{{ range 100000000000 }}{{ end }}"

// renderForEver is a parent process whose worker is busy, and shares its standard output.
func renderForEver(chart string) {
	c, _ := charts.NewStore().Load(charts.Request{Path: chart})
	cmd := exec.Command(os.Args[0], "worker")
	in, _ := cmd.StdinPipe()
	cmd.Stderr = os.Stdout
	_ = cmd.Start()
	_ = newStream(nil, in).sendRequest(request{Chart: c.ID, Prepared: render.Prepare(c)})
	_, _ = os.Stdout.WriteString("!")
	_ = cmd.Wait()
}

func load(t *testing.T, template string) *charts.Chart {
	t.Helper()
	root := testenv.Tree(t, map[string]string{"Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0", "templates/a.yaml": template})
	c, err := charts.NewStore().Load(charts.Request{Path: root, Boundary: source.Boundary{root}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func newPool(t *testing.T) *Pool {
	p := NewPool([]string{os.Args[0], "worker"}, 1)
	t.Cleanup(p.Close)
	return p
}

func wantOutput(t *testing.T, p *Pool, c *charts.Chart, user values.Map, want string) {
	t.Helper()
	result, err := p.Render(t.Context(), c, render.Job{}, user)
	if got := result.Files["c/templates/a.yaml"]; err != nil || got != want {
		t.Errorf("got %q, %+v, %v; want %q", got, result.Failure, err, want)
	}
}

func TestValuesKeepTheirTypes(t *testing.T) {
	c := load(t, `{{ range .Values.all }}{{ printf "%T " . }}{{ end }}`)
	wantOutput(t, newPool(t), c, values.Map{"all": []any{int64(0), 0.0, "", false, nil, []any{}, values.Map{}}},
		"int64 float64 string bool <nil> []interface {} map[string]interface {} ")
}

func TestMoreChartsThanAWorkerKeeps(t *testing.T) {
	p, first := newPool(t), load(t, "first")
	wantOutput(t, p, first, nil, "first")
	for range 5 {
		wantOutput(t, p, load(t, "other"), nil, "other")
	}
	wantOutput(t, p, first, nil, "first")
}

func TestKilledWorkerIsReplaced(t *testing.T) {
	p, c := newPool(t), load(t, "{{ range int .Values.spins }}{{ end }}done")
	wantOutput(t, p, c, nil, "done")
	killed := p.idle[0]
	go killed.kill()
	wantOutput(t, p, c, values.Map{"spins": 2e6}, "done")
}

func TestWorkerEndsWithItsInputEvenWhileRendering(t *testing.T) {
	w, err := start(t.Context(), []string{os.Args[0], "worker"})
	if err != nil {
		t.Fatal(err)
	}
	c := load(t, endless)
	if err := errors.Join(w.sendRequest(request{Chart: c.ID, Prepared: render.Prepare(c)}), w.In.Close()); err != nil {
		t.Fatal(err)
	}
	if state, err := w.Wait(); err != nil || !state.Success() {
		t.Errorf("got %v, %v", state, err)
	}
}

func TestErrors(t *testing.T) {
	c := load(t, "a")
	if _, err := NewPool([]string{filepath.Join(t.TempDir(), "absent")}, 1).Render(t.Context(), c, render.Job{}, nil); err == nil {
		t.Error("a worker that cannot start gives no error")
	}
	closed := newPool(t)
	closed.Close()
	if _, err := closed.Render(t.Context(), c, render.Job{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a closed pool gives %v", err)
	}
}

func TestWorkerEndsWithAParentThatIsKilled(t *testing.T) {
	parent := exec.Command(os.Args[0], "parent", load(t, endless).Path)
	out, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	// The pipe ends only when the worker has ended too.
	if rest, err := io.ReadAll(out); err != nil || len(rest) > 0 {
		t.Errorf("got %q, %v", rest, err)
	}
	_ = parent.Wait()
}

func TestCancelledRenderIsStopped(t *testing.T) {
	p := newPool(t)
	p.Warm()
	w, c := p.idle[0], load(t, endless)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := p.attempt(ctx, request{Chart: c.ID}, c)
	if !errors.Is(err, context.DeadlineExceeded) || w.Kill() == nil {
		t.Errorf("got %v, or the worker still runs", err)
	}
	wantOutput(t, p, load(t, "next"), nil, "next")
}

func TestTemplatesOfDeployToolsRunUnderTheLimits(t *testing.T) {
	p := newPool(t)
	for text, want := range map[string]*values.Cause{
		`{{ $m := dict }}{{ $_ := set $m "m" $m }}{{ $m }}`: gotemplate.PastLimit,
		`{{ repeat 6000000 "a" }}`:                          gotemplate.PastLimit,
		`{{ "fine" }}`:                                      nil,
	} {
		got, err := p.RunTemplate(gotemplate.Job{Text: text})
		if err != nil || !reflect.DeepEqual(got.Failure, want) {
			t.Errorf("%s fails with %v, %v; want %v", text, got.Failure, err, want)
		}
	}
}
