package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/charts"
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
	os.Exit(m.Run())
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
	c := load(t, "{{ range 100000000000 }}{{ end }}")
	if err := errors.Join(send(w.in, request{Chart: c.ID, Prepared: render.Prepare(c)}), w.in.Close(), w.cmd.Wait()); err != nil {
		t.Error(err)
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
