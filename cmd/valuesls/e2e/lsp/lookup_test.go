package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

type completion struct {
	Label    string
	TextEdit lspclient.TextEdit
}

// complete asks until the list is complete, as an editor does while the user types.
func (e *editor) complete(d *document, offset int) []completion {
	e.t.Helper()
	for {
		var list struct {
			IsIncomplete bool
			Items        []completion
		}
		if e.call("textDocument/completion", d.At(offset), &list); !list.IsIncomplete || len(list.Items) > 0 {
			return list.Items
		}
	}
}

func labels(items []completion) string {
	var all []string
	for _, item := range items {
		all = append(all, item.Label)
	}
	return strings.Join(all, " ")
}

// hover asks until the landings have been looked for.
func (e *editor) hover(d *document, text string) string {
	e.t.Helper()
	for {
		var hover struct{ Contents struct{ Value string } }
		if e.call("textDocument/hover", on(d, text), &hover); !strings.Contains(hover.Contents.Value, "Hover again") {
			return hover.Contents.Value
		}
	}
}

func TestHover(t *testing.T) {
	e := start(t, modern)
	d := e.open(prod, "replicas: 3\nbanner: \"`[x](y)\"\nresources:\n  limits:\n    memory: 512Mi\n")
	wantAll(t, e.hover(d, "replicas"), "**`replicas`**: integer, default `1`", "How many pods serve requests.",
		"Deployment shop `spec.replicas` ([deployment.yaml:6](file://", "Number of desired pods", "`3` (wins)", "common.yaml")
	wantAll(t, e.hover(d, "memory"), "536,870,912 bytes")
	wantAll(t, e.hover(d, "banner"), `\<b>front page\</b>, like this (https://`)
}

func TestHoverInPlainText(t *testing.T) {
	e := start(t, pulling)
	wantAll(t, e.hover(e.open(prod, "banner: hello\n"), "banner"), "banner: string, default welcome", "<b>front page</b>")
}

func TestCompletion(t *testing.T) {
	e := start(t, pulling)
	for _, c := range []struct{ typed, label, want string }{
		{"# é😀\r\nlogL|\r\nreplicas: 2\r\n", "logLevel", "# é😀\r\nlogLevel: \r\nreplicas: 2\r\n"},
		{"logLevel: d|\n", "debug", "logLevel: debug\n"},
		{"cache:\n  l|\n", "lifetime", "cache:\n  lifetime: \n"},
		{"resources:\n  lim|\n", "limits", "resources:\n  limits:"},
	} {
		d := e.open(prod, strings.Replace(c.typed, "|", "", 1))
		items := e.complete(d, strings.Index(c.typed, "|"))
		i := slices.IndexFunc(items, func(item completion) bool { return item.Label == c.label })
		if i < 0 {
			t.Errorf("%q offers %s", c.typed, labels(items))
		} else if d.Apply([]lspclient.TextEdit{items[i].TextEdit}); !strings.HasPrefix(d.Text, c.want) {
			t.Errorf("%q became %q", c.typed, d.Text)
		}
		d.Close()
	}
}

func TestASpaceCompletesOnlyAfterAKey(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, "cache:\n  \nlogLevel: \n")
	for before, want := range map[string]bool{"\n  ": false, "logLevel: ": true} {
		params := d.At(strings.Index(d.Text, before) + len(before))
		params["context"] = object{"triggerKind": 2, "triggerCharacter": " "}
		var list struct{ Items []completion }
		if e.call("textDocument/completion", params, &list); want != (len(list.Items) > 0) {
			t.Errorf("after %q got %q", before, labels(list.Items))
		}
	}
}

func (e *editor) locations(method string, params object) (names []string) {
	var found []lspclient.Location
	e.call(method, params, &found)
	for _, l := range found {
		names = append(names, filepath.Base(e.pathOf(l.URI)))
		wantAll(e.t, e.textAt(l), "replicas")
	}
	return slices.Sorted(slices.Values(names))
}

func TestDefinitionAndReferences(t *testing.T) {
	e := start(t, pulling)
	d := e.open(prod, e.read(e.path(prod)))
	if got, want := e.locations("textDocument/definition", d.At(0)), []string{"values.schema.json", "values.yaml"}; !slices.Equal(got, want) {
		t.Errorf("defined in %q, want %q", got, want)
	}
	params := d.At(0)
	params["context"] = object{"includeDeclaration": false}
	if got, want := e.locations("textDocument/references", params), []string{"common.yaml", "deployment.yaml", "values.yaml"}; !slices.Equal(got, want) {
		t.Errorf("referred to in %q, want %q", got, want)
	}
}

func TestDefinitionInsideAnArchive(t *testing.T) {
	e := launch(t)
	e.write("charts/web/charts/cache-2.0.0.tgz", e.pack("charts/web/charts/cache"))
	e.initialize(pulling, nil, e.root)
	d := e.open(prod, "cache:\n  lifetime: 1h\n")
	var found []lspclient.Location
	if e.call("textDocument/definition", on(d, "lifetime"), &found); len(found) != 1 {
		t.Fatalf("got %+v", found)
	}
	path := e.pathOf(found[0].URI)
	info, err := os.Stat(path)
	e.must(err)
	if e.textAt(found[0]) != "lifetime" || !strings.HasPrefix(path, e.cache) || info.Mode()&0o222 != 0 {
		t.Errorf("got %q in %s, with mode %v", e.textAt(found[0]), path, info.Mode())
	}
	if copied := e.pull(e.Open(found[0].URI, e.read(path))); len(copied) > 0 {
		t.Errorf("the copy got %+v", copied)
	}
}

type symbol struct {
	Name, ContainerName string
	Children            []symbol
}

func TestDocumentSymbols(t *testing.T) {
	t.Run("nested", func(t *testing.T) {
		e := start(t, modern)
		var got []symbol
		e.call("textDocument/documentSymbol", e.open(prod, badMemory+"' ': 1\n").Params(nil), &got)
		if len(got) != 2 || got[0].Children[0].Children[0].Name != "memory" || strings.TrimSpace(got[1].Name) == "" {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("flat", func(t *testing.T) {
		e := start(t, pulling)
		var got []symbol
		e.call("textDocument/documentSymbol", e.open(prod, badMemory).Params(nil), &got)
		if len(got) != 3 || got[2].Name != "memory" || got[2].ContainerName != "limits" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestInlayHints(t *testing.T) {
	e := start(t, pulling)
	d := e.open(common, "replicas: 2 # é\r\nlogLevel: warn\r\nworkers: 2\r\n")
	var hints []struct {
		Position lspclient.Position
		Label    string
	}
	e.call("textDocument/inlayHint", d.Params(object{"range": lspclient.Range{End: d.Position(len(d.Text))}}), &hints)
	if len(hints) != 2 || hints[0].Position != (lspclient.Position{Character: 15}) || hints[1].Position.Line != 2 {
		t.Fatalf("got %+v", hints)
	}
	wantAll(t, hints[0].Label, "overridden by", "prod.yaml")
	wantAll(t, hints[1].Label, "same as the default")
}
