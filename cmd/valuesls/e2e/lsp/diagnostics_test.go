package lsp

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

func TestPullingClientIsNeverPushedTo(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, quotedWorkers+badMemory)
	found := e.wantErrors(d, `"4"`, "512MB")
	wantAll(t, e.read(e.pathOf(found[1].CodeDescription.Href)), found[1].Code)
	if related := found[1].RelatedInformation; len(related) == 0 || e.pathOf(related[0].Location.URI) != e.path(template) {
		t.Errorf("the related information is %+v", related)
	}
	d.Close()
	e.wantErrors(d)
	if pushed := e.Drain("textDocument/publishDiagnostics"); len(pushed) > 0 || e.offered["diagnosticProvider"] == nil {
		t.Errorf("%d diagnostics were pushed; pulling is offered as %v", len(pushed), e.offered["diagnosticProvider"])
	}
}

func TestPushedDiagnosticsDoNotFlicker(t *testing.T) {
	e := start(t, pushing)
	if e.offered["diagnosticProvider"] != nil {
		t.Error("a client that cannot pull is offered it")
	}
	d := e.open(prod, badMemory)
	e.awaitErrors(d, "512MB")
	for _, line := range []string{"# é😀\n", "replicas: 4\n", quotedWorkers} {
		d.Replace(0, 0, line)
		e.awaitPushed(d, func(found []lspclient.Diagnostic) bool {
			if !slices.Contains(errorsIn(d, found), "512MB") {
				t.Errorf("after adding %q the errors are on %q", line, errorsIn(d, found))
			}
			return true
		})
	}
	replace(d, "512MB", "512Mi")
	e.awaitErrors(d, `"4"`)

	d.Close()
	d.Version = 0
	e.awaitErrors(d)
}

func TestQuickDiagnosticsComeWhileARenderRuns(t *testing.T) {
	e := start(t, `{"window": {"workDoneProgress": true}}`)
	e.spin()
	d := e.open(prod, "spin: true\n")
	e.await("$/progress", "begin")
	d.Replace(0, 0, quotedWorkers)
	e.awaitErrors(d, `"4"`)
}

func TestPositionEncodings(t *testing.T) {
	for encoding, want := range map[string]int{"utf-16": 23, "utf-8": 26} {
		t.Run(encoding, func(t *testing.T) {
			e := start(t, `{"general": {"positionEncodings": ["utf-32", "`+encoding+`"]}, "textDocument": {"diagnostic": {}}}`)
			d := e.open(prod, "{banner: é😀, workers: 4}")
			at := lspclient.Position{Character: want}
			change := object{"range": lspclient.Range{Start: at, End: at}, "text": "x"}
			e.Notify("textDocument/didChange", object{"textDocument": object{"uri": d.URI, "version": 2}, "contentChanges": []object{change}})
			if found := e.pull(d); e.offered["positionEncoding"] != encoding || len(found) != 1 || found[0].Range.Start != at {
				t.Errorf("in %v got %+v", e.offered["positionEncoding"], found)
			}
		})
	}
}

func TestDiagnosticsKeepTheClientsSpellingOfAURI(t *testing.T) {
	e := start(t, pushing)
	e.write("charts/web/values-a+b@c.yaml", "")
	e.awaitErrors(e.Open("file://"+e.path("charts/web/values-a+b@c.yaml"), quotedWorkers), `"4"`)
}

func TestOtherBuffersGetNothing(t *testing.T) {
	e := start(t, pulling)
	for _, d := range []*document{
		e.Open("untitled:values.yaml", "a: ["),
		e.Open("git:"+e.path(prod), quotedWorkers),
		e.open(".github/workflows/ci.yaml", "on: push\njobs: {a: 1, a: 2}\n"),
		e.open("main.tf", "variable \"workers\" {}\n"),
		e.open(prod, e.read(e.path(prod))),
	} {
		if found := e.pull(d); len(found) > 0 {
			t.Errorf("%s got %+v", d.URI, found)
		}
		for _, method := range []string{"hover", "completion", "definition", "documentSymbol"} {
			e.call("textDocument/"+method, d.At(0), nil)
		}
	}
}

func TestEditingOneLayerRefreshesAnother(t *testing.T) {
	e := start(t, pushing)
	lower := e.open(common, badMemory)
	e.awaitErrors(lower, "512MB")
	upper := e.open(prod, "resources:\n  limits:\n    memory: 1Gi\n")
	e.awaitErrors(lower)
	upper.Close()
	e.awaitErrors(lower, "512MB")
}

func TestUnsavedTemplatesAndConfigurationCount(t *testing.T) {
	e := start(t, pushing)
	d := e.open(prod, "banner: 5\n")
	e.awaitErrors(d)
	replace(e.open(template, e.read(e.path(template))), " | quote", "")
	e.awaitErrors(d, "5")
	replace(e.open(".valuesls.yaml", e.read(e.path(".valuesls.yaml"))), ", deploy/prod.yaml", "")
	e.awaitErrors(d)
}

func TestChangesOnDiskAreNoticedWithoutWatching(t *testing.T) {
	e := start(t, pushing)
	d := e.open(prod, "banner: 5\n")
	e.awaitErrors(d)
	e.write(template, strings.Replace(e.read(e.path(template)), " | quote", "", 1))
	e.awaitErrors(d, "5")

	e.must(os.Rename(e.path("charts"), e.path("../charts")))
	e.awaitPushed(d, func(found []lspclient.Diagnostic) bool {
		return len(found) == 1 && !slices.Contains(errorsIn(d, found), "5")
	})
	e.must(os.Rename(e.path("../charts"), e.path("charts")))
	e.awaitErrors(d, "5")
}

func TestPullingAgainSeesTheDisk(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, "banner: 5\n")
	e.wantErrors(d)
	e.write(template, strings.Replace(e.read(e.path(template)), " | quote", "", 1))
	e.wantErrors(d, "5")
}

func TestPullingClientIsAskedToRefresh(t *testing.T) {
	e := start(t, modern)
	e.await("client/registerCapability", "didChangeWatchedFiles")
	d := e.open(prod, "banner: 5\n")
	e.wantErrors(d)
	e.await("workspace/diagnostic/refresh", "")
	e.await("workspace/inlayHint/refresh", "")

	e.write(template, strings.Replace(e.read(e.path(template)), " | quote", "", 1))
	e.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": lspclient.URI(e.path(template)), "type": 2}}})
	e.await("workspace/diagnostic/refresh", "")
	e.wantErrors(d, "5")
}
