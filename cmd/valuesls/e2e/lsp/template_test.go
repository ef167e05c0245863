package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const (
	storeDeployment = "store/templates/deployment.yaml"
	storeHelpers    = "store/templates/_helpers.tpl"
	storeSecret     = "store/templates/secret.yaml"
	storeIngress    = "store/templates/ingress.yaml"
	storeNotes      = "store/templates/NOTES.txt"
	storeDatabase   = "store/charts/database/templates/configmap.yaml"
)

// startAuthoring starts a server whose workspace is a copy of testdata/authoring.
func startAuthoring(t *testing.T, capabilities string) *editor {
	e := launch(t)
	e.must(os.RemoveAll(e.root))
	e.must(os.Rename(harness.Copy(t, "authoring"), e.root))
	e.initialize(capabilities, nil, e.root)
	return e
}

// openAt opens a saved file, and returns the position of the | in a piece of its text.
func (e *editor) openAt(name, piece string) (*document, object) {
	e.t.Helper()
	d := e.open(name, e.read(e.path(name)))
	start := strings.Index(d.Text, strings.Replace(piece, "|", "", 1))
	if start < 0 {
		e.t.Fatalf("%s lacks %q", name, piece)
	}
	return d, d.At(start + strings.Index(piece, "|"))
}

// places asks for locations, and gives each as its file and the text that it covers.
func (e *editor) places(method string, at object) string {
	e.t.Helper()
	var found []lspclient.Location
	at["context"] = object{"includeDeclaration": true}
	e.call(method, at, &found)
	var places []string
	for _, l := range found {
		name, err := filepath.Rel(e.root, e.pathOf(l.URI))
		e.must(err)
		places = append(places, filepath.ToSlash(name)+" "+e.textAt(l))
	}
	return strings.Join(places, ", ")
}

func TestHoverInTemplates(t *testing.T) {
	e := startAuthoring(t, pulling)
	for _, c := range []struct {
		file, at string
		want     []string
	}{
		{storeDeployment, "replicas }}", []string{"replicas: integer, default 1", "How many pods", "spec.replicas"}},
		{storeDeployment, "global.region", []string{"global: object"}},
		{storeDeployment, "region }}", []string{"global.region: string, default north"}},
		{storeDeployment, `logLevel"`, []string{"The least severe message", "One of info, warn"}},
		{storeDeployment, `size"`, []string{"db.size", "default 2", "The size of the disk"}},
		{storeDeployment, "number", []string{"ports.admin.number", "containerPort"}},
		{storeDeployment, "store.image", []string{"named template", "The address of an image."}},
		{storeDeployment, "Name }}", []string{".Release.Name", "The name of the release."}},
		{storeHelpers, "tag", []string{"image.tag", "The version of the image.", "Also stands for sidecar.tag"}},
		{storeHelpers, "user", []string{"auth.user"}},
		{storeIngress, "host }}", []string{"ingress.hosts[0].host", "if ingress.enabled is true"}},
		{storeNotes, "user", []string{"auth.user"}},
		{storeDatabase, "size |", []string{"db.size", "The size of the disk", "data.size"}},
		{storeDatabase, "region |", []string{"global.region: string, default north"}},
	} {
		wantAll(t, e.hover(e.open(c.file, e.read(e.path(c.file))), c.at), c.want...)
	}
	secret := e.hover(e.open(storeSecret, e.read(e.path(storeSecret))), "password |")
	if wantAll(t, secret, "auth.password", "stringData.password"); strings.Contains(secret, "changeme") {
		t.Errorf("the hover shows a password:\n%s", secret)
	}
	broken := e.open(storeNotes, "\ufeff{{ with .Values.image }}\r\né {{ .tag }} {{ if ")
	wantAll(t, e.hover(broken, "tag"), "image.tag")
}

