package charts

import (
	"os"
	"path/filepath"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const chartFile = "apiVersion: v2\nname: c\nversion: 1.0.0\n"

func requestFor(t *testing.T, template string) Request {
	t.Helper()
	root := testenv.Tree(t, map[string]string{"Chart.yaml": chartFile, "templates/a.yaml": template})
	return Request{Path: root, Boundary: source.Boundary{root}}
}

func mustLoad(t *testing.T, s *Store, r Request) *Chart {
	t.Helper()
	c, err := s.Load(r)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestIndexIsKeptWithTheChart(t *testing.T) {
	s, r := NewStore(), requestFor(t, "{{ .Values.a }}")
	x := mustLoad(t, s, r).Index()
	if !x.IsRead(values.Keys("a")) || x.IsRead(values.Keys("b")) {
		t.Error("the index is not that of the chart")
	}
	if mustLoad(t, s, r).Index() != x {
		t.Error("the index was built again")
	}
}

func TestChangedReportsAChangeOnce(t *testing.T) {
	s, r := NewStore(), requestFor(t, "a")
	mustLoad(t, s, r)
	if s.Changed(r.Files) {
		t.Error("nothing has changed yet")
	}
	for _, name := range []string{"templates/a.yaml", "values.yaml"} {
		write(t, r.Path, name, "a: longer")
		if first, second := s.Changed(r.Files), s.Changed(r.Files); !first || second {
			t.Errorf("%s: got %t, then %t", name, first, second)
		}
	}
}

func TestMember(t *testing.T) {
	archive, err := chartutil.Save(mustLoad(t, NewStore(), requestFor(t, "text")).Helm, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := NewStore().Member(source.Files{}, archive+"!/c/templates/a.yaml"); string(text) != "text" {
		t.Errorf("got %q", text)
	}
	if _, ok := NewStore().Member(source.Files{}, archive+"!/c/absent"); ok {
		t.Error("found a member that does not exist")
	}
}
