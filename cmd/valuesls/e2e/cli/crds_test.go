package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// kilnChart returns a chart that prints its value "spec" as that of a Kiln, with the user's spec and catalogue.
func kilnChart(spec, catalog string) files {
	return files{
		".valuesls.yaml":          "version: 1\ncrdCatalog: '" + catalog + "'\n",
		"app/Chart.yaml":          "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"app/values.yaml":         "spec: {}\n",
		"app/templates/kiln.yaml": "apiVersion: example.com/v1\nkind: Kiln\nmetadata: {name: a}\nspec: {{ toJson .Values.spec }}\n",
		"app/values-prod.yaml":    "spec:\n  " + spec + "\n",
	}
}

// serveChanging serves, on loopback, the texts that are stored under their paths.
func serveChanging(t *testing.T) (*httptest.Server, *sync.Map) {
	served := new(sync.Map)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if text, ok := served.Load(req.URL.Path); ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, req)
		}
	}))
	t.Cleanup(server.Close)
	return server, served
}

func writeIn(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func catalogSchema(more string) string {
	return `{"type": "object", "properties": {"spec": {"type": "object", "additionalProperties": false, "properties": {` + more + `
		"port": {"oneOf": [{"type": "string"}, {"type": "integer"}]}, "heat": {"type": "integer", "maximum": 9},
		"glaze": {"type": "string", "enum": ["Matte", "Gloss"]},
		"extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "additionalProperties": false, "properties": {"a": {"type": "string"}}}}}}}`
}

func TestFetchFromCatalog(t *testing.T) {
	server, served := serveChanging(t)
	p := newProject(t, kilnChart("heat: hot", server.URL))
	p.run(0, "check").says("Not checked", "Kiln", "valuesls fetch")
	p.run(0, "fetch").says("Nothing to download.")
	p.run(0, "check").says("Not checked", "Kiln", "--crds").omits("valuesls fetch")

	served.Store("/example.com/kiln_v1.json", catalogSchema(""))
	p.run(0, "fetch").says("Downloaded 1 file.")
	p.run(0, "fetch").says("Nothing to download.").omits("Downloading")
	p.run(1, "check").says("values-prod.yaml:2:9: error")
	for spec, want := range map[string]string{
		"port: 80":      "no problems",
		"extra: {b: 1}": "no problems",
		"heat: 10":      "values-prod.yaml:2:9: warning",
		"glaze: matte":  "values-prod.yaml:2:10: warning",
		"galze: Matte":  "values-prod.yaml:2:3: warning",
		"glaze: Salt":   "Kiln spec.glaze is not checked",
		"door: open":    "Kiln spec.door is not checked",
	} {
		writeIn(t, p.dir, "app/values-prod.yaml", "spec:\n  "+spec+"\n")
		p.run(0, "check", "--helm-version=4", "app/values-prod.yaml").says(want)
	}

	writeIn(t, p.dir, "app/values-prod.yaml", "spec: {door: open}\n")
	served.Store("/example.com/kiln_v1.json", catalogSchema(`"door": {"type": "string"},`))
	p.run(0, "fetch").says("Downloaded 1 file.")
	p.run(0, "check", "--fail-unchecked")
}

func TestCatalogSetting(t *testing.T) {
	server, served := serveChanging(t)
	served.Store("/kiln-example-v1.json", catalogSchema(""))
	newProject(t, kilnChart("heat: hot", server.URL+"/{{ .ResourceKind }}{{.KindSuffix}}.json")).run(1, "check", "--download")
	newProject(t, kilnChart("heat: hot", "none")).run(0, "check", "--download").says("--crds").omits("Downloading", "valuesls fetch")
	server.Close()
	newProject(t, kilnChart("heat: hot", server.URL)).run(2, "fetch").says("cannot download the schema", "cannot be reached")
}

func TestCRDsOfDownloadedCharts(t *testing.T) {
	operator := func(version, properties string) string {
		return pack(files{
			"operator/Chart.yaml": "apiVersion: v2\nname: operator\nversion: " + version + "\n",
			"operator/templates/crd.yaml": `{{- if .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.com}
spec:
  group: example.com
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {` + properties + "}}}}\n{{- end }}\n",
		})
	}
	server, served := serveChanging(t)
	served.Store("/index.yaml", "entries:\n  operator:\n  - {version: 1.0.0, urls: [1.tgz]}\n  - {version: 2.0.0, urls: [2.tgz]}\n")
	served.Store("/1.tgz", operator("1.0.0", "heat: {type: integer, maximum: 9}"))
	served.Store("/2.tgz", operator("2.0.0", "heat: {type: integer, maximum: 19}"))
	p := newProject(t, kilnChart("heat: 15", "none"))
	pin := func(version string) {
		writeIn(t, p.dir, "values.yaml", "# valuesls: chart="+server.URL+"/operator@"+version+"\n")
		p.run(0, "fetch")
	}
	pin("2.0.0")
	p.run(0, "check", "--fail-unchecked", "app")
	pin("1.0.0")
	p.run(1, "check", "app").says("values-prod.yaml:2:9: error")

	// Without a pin, the newest download stands in, and may not be the cluster's.
	writeIn(t, p.dir, "values.yaml", "")
	p.run(0, "check", "--fail-unchecked", "app")
	writeIn(t, p.dir, "app/values-prod.yaml", "spec:\n  heat: 25\n")
	p.run(0, "check", "app").says("values-prod.yaml:2:9: warning")

	writeIn(t, p.dir, "Chart.yaml", "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{name: operator, version: 2.x, repository: '"+server.URL+"'}]\n")
	p.run(1, "check", "app").says("values-prod.yaml:2:9: error")
}
