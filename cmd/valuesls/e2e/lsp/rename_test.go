package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

// rename returns the lines that a rename changes, each after the name of its file.
func (e *editor) rename(file, piece, name string) (lines []string, err error) {
	d, at := e.openAt(file, piece)
	defer d.Close()
	at["newName"] = name
	var edit struct {
		Changes map[string][]lspclient.TextEdit
	}
	if err := e.Call(e.ctx, "textDocument/rename", at, &edit); err != nil {
		return nil, err
	}
	for uri, edits := range edit.Changes {
		before := e.read(e.pathOf(uri))
		changed := e.Open(uri, before)
		changed.Apply(edits)
		changed.Close()
		was := strings.Split(before, "\n")
		for i, line := range strings.Split(changed.Text, "\n") {
			if line != was[i] {
				lines = append(lines, filepath.Base(e.pathOf(uri))+": "+strings.TrimSpace(line))
			}
		}
	}
	slices.Sort(lines)
	return lines, nil
}

func TestRename(t *testing.T) {
	e := startAuthoring(t, pulling)
	for _, c := range []struct {
		from [][2]string // files, with a piece of text that holds the cursor
		want string
	}{
		{[][2]string{{"store/values.yaml", "repl|icas"}, {"envs/prod.yaml", "repl|icas"}, {"main.tf", "repl|icas"},
			{storeDeployment, ".repl|icas"}, {"store/values.schema.json", `["repl|icas`}}, `
deployment.yaml: replicas: {{ .Values.NEW }}
main.tf: values = [yamlencode({ NEW = 2, global = { region = "south" } })]
prod.yaml: NEW: 3 # for the sale
values.schema.json: "NEW": { "type": "integer" },
values.schema.json: "minReplicas": { "$ref": "#/properties/NEW" },
values.schema.json: "required": ["NEW", "image"],
values.yaml: NEW: 1`},
		{[][2]string{{"helmfile.yaml", "auth.us|er"}, {"store/values.schema.json", `"us|er"`}}, `
NOTES.txt: Log in as {{ .Values.auth.NEW }}.
_helpers.tpl: {{ with .Values.auth }}{{ .NEW }}{{ end }}
helmfile.yaml: - name: auth.NEW
main.tf: name  = "auth.NEW"
secret.yaml: user: {{ get $auth "NEW" | quote }}
values.schema.json: "properties": { "password": { "type": "string" }, "NEW": { "type": "string" } }
values.yaml: NEW: admin`},
		{[][2]string{{storeSecret, "$auth.pass|word"}}, `
prod.yaml: NEW: s3cr3t-pw
secret.yaml: password: {{ $auth.NEW | quote }}
values.schema.json: "properties": { "NEW": { "type": "string" }, "user": { "type": "string" } }
values.schema.json: "required": ["NEW"],
values.yaml: # auth.NEW -- The password of the administrator.
values.yaml: NEW: changeme`},
		{[][2]string{{"store/values.yaml", "\nim|age:"}}, `
deployment.yaml: image: {{ include "store.image" (dict "image" .Values.NEW) }}
values.schema.json: "required": ["replicas", "NEW"],
values.yaml: ## @param NEW.repository Where the image is kept.
values.yaml: ## @param NEW.tag The version of the image.
values.yaml: NEW:`},
		{[][2]string{{storeDatabase, ".si|ze"}, {"envs/prod.yaml", "si|ze"}}, `
configmap.yaml: size: {{ .Values.NEW | quote }}
deployment.yaml: - --database={{ .Values.dbService.port }}/{{ index .Values "db" "NEW" }}
prod.yaml: NEW: 10
values.yaml: NEW: 1
values.yaml: NEW: 2`},
		{[][2]string{{"store/charts/database/values.yaml", "po|rt"}, {storeDeployment, "dbService.po|rt"}}, `
configmap.yaml: port: {{ .Values.service.NEW | quote }}
deployment.yaml: - --database={{ .Values.dbService.NEW }}/{{ index .Values "db" "size" }}
values.yaml: NEW: 5432`},
		{[][2]string{{"store/charts/database/values.yaml", "serv|ice"}}, `
Chart.yaml: - child: NEW
configmap.yaml: port: {{ .Values.NEW.port | quote }}
values.yaml: NEW:`},
		{[][2]string{{"store/values.yaml", "withData|base"}}, `
Chart.yaml: condition: db.enabled,NEW
values.yaml: NEW: true`},
		{[][2]string{{"store/values.yaml", "reg|ion"}, {storeDatabase, ".reg|ion"}}, `
configmap.yaml: region: {{ .Values.global.NEW | quote }}
deployment.yaml: - --region={{ .Values.global.NEW }}
main.tf: values = [yamlencode({ replicas = 2, global = { NEW = "south" } })]
values.yaml: NEW: north`},
		{[][2]string{{"store/values.yaml", "greet|ing"}}, `
values.yaml: NEW: hello
values.yaml: banner: "greeting: {{ .Values.NEW }}"`},
		{[][2]string{{"store/ci/ingress-values.yaml", "{ho|st"}}, `
ingress-values.yaml: - {NEW: ci.example.com, path: /ci}
ingress.yaml: - host: {{ .NEW }}
values.yaml: - NEW: a.example.com
values.yaml: - NEW: b.example.com`},
		{[][2]string{{storeDeployment, "$port.num|ber"}}, `
deployment.yaml: - {name: {{ $name }}, containerPort: {{ $port.NEW }}}
ingress.yaml: backend: {service: {name: store, port: {number: {{ $.Values.ports.web.NEW }}}}}
values.yaml: NEW: 80
values.yaml: NEW: 81`},
	} {
		for _, from := range c.from {
			lines, err := e.rename(from[0], from[1], "NEW")
			if got := "\n" + strings.Join(lines, "\n"); got != c.want {
				t.Errorf("from %q: got %v%s\nwant%s", from, err, got, c.want)
			}
		}
	}
}

