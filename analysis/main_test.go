package analysis_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
)

// TestMain lets the test binary serve as its own worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		if err := analysis.RunWorker(os.Stdin, os.Stdout); err != nil {
			os.Exit(1)
		}
		return
	}
	log.SetOutput(io.Discard)
	os.Exit(runWithEmptyCache(m))
}

// runWithEmptyCache keeps the user's downloads out of the tests. Parallel tests cannot use t.Setenv for that.
func runWithEmptyCache(m *testing.M) int {
	cache, err := os.MkdirTemp("", "valuesls-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("VALUESLS_CACHE", cache); err != nil {
		panic(err)
	}
	return m.Run()
}

// project is a workspace in a new folder, with a copy of testdata/charts/shop.
type project struct {
	*analysis.Workspace
	t    testing.TB
	root string
	// revision is what check compares with, if it is not "".
	revision string
}

// override is a values file that belongs to the shop chart.
const override = "shop/values-prod.yaml"

func newProject(t testing.TB, files map[string]string, o analysis.Options) *project {
	t.Helper()
	p := &project{t: t, root: testenv.Tree(t, nil)}
	p.copy("shop", "../testdata/charts/shop")
	for name, text := range files {
		p.write(name, text)
	}
	if o.Chart != "" {
		o.Chart = p.path(o.Chart)
	}
	var err error
	if p.Workspace, err = analysis.Open([]string{p.root}, o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func (p *project) copy(name, from string) {
	p.t.Helper()
	if err := os.CopyFS(p.path(name), os.DirFS(from)); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) path(name string) string {
	if strings.HasPrefix(name, "--") {
		return name
	}
	return filepath.Join(p.root, filepath.FromSlash(name))
}

// relative takes the workspace's folder out of the paths in a text.
func (p *project) relative(text string) string {
	return strings.ReplaceAll(text, p.root+string(filepath.Separator), "")
}

func (p *project) edit(name, text string) { p.Set(p.path(name), []byte(text)) }

func (p *project) write(name, text string) {
	p.t.Helper()
	if err := os.MkdirAll(filepath.Dir(p.path(name)), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(p.path(name), []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) text(name string) string {
	p.t.Helper()
	text, err := p.Snapshot().Text(p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

func (p *project) check(name string) *analysis.Report {
	p.t.Helper()
	check := p.Snapshot().Check
	if p.revision != "" {
		check = p.comparison().Check
	}
	report, err := check(p.t.Context(), p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return report
}

// summary lists a file's diagnostics as "line severity rule".
func (p *project) summary(name string) string {
	p.t.Helper()
	var lines []string
	for _, d := range p.check(name).Diagnostics {
		lines = append(lines, fmt.Sprint(source.LineNumber([]byte(p.text(name)), d.Start), " ", d.Severity, " ", d.Rule))
	}
	return strings.Join(lines, "; ")
}

func messages(r *analysis.Report) string {
	var lines []string
	for _, d := range r.Diagnostics {
		lines = append(lines, d.Message)
	}
	return strings.Join(lines, "\n")
}

func (p *project) fixes(d analysis.Diagnostic) []analysis.Fix {
	p.t.Helper()
	fixes, err := p.Snapshot().Fixes(p.t.Context(), d)
	if err != nil {
		p.t.Fatal(err)
	}
	return fixes
}

// fixAll returns a file's text after FixAll.
func (p *project) fixAll(name string, unsafe bool) string {
	p.t.Helper()
	edits, _, err := p.Snapshot().FixAll(p.t.Context(), p.path(name), unsafe)
	if err != nil {
		p.t.Fatal(err)
	}
	return p.applied(name, edits)
}

func (p *project) applied(name string, edits []analysis.Edit) string {
	p.t.Helper()
	var own []source.Edit
	for _, e := range edits {
		if e.Path == p.path(name) {
			own = append(own, source.Edit{Range: source.Range{Start: e.Start, End: e.End}, Text: e.Text})
		}
	}
	text, err := source.Apply([]byte(p.text(name)), own)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

func memory(amount string) string { return "resources:\n  limits:\n    memory: " + amount + "\n" }

// miniChart returns the files of a chart in the folder "mini", with one template.
func miniChart(defaults, template string) map[string]string {
	return map[string]string{
		"mini/Chart.yaml":          "apiVersion: v2\nname: mini\nversion: 1.0.0\n",
		"mini/values.yaml":         defaults,
		"mini/templates/main.yaml": template,
	}
}

// configMap returns a template whose data are the given lines.
func configMap(data ...string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n  " + strings.Join(data, "\n  ") + "\n"
}
