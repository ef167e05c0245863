package lsp

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

func TestLifecycle(t *testing.T) {
	e := launch(t)
	wantCode(t, e.Call(e.ctx, "textDocument/hover", object{}, nil), -32002)
	e.initialize(pushing, nil, e.path("deleted"), e.root)
	wantCode(t, e.Call(e.ctx, "initialize", object{}, nil), -32600)
	wantCode(t, e.Call(e.ctx, "textDocument/moniker", object{}, nil), -32601)
	e.call("shutdown", nil, nil)
	wantCode(t, e.Call(e.ctx, "textDocument/hover", object{}, nil), -32600)
	e.Notify("exit", nil)
	e.must(e.Wait(e.ctx))
}

func TestExitWithoutShutdownFails(t *testing.T) {
	e := start(t, pushing)
	e.Notify("exit", nil)
	if exit, ok := errors.AsType[*exec.ExitError](e.Wait(e.ctx)); !ok || exit.ExitCode() != 1 {
		t.Errorf("got %v, want exit code 1", exit)
	}
}

func TestServerAnswersAndExitsWhenItsInputEnds(t *testing.T) {
	e := launch(t)
	id := e.Ask("initialize", object{"capabilities": object{}})
	e.must(e.CloseInput())
	e.must(e.Reply(e.ctx, id, nil))
	e.must(e.Wait(e.ctx))
}

func TestEmptyLuaTablesCountAsObjects(t *testing.T) {
	e := launch(t)
	e.initialize(`{"window": [], "textDocument": {"hover": [], "diagnostic": {}}}`, object{"links": []string{}}, e.root)
	e.wantErrors(e.open(prod, quotedWorkers), `"4"`)
}

func TestMalformedMessagesLoseNothing(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, quotedWorkers)
	e.Write(lspclient.Frame(`{"jsonrpc": "2.0", "id": `) + lspclient.Frame(`{"id": "a"}`) + "Content-Length: many\r\n\r\n")
	e.Notify("$/unknown", nil)
	e.Notify("textDocument/didChange", object{"textDocument": 1})
	e.Notify("textDocument/didChange", d.Params(object{"contentChanges": []any{nil}}))
	e.Notify("textDocument/didOpen", nil)
	for _, method := range []string{"textDocument/hover", "textDocument/diagnostic", "textDocument/codeAction", "workspace/executeCommand"} {
		for _, params := range []any{nil, []int{1}, object{}, object{"textDocument": "x"}} {
			wantCode(t, e.Call(e.ctx, method, params, nil), -32602)
		}
	}
	wantCode(t, e.Call(e.ctx, "textDocument/hover", d.Params(object{"position": object{"line": -1}}), nil), -32602)
	e.call("textDocument/hover", d.Params(object{"position": object{"line": 1 << 30, "character": 1 << 30}}), nil)
	e.wantErrors(d, `"4"`)
}

func TestBurstEndsOnTheLastVersion(t *testing.T) {
	for name, capabilities := range map[string]string{"push": pushing, "pull": pulling} {
		t.Run(name, func(t *testing.T) {
			e := start(t, capabilities)
			d := e.open(prod, "workers: 1\n")
			var asked []int64
			for i := range 5000 {
				replace(d, "1", "x")
				if i%2 == 0 && name == "pull" {
					asked = append(asked, e.Ask("textDocument/diagnostic", d.Params(nil)))
				} else {
					asked = append(asked, e.Ask("textDocument/hover", d.At(0)))
				}
				replace(d, "x", "1")
			}
			d.Replace(len(d.Text), len(d.Text), badMemory)
			for _, id := range asked {
				err := e.Reply(e.ctx, id, nil)
				if refusal, ok := errors.AsType[*lspclient.Error](err); !ok || refusal.Code != -32801 && refusal.Code != -32802 {
					e.must(err)
				}
			}
			if name == "pull" {
				e.wantErrors(d, "512MB")
			} else {
				e.awaitErrors(d, "512MB")
			}
		})
	}
}

func TestNothingWaitsForARender(t *testing.T) {
	e := start(t, modern)
	e.spin()
	d := e.open(prod, "spin: true\n"+quotedWorkers+"logLevel: \n")
	pull := e.Ask("textDocument/diagnostic", d.Params(nil))
	e.await("$/progress", "Checking prod.yaml")

	var hover struct{ Contents struct{ Value string } }
	e.call("textDocument/hover", on(d, "workers"), &hover)
	wantAll(t, hover.Contents.Value, "Processes in each pod.")
	if got := labels(e.complete(d, len(d.Text)-1)); !strings.Contains(got, "debug") {
		t.Errorf("the completions are %s", got)
	}
	if actions := e.actions(d, object{"only": []string{"source.fixAll"}, "triggerKind": 2}); len(actions) > 0 {
		t.Errorf("a save that ran out of time got %+v", actions)
	}

	// The pull can be cancelled only if it is still unanswered.
	e.Notify("$/cancelRequest", object{"id": pull})
	wantCode(t, e.Reply(e.ctx, pull, nil), -32800)
}

func TestWorkspaceFoldersComeAndGo(t *testing.T) {
	e := launch(t)
	e.initialize(pulling, nil)
	e.write("charts/web/values-test.yaml", "")
	d := e.open("charts/web/values-test.yaml", badMemory)
	e.wantErrors(d, "512MB")

	folders := []object{{"uri": lspclient.URI(e.root), "name": "root"}}
	var charts []string
	e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folders, "removed": []object{}}})
	e.command("valuesls.charts", object{"uri": d.URI}, &charts)
	wantAll(t, strings.Join(charts, " ")+" ", "/charts/web ")
	e.wantErrors(d, "512MB")

	e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{}, "removed": folders}})
	if e.command("valuesls.charts", object{"uri": d.URI}, &charts); len(charts) > 0 {
		t.Errorf("without a folder there are the charts %q", charts)
	}
}

func TestSettings(t *testing.T) {
	e := launch(t)
	e.write("charts/web/templates/version.yaml",
		`{{ if and .Values.banner (semverCompare "<1.25-0" .Capabilities.KubeVersion.Version) (eq .Values.banner "new") }}{{ fail "too old" }}{{ end }}`)
	e.initialize(modern, object{"kubeVersion": "1.24"}, e.root)
	d := e.open(prod, "banner: new\n")
	if len(errorsIn(d, e.pull(d))) != 1 {
		t.Fatal("kubeVersion was not used")
	}
	e.Configure(object{"kubeVersion": "1.30", "fixOnSave": "yes"})
	e.await("window/showMessage", "fixOnSave must be true or false")
	e.wantErrors(d)

	e.Configure(object{"kubeVersion": "1.30", "helmVersion": 2})
	e.await("window/showMessage", "must be 3 or 4")
	e.wantErrors(d)
}

func TestLinkingAFileToAChart(t *testing.T) {
	e := start(t, pulling)
	e.write("elsewhere/mine.yaml", "")
	d := e.open("elsewhere/mine.yaml", quotedWorkers)
	e.wantErrors(d)
	e.Configure(object{"links": object{d.URI: lspclient.URI(e.path("charts/web"))}})
	e.wantErrors(d, `"4"`)

	var result struct {
		Releases []struct {
			Chart   string
			Checked bool
		}
	}
	e.command("valuesls.releases", object{"uri": d.URI}, &result)
	if len(result.Releases) != 1 || result.Releases[0].Chart != "web 1.0.0" || !result.Releases[0].Checked {
		t.Errorf("got %+v", result)
	}
}
