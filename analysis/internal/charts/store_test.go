package charts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/release"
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

func TestLoadErrorsNameTheFile(t *testing.T) {
	const sub = "apiVersion: v2\nname: sub\nversion: 1.0.0\n"
	for want, files := range map[string]map[string]string{
		"c/Chart.yaml:4: mapping values are not allowed in this context":    {"c/Chart.yaml": chartFile + "a: b: c"},
		"c/Chart.yaml: chart.metadata.version is required":                  {"c/Chart.yaml": "name: c"},
		"c/Chart.yaml: dependencies has the wrong type":                     {"c/Chart.yaml": chartFile + "dependencies: {a: b}"},
		"c/values.yaml: it is not a map of keys":                            {"c/Chart.yaml": chartFile, "c/values.yaml": "- a"},
		"sub/values.yaml:2: mapping values are not allowed in this context": {"c/Chart.yaml": chartFile, "c/charts/sub/Chart.yaml": sub, "c/charts/sub/values.yaml": "a: 1\nb: c: d"},
		"sub/Chart.yaml: Chart.yaml file is missing":                        {"c/Chart.yaml": chartFile, "c/charts/sub/values.yaml": ""},
	} {
		root := testenv.Tree(t, files)
		c, err := NewStore().Load(Request{Path: filepath.Join(root, "c"), Boundary: source.Boundary{root}})
		if err == nil {
			_, err = c.Defaults(source.Files{}, source.Boundary{root}, release.Helm3)
		}
		if e, ok := errors.AsType[*FileError](err); !ok || e.Error() != want || !source.Under(root, e.Path) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAliasesTakeTheirOwnVersions(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"c/Chart.yaml": chartFile + "dependencies:\n- {name: web, alias: old, version: 1.0.0}\n- {name: web, alias: new, version: 2.0.0}\n" +
			"- {name: web, alias: any, version: '*'}\n- {name: web, alias: next, version: 3.0.0}",
		"1.0.0/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0",
		"2.0.0/Chart.yaml": "apiVersion: v2\nname: web\nversion: 2.0.0",
	})
	c := mustLoad(t, NewStore(), Request{Path: filepath.Join(root, "c"), Boundary: source.Boundary{root}, Locate: func(d Dependency) string {
		if at := filepath.Join(root, d.Version); (source.Files{}).Exists(at) {
			return at
		}
		return ""
	}})
	var got []string
	for _, p := range c.Parts[1:] {
		got = append(got, p.Prefix.String()+" "+p.Helm.Metadata.Version)
	}
	for _, m := range c.Missing {
		got = append(got, m.Prefix.String()+" missing")
	}
	if want := []string{"old 1.0.0", "any 1.0.0", "new 2.0.0", "next missing"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFilesAreLoadedForTemplatesInValues(t *testing.T) {
	const get = `{{ .Files.Get "port.txt" }}`
	s, r := NewStore(), requestFor(t, "{{ tpl .Values.port . }}")
	write(t, r.Path, "port.txt", "80")
	port := func(user values.Map) string {
		r.Values = user
		return string(mustLoad(t, s, r).Bundle.ForRendering().Files["port.txt"])
	}
	if with, without := port(values.Map{"port": get}), port(nil); with != "80" || without != "" {
		t.Errorf("got %q with the template, and %q without", with, without)
	}
	write(t, r.Path, "port.txt", "8080")
	write(t, r.Path, "values.yaml", "port: '"+get+"'")
	if got := port(nil); got != "8080" {
		t.Errorf("got %q with the template in the defaults", got)
	}
}

func TestCopiedValuesFileIsWatched(t *testing.T) {
	s, r := NewStore(), requestFor(t, `{{ .Files.Get "agent-values.yaml" }}`)
	for _, text := range []string{"a: 1", "a: 22"} {
		write(t, r.Path, "agent-values.yaml", text)
		if got := mustLoad(t, s, r).Bundle.Files["agent-values.yaml"]; string(got) != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}

func TestUnsavedTemplateStaysOffTheDisk(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0", "templates/a.yaml": "{{ .Values.a }}"})
	for name, wantEntries := range map[string]int{"templates/a.yaml": 0, "templates/new.yaml": 0, "values.yaml": 2} {
		dir := t.TempDir()
		t.Setenv("VALUESLS_CACHE", dir)
		disk := diskcache.Open()
		files := source.Files{}.With(filepath.Join(root, name), []byte("b: '{{ .Values.b }}'"))
		mustLoad(t, NewStore(), Request{Path: root, Files: files, Boundary: source.Boundary{root}, Disk: disk}).Index()
		disk.Close()
		if entries, _ := filepath.Glob(filepath.Join(dir, "derived", "*", "*")); len(entries) != wantEntries {
			t.Errorf("with a buffer for %s, the cache has %d entries, want %d", name, len(entries), wantEntries)
		}
	}
}

func TestChartKeepsItsIDWhenAnOverrideBesideItChanges(t *testing.T) {
	r := requestFor(t, `{{ .Files.Get "port.txt" }}`)
	idWith := func(name, text string) uint64 {
		write(t, r.Path, name, text)
		return mustLoad(t, NewStore(), r).ID // as after the cache has dropped it
	}
	first := idWith("values-prod.yaml", "a: 1")
	if idWith("values-prod.yaml", "a: 100") != first {
		t.Error("an override changed the ID")
	}
	if idWith("port.txt", "80") == first {
		t.Error("a file that a template reads left the ID as it was")
	}
}
