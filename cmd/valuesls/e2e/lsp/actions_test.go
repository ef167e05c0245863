package lsp

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
	"github.com/valuesls/valuesls/internal/gittest"
)

func wantText(t *testing.T, d *document, want string) {
	t.Helper()
	if d.Text != want {
		t.Errorf("the text is %q, want %q", d.Text, want)
	}
}

func (e *editor) quickFixes(d *document, diagnostic lspclient.Diagnostic) []lspclient.Action {
	e.t.Helper()
	actions, err := d.QuickFixes(e.ctx, diagnostic)
	if err != nil || len(actions) == 0 {
		e.t.Fatalf("no fix for %+v: %v", diagnostic, err)
	}
	return actions
}

func TestQuickFix(t *testing.T) {
	for name, capabilities := range map[string]string{"plain": pulling, "modern": modern} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			d := e.open(prod, "\uFEFF# 日本\r\n{banner: é😀, workers: \"4\"}\r\n")
			fix := e.quickFixes(d, e.wantErrors(d, `"4"`)[0])[0]
			if changes := fix.Edit.DocumentChanges; !fix.IsPreferred || name == "modern" && *changes[0].TextDocument.Version != d.Version {
				t.Errorf("got %+v", fix)
			}
			d.Apply(fix.Edits(d.URI))
			wantText(t, d, "\uFEFF# 日本\r\n{banner: é😀, workers: 4}\r\n")
			e.wantErrors(d)
		})
	}
}

func TestIgnoringComesLast(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, badMemory)
	actions := e.quickFixes(d, e.wantErrors(d, "512MB")[0])
	d.Apply(actions[len(actions)-1].Edits(d.URI))
	wantAll(t, d.Text, "# valuesls: ignore=")
	e.wantErrors(d)
}

func TestFixAllAppliesOnlySafeFixes(t *testing.T) {
	e := start(t, modern)
	d := e.open(prod, quotedWorkers+badMemory+"replicas: \"2\"\n")
	for _, kind := range []string{"source.fixAll", "source.fixAll.valuesls"} {
		if actions := e.actions(d, object{"only": []string{kind}, "triggerKind": 1}); len(actions) != 1 || actions[0].Kind != "source.fixAll.valuesls" {
			t.Fatalf("for %s got %+v", kind, actions)
		}
	}
	if actions := e.actions(d, object{"only": []string{"source.fixAll.eslint", "source.fix"}}); len(actions) > 0 {
		t.Errorf("other kinds got %+v", actions)
	}
	d.Apply(e.actions(d, object{"only": []string{"source.fixAll"}, "triggerKind": 2})[0].Edits(d.URI))
	wantText(t, d, "workers: 4\n"+badMemory+"replicas: 2\n")

	broken := e.open(common, "workers: \"4\"\nbanner: [\n")
	if actions := e.actions(broken, object{"only": []string{"source.fixAll"}, "triggerKind": 1}); len(actions) > 0 {
		t.Errorf("a file with a syntax error got %+v", actions)
	}
}

func TestWillSaveWaitUntilIsOptIn(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, quotedWorkers)
	e.actions(d, object{"only": []string{"source.fixAll"}, "triggerKind": 1}) // so that no save runs out of time
	save := func(reason int) {
		var edits []lspclient.TextEdit
		e.call("textDocument/willSaveWaitUntil", d.Params(object{"reason": reason}), &edits)
		d.Apply(edits)
	}
	const manual, afterDelay = 1, 2
	save(manual)
	e.Configure(object{"fixOnSave": true})
	save(afterDelay)
	wantText(t, d, quotedWorkers)
	save(manual)
	wantText(t, d, "workers: 4\n")
}

func TestRemovingRedundantKeys(t *testing.T) {
	const redundant, only = "workers: 2\nreplicas: 3\n", "source.removeRedundant"
	t.Run("at once", func(t *testing.T) {
		e := start(t, pulling)
		d := e.open(prod, redundant)
		for _, action := range e.actions(d, object{"only": []string{only}}) {
			d.Apply(action.Edits(d.URI))
		}
		wantText(t, d, "replicas: 3\n")
	})
	t.Run("resolved", func(t *testing.T) {
		e := start(t, modern)
		d := e.open(prod, redundant)
		var offered []object
		e.call("textDocument/codeAction", d.Params(object{"range": lspclient.Range{}, "context": object{"only": []string{only}}}), &offered)
		if len(offered) != 1 || offered[0]["edit"] != nil {
			t.Fatalf("got %v", offered)
		}
		var resolved lspclient.Action
		e.call("codeAction/resolve", offered[0], &resolved)
		d.Apply(resolved.Edits(d.URI))
		wantText(t, d, "replicas: 3\n")
		wantCode(t, e.Call(e.ctx, "codeAction/resolve", offered[0], nil), -32801)
	})
}