func TestNavigationInTemplates(t *testing.T) {
	e := startAuthoring(t, pulling)
	for _, c := range []struct{ method, file, at, want string }{
		{"definition", storeSecret, "$auth.pass|word", "store/values.yaml password"},
		{"definition", storeDeployment, `"log|Level"`, `store/values.schema.json "logLevel"`},
		{"definition", storeDatabase, ".Values.si|ze", "store/charts/database/values.yaml size, store/values.yaml size"},
		{"definition", storeHelpers, ".image.t|ag", "store/values.yaml tag, store/values.yaml tag"},
		{"definition", storeDeployment, `include "store.im|age"`, storeHelpers + " store.image"},
		{"definition", storeDeployment, "ki|nd", ""},
		{"references", storeHelpers, `define "store.im|age"`, storeDeployment + " store.image, " + storeDeployment + " store.image"},
		{"references", storeNotes, "us|er", storeNotes + " user, " + storeHelpers + " user, " + storeSecret + " user, " +
			"store/values.yaml user, helmfile.yaml user, main.tf user"},
	} {
		if _, at := e.openAt(c.file, c.at); e.places("textDocument/"+c.method, at) != c.want {
			t.Errorf("%s at %s: got %q, want %q", c.method, c.at, e.places("textDocument/"+c.method, at), c.want)
		}
	}
}

func TestCompletionInTemplates(t *testing.T) {
	e := startAuthoring(t, pulling)
	const image = "repository tag"
	for _, c := range []struct{ file, typed, want string }{
		{storeNotes, "{{ .Values.image.| }}", image},
		{storeNotes, "a: {{ .Values.image.t|\nb: {{ .Release.Name }}\n", image},
		{storeNotes, "\ufeff# é😀\r\n{{- if and (not (.Values.image.|\r\nb: c\r\n", image},
		{storeNotes, "{{ with .Values.image }}{{ if true }}{{ .|", image},
		{storeNotes, "{{ $i := .Values.image }}{{ range list 1 }}{{ $i.| }}{{ end }}", image},
		{storeNotes, "{{ with .Values.auth }}{{ $.Values.image.|}}{{ end }}", image},
		{storeNotes, "{{ if }}{{ .Values.image.|", image},
		{storeNotes, `{{ index .Values "image" "|`, image},
		{storeNotes, `{{ dig "image" "|" "none" .Values.AsMap }}`, image},
		{storeNotes, "{{ range .Values.ingress.hosts }}{{ .| }}{{ end }}", "host path"},
		{storeNotes, "{{ range $p := .Values.ports }}{{ $p.| }}{{ end }}", "number"},
		{storeNotes, "{{ .|", "Capabilities Chart Files Release Subcharts Template Values"},
		{storeNotes, "{{ .Template.|", "BasePath Name"},
		{storeNotes, `{{ include "store.|`, "store.image store.unused"},
		{storeNotes, "{{/* .Values.| */}}", ""},
		{storeNotes, "{{ .Release.Name }}.Values.|", ""},
		{storeHelpers, `{{ define "store.image" }}{{ .image.| }}{{ end }}`, image},
		{storeHelpers, `{{ define "store.image" }}{{ .|`, "image"},
		{storeHelpers, `{{ define "new" }}{{ .context.Values.image.|`, image},
		{storeDatabase, "{{ .Values.service.|", "port"},
		{"store/templates/new.yaml", "{{ .Values.image.|", image},
	} {
		d := e.open(c.file, strings.Replace(c.typed, "|", "", 1))
		if got := labels(e.complete(d, strings.Index(c.typed, "|"))); got != c.want {
			t.Errorf("%q: got %q, want %q", c.typed, got, c.want)
		}
		d.Close()
	}

	d := e.open(storeNotes, "{{ .Values.repl | toYa }}")
	for _, label := range []string{"toYaml", "replicas"} {
		items := e.complete(d, strings.Index(d.Text, label[:4])+2)
		i := slices.IndexFunc(items, func(item completion) bool { return item.Label == label })
		if i < 0 {
			t.Fatalf("%s is not among %s", label, labels(items))
		}
		d.Apply([]lspclient.TextEdit{items[i].TextEdit})
	}
	if want := "{{ .Values.replicas | toYaml }}"; d.Text != want {
		t.Errorf("got %q, want %q", d.Text, want)
	}
}

func TestADotOpensAListOnlyInTemplates(t *testing.T) {
	e := startAuthoring(t, pulling)
	for file, text := range map[string]string{storeNotes: "{{ .Values.", "envs/prod.yaml": "logLevel: a."} {
		at := e.open(file, text).At(len(text))
		at["context"] = object{"triggerKind": 2, "triggerCharacter": "."}
		var list struct{ Items []completion }
		if e.call("textDocument/completion", at, &list); (len(list.Items) > 0) != (file == storeNotes) {
			t.Errorf("%s: got %q", file, labels(list.Items))
		}
	}
}
