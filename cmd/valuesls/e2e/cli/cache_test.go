package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
)

// cacheable adds to web what the cache has a kind of entry for: a helper, tpl, a subchart and a CRD.
var cacheable = files{
	"web/templates/_helpers.tpl": `{{ define "size" }}{{ .Values.widget.size | default "small" }}{{ end }}`,
	"web/templates/widget.yaml": `apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
spec:
  size: {{ include "size" . }}
  note: {{ tpl .Values.widget.note . | quote }}
`,
	"web/crds/widget.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: string, enum: [small, large]}
                note: {type: string}
`,
	"web/charts/db/Chart.yaml":        "apiVersion: v2\nname: db\nversion: 1.0.0\n",
	"web/charts/db/values.yaml":       "password: hunter2\n",
	"web/charts/db/templates/db.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: {{ .Values.password }}}}\n",
	"web/values-prod.yaml":            badUnit + "replicsa: 2\nteam: a\nwidget: {size: lagre, note: '{{ .Values.team }}'}\n",
}

func (p *project) useCache(dir string) { p.env = append(p.env, "VALUESLS_CACHE="+dir) }

func (p *project) checkProd() string {
	p.Helper()
	return p.run(1, "check", "--format", "json", "web/values-prod.yaml").stdout
}

func entriesIn(cache string) []string {
	entries, _ := filepath.Glob(filepath.Join(cache, "derived", "*", "*"))
	return entries
}

func TestResultsAreTheSameWithAndWithoutTheCache(t *testing.T) {
	p, cache := newProject(t, web, cacheable), t.TempDir()
	p.useCache(p.path("web/Chart.yaml")) // no folder can be made below a file
	want := p.checkProd()
	result{T: t, stdout: want}.says("512MB", "replicsa", "lagre").omits("team")

	p.useCache(cache)
	each := func(damage func(path string) error) func() {
		return func() {
			for _, path := range entriesIn(cache) {
				p.must(damage(path))
			}
		}
	}
	for _, state := range []struct {
		name    string
		prepare func()
	}{
		{"empty", func() {}},
		{"filled", func() {}},
		{"torn", each(func(path string) error { return os.Truncate(path, 40) })},
		{"corrupt", each(func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("junk", 100)), 0o600) })},
		{"read-only", each(func(path string) error {
			t.Cleanup(func() { _ = os.Chmod(filepath.Dir(path), 0o700) })
			p.must(os.Truncate(path, 0))
			return os.Chmod(filepath.Dir(path), 0o500)
		})},
	} {
		state.prepare()
		if got := p.checkProd(); got != want {
			t.Errorf("with a cache that is %s, got\n%s\nwant\n%s", state.name, got, want)
		}
		// There are the outlines of two charts, an index and a CRD.
		if entries := entriesIn(cache); len(entries) < 4 {
			t.Errorf("the cache that was %s holds %v", state.name, entries)
		}
	}
}

func TestCacheFollowsTemplatesAndNotValues(t *testing.T) {
	p, cache := newProject(t, web, cacheable), t.TempDir()
	p.useCache(cache)
	p.checkProd()
	stat := func() (all []os.FileInfo) {
		for _, path := range entriesIn(cache) {
			info, err := os.Stat(path)
			p.must(err)
			all = append(all, info)
		}
		return all
	}
	before := stat()
	p.write("web/values.yaml", web["web/values.yaml"]+"more: 1\n")
	p.write("web/charts/db/values.yaml", "password: other\n")
	p.write("web/values-prod.yaml", cacheable["web/values-prod.yaml"]+"replicas: 3\n")
	p.checkProd()
	if !slices.EqualFunc(before, stat(), os.SameFile) {
		t.Error("a change to the values wrote to the cache")
	}
	p.write("web/templates/NOTES.txt", "{{ .Values.replicsa }}")
	result{T: t, stdout: p.checkProd()}.omits("replicsa")
}

func TestProcessesShareTheCache(t *testing.T) {
	p := newProject(t, web, cacheable)
	want := p.checkProd()
	p.useCache(t.TempDir())
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if got, err := p.command(harness.Binary, "check", "--format", "json", "web/values-prod.yaml").Output(); string(got) != want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
	running.Wait()
	if got := p.checkProd(); got != want {
		t.Errorf("afterwards, got %s", got)
	}
}
