package lsp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const twoReleases = `releases:
  - {name: shop, chart: charts/web, values: [deploy/common.yaml, deploy/prod.yaml]}
  - {name: cache, chart: charts/web/charts/cache, values: [deploy/common.yaml]}
`

// lens returns the command of a document's only code lens, or nil.
func (e *editor) lens(d *document) object {
	e.t.Helper()
	var lenses []struct{ Command object }
	if e.call("textDocument/codeLens", d.Params(nil), &lenses); len(lenses) == 0 {
		return nil
	}
	return lenses[0].Command
}

func (e *editor) wantLens(d *document, title string) {
	e.t.Helper()
	if got, _ := e.lens(d)["title"].(string); got != title {
		e.t.Errorf("the lens is %q, want %q", got, title)
	}
}

func (e *editor) follow(d *document, name string) {
	e.t.Helper()
	var readers []struct{ ID, Name string }
	e.command("valuesls.readers", object{"uri": d.URI}, &readers)
	for _, r := range readers {
		if r.Name == name {
			e.command("valuesls.follow", object{"uri": d.URI, "release": r.ID}, nil)
			return
		}
	}
	e.t.Fatalf("%s is not among %+v", name, readers)
}

func (e *editor) previewOf(d *document, view string) (text string) {
	e.t.Helper()
	e.command("valuesls.preview", object{"uri": d.URI, "view": view}, &text)
	return text
}

func (e *editor) hintsOf(d *document) string {
	e.t.Helper()
	var hints []struct{ Label string }
	e.call("textDocument/inlayHint", d.Params(object{"range": lspclient.Range{End: d.Position(len(d.Text))}}), &hints)
	return fmt.Sprint(hints)
}

// answerWith answers each question with the title, or with the range that holds it.
func (e *editor) answerWith(title string) {
	e.Answer("window/showMessageRequest", func(params json.RawMessage) any {
		var question struct{ Actions []struct{ Title string } }
		if err := json.Unmarshal(params, &question); err != nil || len(question.Actions) > 10 {
			e.t.Errorf("cannot answer %s: %v", params, err)
		}
		for _, a := range question.Actions {
			if first, last, isRange := strings.Cut(a.Title, " … "); a.Title == title || (isRange && first <= title && title <= last) {
				return object{"title": a.Title}
			}
		}
		return nil
	})
}

func wantNone(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in:\n%s", part, text)
	}
}

func TestFollowingARelease(t *testing.T) {
	e := launch(t)
	e.write(".valuesls.yaml", twoReleases)
	e.initialize(`{"textDocument": {"diagnostic": {}}, "workspace": {"codeLens": {"refreshSupport": true}}}`, nil, e.root)
	e.wantLens(e.open(prod, "replicas: 3\n"), "")
	d := e.open(common, e.read(e.path(common)))
	e.wantLens(d, "2 releases: choose one to follow")
	wantNone(t, e.hintsOf(d), "overridden")

	e.follow(d, "shop")
	e.await("workspace/codeLens/refresh", "")
	e.wantLens(d, "Following shop, one of 2 releases")
	wantAll(t, e.hintsOf(d), "overridden by", "prod.yaml")
	wantAll(t, e.hover(d, "replicas"), "Deployment shop")

	e.follow(d, "cache")
	wantNone(t, e.hover(d, "replicas"), "Deployment shop")
	wantAll(t, e.previewOf(d, "manifests"), "Release cache")
	wantNone(t, e.previewOf(d, "manifests"), "Release shop")
	d.Replace(0, 0, quotedWorkers+"lifetime: 1h\n\n")
	offered := labels(e.complete(d, strings.Index(d.Text, "\n\n")+1))
	wantNone(t, offered, "banner")
	wantAll(t, e.previewOf(d, "diff"), `+  lifetime: "1h"`)
	wantNone(t, e.previewOf(d, "diff"), "shop")
	e.wantErrors(d, `"4"`) // which only shop refuses

	settings := e.open(".valuesls.yaml", "# moved\n"+twoReleases)
	e.wantLens(d, "Following cache, one of 2 releases")
	replace(settings, "name: cache", "name: cach")
	e.wantLens(d, "2 releases: choose one to follow")
	replace(settings, "name: cach", "name: cache")
	e.wantLens(d, "Following cache, one of 2 releases")

	e.command("valuesls.follow", object{"uri": d.URI, "release": ""}, nil)
	wantAll(t, labels(e.complete(d, strings.Index(d.Text, "\n\n")+1)), "banner")
	wantAll(t, e.previewOf(d, "values"), "Release cache", "Release shop")
	unknown := object{"command": "valuesls.follow", "arguments": []object{{"uri": d.URI, "release": "gone"}}}
	wantCode(t, e.Call(e.ctx, "workspace/executeCommand", unknown, nil), -32803)
}

func TestChoosingAmongManyReleases(t *testing.T) {
	e := launch(t)
	settings := "releases:\n"
	for i := range 300 {
		settings += fmt.Sprintf("  - {name: shop-%03d, chart: charts/web, values: [deploy/common.yaml]}\n", i)
	}
	e.write(".valuesls.yaml", settings)
	e.initialize(pulling, nil, e.root)
	d := e.open(common, "replicas: 2\n")
	for _, step := range []struct{ answer, lens string }{
		{"shop-299", "Following shop-299, one of 300 releases"},
		{"cancel", "Following shop-299, one of 300 releases"},
		{"All releases", "300 releases: choose one to follow"},
		{"shop-123", "Following shop-123, one of 300 releases"},
	} {
		e.answerWith(step.answer)
		e.call("workspace/executeCommand", e.lens(d), nil)
		e.wantLens(d, step.lens)
	}
	wantAll(t, e.previewOf(d, "manifests"), "name: shop-123")
	if actions := e.actions(d, object{"only": []string{"source.choose"}}); len(actions) != 1 || actions[0].Command["command"] != "valuesls.follow" {
		t.Errorf("a client without code lenses got %+v", actions)
	}
}

func TestOtherReleasesOfAFileKeepTheirHover(t *testing.T) {
	e := start(t, pulling)
	d := e.open("helmfile.yaml", `releases:
  - name: one
    chart: ./charts/web
    values:
      - replicas: 1
  - name: two
    chart: ./charts/web
    values:
      - workers: 2
`)
	e.follow(d, "one")
	wantAll(t, e.hover(d, "workers"), "Deployment two")
	wantAll(t, e.hintsOf(d), "{same as the default} {same as the default}")
	wantNone(t, e.previewOf(d, "manifests"), "two")
}