func TestRenameIsRefusedWithTheReason(t *testing.T) {
	e := startAuthoring(t, pulling)
	refused := func(file, piece, name, reason string) {
		t.Helper()
		if lines, err := e.rename(file, piece, name); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s to %s: got %q and %v, want %q", piece, name, lines, err, reason)
		}
	}
	refused("store/values.yaml", "lim|its", "most", "limits cannot be renamed: deployment.yaml:25 takes all of resources (toYaml | nindent)")
	refused("store/values.yaml", "we|b:", "http", "deployment.yaml:22 ranges over ports")
	refused("store/values.yaml", "num|ber", "port", "deployment.yaml:23 reads ports.*.number: start from there")
	refused("store/values.yaml", "ta|g: v1", "version", "_helpers.tpl:5 also reads sidecar.tag")
	refused("store/values.yaml", "greet|ing", "banner", "banner is taken")
	refused("store/values.yaml", "greet|ing", "logLevel", "logLevel is taken")
	refused("store/values.yaml", "repl|icas", "pod-count", "a template cannot write .pod-count")
	refused("store/values.yaml", "repl|icas", "a.b", "must be one key")
	refused("store/values.yaml", "\nd|b:", "sql", "db is the name of a subchart")
	refused(storeDeployment, "ki|nd", "sort", "there is no key")

	e.write("store/charts/database-1.0.0.tgz", e.pack("store/charts/database"))
	refused("envs/prod.yaml", "si|ze", "gigabytes", "database-1.0.0.tgz, a packed or downloaded chart")
	refused("store/values.yaml", "reg|ion", "zone", "database-1.0.0.tgz, a packed or downloaded chart")

	e.must(os.WriteFile(e.path("envs/prod.yaml"), []byte("replicas: 3\nauth: [\n"), 0o644))
	refused("store/values.yaml", "greet|ing", "welcome", "has a syntax error")
}

func TestPrepareRename(t *testing.T) {
	e := startAuthoring(t, `{"textDocument": {"diagnostic": {}, "rename": {"prepareSupport": true}}}`)
	if options, _ := e.offered["renameProvider"].(object); options["prepareProvider"] != true {
		t.Errorf("the server offers %v", e.offered["renameProvider"])
	}
	for _, c := range []struct{ file, at, want string }{
		{"main.tf", "auth.us|er", "user"},
		{"store/values.schema.json", `"pass|word"`, "password"},
		{storeSecret, `"us|er"`, "user"},
		{"envs/prod.yaml", "s3c|r3t", ""},
	} {
		var prepared struct {
			Range       lspclient.Range
			Placeholder string
		}
		d, at := e.openAt(c.file, c.at)
		e.call("textDocument/prepareRename", at, &prepared)
		if got := d.Text[d.Offset(prepared.Range.Start):d.Offset(prepared.Range.End)]; got != c.want || prepared.Placeholder != c.want {
			t.Errorf("at %s: got %q and %q, want %q", c.at, got, prepared.Placeholder, c.want)
		}
	}
}
