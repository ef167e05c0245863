package lsp

import (
	"os"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

func TestOnlyPossibleValuesAreOfferedAChart(t *testing.T) {
	e := start(t, pulling)
	for _, c := range []struct {
		name, text string
		unlinked   bool
	}{
		{"envs/prod.yaml", quotedWorkers, true},
		{"envs/values.yaml", "unheardOf: 1\n", true},
		{"envs/new.yaml", "", true},
		{".github/workflows/new.yaml", "", false},
		{"envs/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n", false},
		{".github/workflows/ci.yaml", "on: push\njobs: {}\n", false},
		{"docker-compose.yaml", "services: {}\n", false},
		{"charts/web/Chart.yaml", e.read(e.path("charts/web/Chart.yaml")), false},
		{template, e.read(e.path(template)), false},
		{prod, quotedWorkers, false},
	} {
		d := e.open(c.name, c.text)
		var result struct{ Unlinked bool }
		e.command("valuesls.releases", object{"uri": d.URI}, &result)
		if lens := e.lens(d); result.Unlinked != c.unlinked || (lens != nil) != c.unlinked {
			t.Errorf("%s: unlinked is %t, and the lens %v", c.name, result.Unlinked, lens)
		}
	}
}

func TestLensNamesTheChartInAComment(t *testing.T) {
	e := start(t, pulling)
	d := e.open("envs/prod.yaml", "workers: \"4\"\r\n")
	e.answerWith("../charts/web")
	e.call("workspace/executeCommand", e.lens(d), nil)
	wantAll(t, e.await("workspace/applyEdit", d.URI), `"# valuesls: chart=../charts/web\r\n"`)
	d.Replace(0, 0, "# valuesls: chart=../charts/web\r\n")
	e.wantErrors(d, `"4"`)
	e.wantLens(d, "")
}

func TestLinkFollowsARename(t *testing.T) {
	e := launch(t)
	e.write("envs/prod.yaml", quotedWorkers)
	links := object{e.path("envs/prod.yaml"): e.path("charts/web")}
	e.initialize(pulling, object{"links": links}, e.root)
	for _, move := range []struct{ from, to, file string }{
		{"envs/prod.yaml", "envs/live.yaml", "envs/live.yaml"},
		{"envs", "stages", "stages/live.yaml"},
		{"charts", "helm", "stages/live.yaml"},
	} {
		e.must(os.Rename(e.path(move.from), e.path(move.to)))
		e.Notify("workspace/didRenameFiles", object{"files": []object{{"oldUri": lspclient.URI(e.path(move.from)), "newUri": lspclient.URI(e.path(move.to))}}})
		e.wantErrors(e.open(move.file, quotedWorkers), `"4"`)
	}
	e.Configure(object{"links": links, "kubeVersion": "1.33"})
	e.wantErrors(e.open("stages/live.yaml", quotedWorkers), `"4"`)
}

func TestAdviceNamesTheEditorsAction(t *testing.T) {
	e := start(t, pulling)
	comment, _ := e.serveChart()
	d := e.open("remote/values.yaml", comment+badMemory)
	missing := e.pull(d)[0]
	wantAll(t, missing.Message, `use the quick fix "`+e.quickFixes(d, missing)[0].Title+`"`)
	wantNone(t, missing.Message, "valuesls fetch")
}