func TestPreviews(t *testing.T) {
	e := start(t, modern)
	d := e.open(prod, "replicas: 7\n")
	for view, want := range map[string][]string{
		"manifests": {"kind: Deployment", "replicas: 7", "--log-level=warn"},
		"values":    {"logLevel: warn", "common.yaml"},
		"diff":      {"-  replicas: 3", "+  replicas: 7"},
	} {
		var text string
		e.command("valuesls.preview", object{"uri": d.URI, "view": view}, &text)
		wantAll(t, text, want...)
	}

	// An editor without a plugin gets there through a code action.
	e.call("workspace/executeCommand", e.actions(d, object{"only": []string{"source.preview"}})[0].Command, nil)
	_, address, _ := strings.Cut(e.await("window/showDocument", ""), `"uri":"`)
	address, _, _ = strings.Cut(address, `"`)
	wantAll(t, e.pathOf(address), e.cache)
	wantAll(t, e.read(e.pathOf(address)), "replicas: 7")
}

// serveChart moves the chart to a repository on loopback, and returns a values file's first line that names it.
func (e *editor) serveChart() (comment string, requests *atomic.Int32) {
	archive, requests := e.pack("charts/web"), new(atomic.Int32)
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/web-1.0.0.tgz" {
			_, _ = w.Write([]byte(archive))
		} else {
			http.NotFound(w, r)
		}
	}))
	e.t.Cleanup(repository.Close)
	return "# valuesls: chart=" + repository.URL + "/web-1.0.0.tgz\n", requests
}

func TestDownloadingOnRequest(t *testing.T) {
	e := start(t, modern)
	comment, requests := e.serveChart()
	e.Configure(object{"download": true}) // as a repository's own editor settings could
	d := e.open("remote/values.yaml", comment+badMemory)
	missing := e.pull(d)[0]
	download := e.quickFixes(d, missing)[0]
	if download.Title != "Download chart" || requests.Load() > 0 {
		t.Fatalf("got %+v after %d requests", download, requests.Load())
	}
	e.call("workspace/executeCommand", download.Command, nil)
	e.wantErrors(d, "512MB")

	replace(d, "1.0.0", "9.9.9")
	err := e.Call(e.ctx, "workspace/executeCommand", e.quickFixes(d, e.pull(d)[0])[0].Command, nil)
	wantCode(t, err, -32803)
}

func TestDownloadSettingWaitsForASave(t *testing.T) {
	e := launch(t)
	comment, requests := e.serveChart()
	e.initialize(pushing, object{"download": true}, e.root)
	d := e.open("remote/values.yaml", badMemory)
	d.Replace(0, 0, comment)
	e.awaitPushed(d, func(found []lspclient.Diagnostic) bool {
		return slices.ContainsFunc(found, func(f lspclient.Diagnostic) bool { return f.Code == "missing-chart" })
	})
	e.command("valuesls.releases", object{"uri": d.URI}, nil)
	if requests.Load() > 0 {
		t.Error("an address that is still being typed was contacted")
	}
	e.write("remote/values.yaml", d.Text)
	e.Notify("textDocument/didSave", d.Params(nil))
	e.awaitErrors(d, "512MB")
}

func TestValuesInsideTerraform(t *testing.T) {
	e := start(t, modern)
	const release = `resource "helm_release" "web" {
  name   = "web" # é😀
  chart  = "${path.module}/charts/web"
  values = [yamlencode({ workers = "4" })]
}
`
	d := e.open("main.tf", release)
	wantAll(t, e.hover(d, "workers"), "Processes in each pod.")
	want := strings.Replace(d.Text, `"4"`, "4", 1)
	d.Apply(e.quickFixes(d, e.wantErrors(d, `"4"`)[0])[0].Edits(d.URI))
	wantText(t, d, want)
}

func TestFixInATemplateThatIsNotOpen(t *testing.T) {
	e := start(t, modern)
	const name, text = "charts/web/templates/check.yaml", "# é😀 {{ if gt .Values.cores 1.0 }}many{{ end }}\n"
	e.write(name, "\uFEFF"+text)
	e.write("charts/web/values.yaml", e.read(e.path("charts/web/values.yaml"))+"cores: 1\n")
	d := e.open(prod, "cores: \"2\"\n")
	for _, action := range e.quickFixes(d, e.wantErrors(d, `"2"`)[0]) {
		if change := action.Edit.DocumentChanges[0]; e.pathOf(change.TextDocument.URI) == e.path(name) && change.TextDocument.Version == nil {
			opened := e.Open(change.TextDocument.URI, text) // an editor hides the byte order mark
			opened.Apply(change.Edits)
			wantAll(t, opened.Text, "# é😀 {{ if gt (.Values.cores | ", " }}many{{ end }}\n")
			e.wantErrors(d)
			return
		}
	}
	t.Error("no fix edits the template")
}

func TestDownloadingFromGit(t *testing.T) {
	e, repo := start(t, modern), gittest.Serve(t)
	if err := os.CopyFS(filepath.Join(repo.Dir, "web"), os.DirFS(e.path("charts/web"))); err != nil {
		t.Fatal(err)
	}
	repo.Commit(nil)
	e.write(".git/config", "[remote \"origin\"]\n  url = https://git.example.com/team/deploy.git\n")
	d := e.open("app.yaml", `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {namespace: shop}
  source:
    repoURL: `+repo.URL+`
    path: web
    helm:
      valuesObject: {workers: "4"}
`)
	download := e.quickFixes(d, e.pull(d)[0])[0]
	if download.Title != "Download chart" || repo.Requests.Load() > 0 {
		t.Fatalf("got %+v after %d requests", download, repo.Requests.Load())
	}
	e.call("workspace/executeCommand", download.Command, nil)
	e.wantErrors(d, `"4"`)
}
