package lsp

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

// hold makes the server wait when it opens a file, until release is called.
func (e *editor) hold(name string) (release func()) {
	file, err := os.OpenFile(e.path(name), os.O_RDWR, 0)
	e.must(err)
	release = func() { _ = file.Close() }
	e.t.Cleanup(release)
	if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, file.Fd(), syscall.F_SETLEASE, syscall.F_WRLCK); errno != 0 {
		e.t.Skipf("the file system has no leases: %v", errno)
	}
	return release
}

// nextPushed returns the text under each of the next diagnostics that differ from the given ones.
func (e *editor) nextPushed(d *document, before ...string) []string {
	e.t.Helper()
	for {
		published, err := d.Pushed(e.ctx)
		e.must(err)
		var marked []string
		for _, f := range published.Diagnostics {
			marked = append(marked, d.Text[d.Offset(f.Range.Start):d.Offset(f.Range.End)])
		}
		if before == nil || !slices.Equal(marked, before) {
			return marked
		}
	}
}

func (e *editor) wantNextPushed(d *document, before []string, want ...string) []string {
	e.t.Helper()
	got := e.nextPushed(d, before...)
	if !slices.Equal(got, want) {
		e.t.Fatalf("diagnostics on %q, want %q", got, want)
	}
	return got
}

func (e *editor) hoverAtOnce(d *document, text string) string {
	var hover struct{ Contents struct{ Value string } }
	e.call("textDocument/hover", on(d, text), &hover)
	return hover.Contents.Value
}

func (e *editor) completeAtOnce(d *document, text string) (offered string, isIncomplete bool) {
	var list struct {
		IsIncomplete bool
		Items        []completion
	}
	e.call("textDocument/completion", d.At(strings.Index(d.Text, text)+1), &list)
	return labels(list.Items), list.IsIncomplete
}

const (
	stillReading = "still being read"
	bannerTwice  = "banner: a\nbanner: b\n"

	// overridingApplication lists the file that the test opens, and makes its "workers" valid.
	overridingApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: far}
spec:
  source:
    path: charts/web
    helm:
      valueFiles: [values-far.yaml]
      parameters: [{name: workers, value: "4"}]
`
)

func TestAnswersWhileTheWorkspaceIsScanned(t *testing.T) {
	e := launch(t)
	e.write("far/away/app.yaml", overridingApplication)
	e.write("charts/web/values-far.yaml", "")
	release := e.hold("far/away/app.yaml")
	e.initialize(pushing, nil, e.root)

	// By its folder alone, the file would be blamed for its "workers".
	d := e.open("charts/web/values-far.yaml", quotedWorkers+bannerTwice+badMemory)
	shown := e.wantNextPushed(d, nil, "banner")
	for range 20 { // Requests that have to wait must not hold up the others.
		e.Ask("textDocument/documentSymbol", d.Params(nil))
	}
	wantAll(t, e.hoverAtOnce(d, "workers"), "Processes in each pod", stillReading)
	if offered, isIncomplete := e.completeAtOnce(d, "workers"); !strings.Contains(offered, "logLevel") || !isIncomplete {
		t.Errorf("offered %q, incomplete: %t", offered, isIncomplete)
	}
	// The settings above a file are known at once.
	listed := e.open(prod, "replicas: 3\n")
	wantAll(t, e.hoverAtOnce(listed, "replicas"), "How many pods", "common.yaml", stillReading)
	listed.Close()

	release()
	e.wantNextPushed(d, shown, "banner", "512MB")
	if hover := e.hover(d, "workers"); !strings.Contains(hover, "app.yaml") {
		t.Errorf("the hover after the scan is:\n%s", hover)
	}
}

func TestWhatMayBeATemplateRaisesNoAlarmWhileTheWorkspaceIsScanned(t *testing.T) {
	e := launch(t)
	const template = "%{ if large }\nreplicas: 5\n%{ else }\nreplicas: 1\n%{ endif }\n"
	e.write("charts/web/values-far.yaml", template)
	e.write("far/main.tf", `resource "helm_release" "web" {
  name   = "web"
  chart  = "../charts/web"
  values = [templatefile("../charts/web/values-far.yaml", { large = true })]
}`)
	release := e.hold("far/main.tf")
	e.initialize(pushing, nil, e.root)
	d := e.open("charts/web/values-far.yaml", template)
	e.wantNextPushed(e.open(prod, bannerTwice), nil, "banner")
	release()
	e.wantNextPushed(d, nil)
}

func TestPullWaitsForTheScan(t *testing.T) {
	e := launch(t)
	e.write("far/away/app.yaml", overridingApplication)
	e.write("charts/web/values-far.yaml", "")
	release := e.hold("far/away/app.yaml")
	e.initialize(pulling, nil, e.root)
	d := e.open("charts/web/values-far.yaml", quotedWorkers+badMemory)
	pull := e.Ask("textDocument/diagnostic", d.Params(nil))
	wantAll(t, e.hoverAtOnce(d, "workers"), stillReading)
	release()
	var report struct{ Items []lspclient.Diagnostic }
	e.must(e.Reply(e.ctx, pull, &report))
	if got := errorsIn(d, report.Items); !slices.Equal(got, []string{"512MB"}) {
		t.Errorf("errors on %q", got)
	}
}

func TestAnswersWhileChildrenAreSearched(t *testing.T) {
	e := launch(t)
	e.write("charts/apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n")
	e.write("charts/apps/values.yaml", "{}\n")
	e.write("charts/apps/templates/app.yaml", overridingApplication+"# {{ .Files.Get \"note.txt\" }}\n")
	e.write("charts/apps/note.txt", "Only loading the chart reads this file.")
	e.write("charts/web/values.schema.json", `{"required": ["workers"]}`)
	e.write("charts/web/values.yaml", "# -- Shown on the front page.\nbanner: welcome\nreplicas: 1\nresources: {}\npodAnnotations: {}\n")
	e.write("charts/web/values-far.yaml", "")
	release := e.hold("charts/apps/note.txt")
	e.initialize(pushing, nil, e.root)

	// The settings declare this file's release, so no app of apps can change its findings.
	declared := e.open(prod, "workers: 1\n"+badMemory)
	e.wantNextPushed(declared, nil, "512MB")

	// This one lacks "workers" only until its Application is found.
	d := e.open("charts/web/values-far.yaml", bannerTwice+badMemory)
	shown := e.wantNextPushed(d, nil, "banner")
	wantAll(t, e.hoverAtOnce(d, "banner: b"), "Shown on the front page", stillReading)
	if offered, _ := e.completeAtOnce(d, "banner"); !strings.Contains(offered, "replicas") {
		t.Errorf("offered %q", offered)
	}

	release()
	e.wantNextPushed(d, shown, "banner", "512MB")
}
