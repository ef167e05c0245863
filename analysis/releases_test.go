package analysis_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func wantSummary(t *testing.T, p *project, file, want string) {
	t.Helper()
	if got := p.summary(file); got != want {
		t.Errorf("%s: found %q, want %q\n%s", file, got, want, messages(p.check(file)))
	}
}

func TestDemo(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	p.copy("demo", "../testdata/demo")
	wantSummary(t, p, "demo/values-prod.yaml", "1 error needs-number; 4 error needs-number; 8 error needs-string")
	wantSummary(t, p, "demo/values.yaml", "")
}

func TestLayers(t *testing.T) {
	p := newProject(t, map[string]string{
		".valuesls.yaml": "releases:\n  - {name: eu, chart: ./shop, values: [common.yaml, eu.yaml]}\n  - {name: us, chart: ./shop, values: [common.yaml, us.yaml]}\n",
		"common.yaml":    "workers: \"2\"\ningress:\n  enabled: true\nreplicaCount: \"2\"\n",
		"eu.yaml":        "ingress:\n  host: eu.example.com\nworkers: 3\n",
		"us.yaml":        "ingress:\n  host: us.example.com\n",
	}, analysis.Options{})
	wantSummary(t, p, "common.yaml", "1 error needs-number; 4 information loose-number")
	wantSummary(t, p, "eu.yaml", "")
	found := p.check("common.yaml").Diagnostics
	if !slices.Equal(found[0].Releases, []string{"us"}) || !slices.Equal(found[1].Releases, []string{"eu", "us"}) {
		t.Errorf("the findings hold for %v and %v", found[0].Releases, found[1].Releases)
	}
	p.edit("us.yaml", "workers: 1\n")
	wantSummary(t, p, "common.yaml", "3 error missing-value; 4 information loose-number")
}

func TestKeyThatAnotherReleaseReads(t *testing.T) {
	files := miniChart("colour: red", configMap("a: {{ .Values.colour }}"))
	files[".valuesls.yaml"] = "releases:\n  - {name: a, chart: ./shop, values: [all.yaml]}\n  - {name: b, chart: ./mini, values: [all.yaml]}\n"
	files["all.yaml"] = "colour: blue\nworkers: 2\nnobody: 1\n"
	wantSummary(t, newProject(t, files, analysis.Options{}), "all.yaml", "3 warning unread-key")
}

// The same key needs opposite types in two charts, so neither fix may be offered.
func TestFixThatBreaksAnotherRelease(t *testing.T) {
	files := miniChart("workers: x", configMap("a: {{ .Values.workers | b64enc }}"))
	files[".valuesls.yaml"] = "releases:\n  - {name: a, chart: ./shop, values: [all.yaml]}\n  - {name: b, chart: ./mini, values: [all.yaml]}\n"
	files["all.yaml"] = "workers: \"2\"\n"
	p := newProject(t, files, analysis.Options{})
	wantSummary(t, p, "all.yaml", "1 error needs-number")
	if fixed := p.fixAll("all.yaml", true); fixed != files["all.yaml"] {
		t.Errorf("it was changed to %q", fixed)
	}
}

func TestIntegerFromSet(t *testing.T) {
	p := newProject(t, nil, analysis.Options{Chart: "shop", Set: []string{"workers=2"}})
	wantSummary(t, p, "--set", "1 error number-kind")
	d := p.check("--set").Diagnostics[0]
	fixes := p.fixes(d)
	if !strings.Contains(d.Message, "int64") || len(fixes) != 1 || fixes[0].Preferred {
		t.Fatalf("%s: %+v", d.Message, fixes)
	}
	const template = "shop/templates/deployment.yaml"
	cured := p.applied(template, fixes[0].Edits)
	if p.edit(template, cured); !strings.Contains(cured, "gt (.Values.workers | int) 1 ") {
		t.Errorf("the template became:\n%s", cured)
	}
	wantSummary(t, p, "--set", "")
}

func TestHelm4(t *testing.T) {
	p := newProject(t, nil, analysis.Options{HelmVersion: 4})
	p.edit(override, "resources:\n  limit: {cpu: \"1\"}\n---\nworkers: \"2\"\n")
	wantSummary(t, p, override, "2 error unknown-field; 4 error needs-number")

	// Only Helm 3 keeps a null of the chart's own.
	files := miniChart("labels: {a: null}", configMap(`{{- if hasKey .Values.labels "a" }}{{ fail "a is there" }}{{ end }}`, "b: c"))
	files["mini/values-prod.yaml"] = "{}"
	wantSummary(t, newProject(t, files, analysis.Options{HelmVersion: 4}), "mini/values-prod.yaml", "")
	wantSummary(t, newProject(t, files, analysis.Options{HelmVersion: 3}), "mini/values-prod.yaml", "1 information missing-value")
}

func TestKubeVersion(t *testing.T) {
	files := miniChart("", configMap(`{{- if semverCompare "<1.30-0" .Capabilities.KubeVersion.Version }}{{ fail "too old" }}{{ end }}`, "b: c"))
	files["mini/values-prod.yaml"] = "{}"
	wantSummary(t, newProject(t, files, analysis.Options{}), "mini/values-prod.yaml", "")
	wantSummary(t, newProject(t, files, analysis.Options{Chart: "mini", KubeVersion: "1.29"}), "mini/values-prod.yaml", "1 error missing-value")
}

func TestOwnDefaults(t *testing.T) {
	files := miniChart("host: ''\nsize: large\nport: 80\nold: 1\n", configMap(`a: {{ required "set host" .Values.host }}`, "b: {{ .Values.port }}", "c: {{ .Values.size }}"))
	files["mini/values.schema.json"] = `{"required": ["token"], "properties": {"size": {"enum": ["S", "L"]}}}`
	wantSummary(t, newProject(t, files, analysis.Options{}), "mini/values.yaml",
		"1 information missing-value; 1 information missing-value; 2 error invalid-choice; 3 error lost-quotes; 4 hint unused-default")
}

func TestSubcharts(t *testing.T) {
	sub := miniChart("exports: {data: {size: 1}}\nport: 80", configMap("a: {{ .Values.port | quote }}", "b: {{ .Values.global.zone | b64enc }}"))
	sub["mini/values.schema.json"] = `{"properties": {"port": {"type": "integer"}}}`
	p := newProject(t, map[string]string{
		"top/Chart.yaml": "apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies:\n" +
			"  - {name: mini, version: 1.x, alias: one, import-values: [data]}\n  - {name: mini, version: 1.x, alias: two, tags: [extra]}\n",
		"top/values.yaml":           "global: {zone: a}\ntags: {extra: false}\n",
		"top/templates/main.yaml":   configMap("a: {{ gt .Values.size 1.0 | quote }}"),
		"top/charts/mini-1.0.0.tgz": archive(t, sub),
	}, analysis.Options{})
	const file = "top/values-prod.yaml"
	p.edit(file, "one:\n  port: \"81\"\ntwo:\n  port: \"82\"\nglobal:\n  zone: 1\nsize: \"2\"\n")
	wantSummary(t, p, file, "2 error needs-integer; 6 error needs-string; 7 error needs-number")

	proof := p.check(file).Diagnostics[0].Related[0]
	if text, err := p.Snapshot().Text(proof.Path); err != nil || string(text[proof.Start:proof.End]) != `"port"` {
		t.Errorf("the proof is at %+v: %v", proof, err)
	}
	p.edit(file, "tags:\n  extra: true\ntwo:\n  port: \"82\"\n")
	wantSummary(t, p, file, "4 error needs-integer")
}

func TestMissingDependency(t *testing.T) {
	files := miniChart("id: x", configMap("a: {{ .Values.id }}"))
	files["mini/Chart.yaml"] += "dependencies:\n  - {name: lib, version: 2.x, repository: https://charts.example.com}\n"
	files["mini/templates/uses.yaml"] = configMap(`a: {{ include "lib.name" . }}`, "b: {{ .Values.lib.nested.key }}")
	files["mini/values-prod.yaml"] = "lib:\n  anything: 1\nid: 5\n"
	p := newProject(t, files, analysis.Options{})
	wantSummary(t, p, "mini/values-prod.yaml", "1 information missing-dependency; 3 error lost-quotes")
	if r := p.check("mini/values-prod.yaml"); !r.Partial || !r.Fetchable || !strings.Contains(messages(r), "helm dependency update") {
		t.Errorf("the report is %+v", r)
	}

	// A chart of that name in the workspace stands in for it only if this Git repository is its publisher's.
	files["lib/Chart.yaml"] = "apiVersion: v2\nname: lib\nversion: 2.1.0\ntype: library\n"
	files["lib/values.yaml"] = "nested: {key: x}\n"
	files["lib/templates/_lib.tpl"] = `{{ define "lib.name" }}name{{ end }}`
	files[".git/config"] = "[remote \"origin\"]\n  url = git@github.com:other/charts.git\n"
	wantSummary(t, newProject(t, files, analysis.Options{}), "mini/values-prod.yaml", "1 information missing-dependency; 3 error lost-quotes")
	files[".git/config"] = "[remote \"origin\"]\n  url = git@github.com:example/charts.git\n"
	wantSummary(t, newProject(t, files, analysis.Options{}), "mini/values-prod.yaml", "2 warning unread-key; 3 error lost-quotes")

	// Or if the settings say so.
	delete(files, ".git/config")
	files[".valuesls.yaml"] = "sources: [{remote: 'https://charts.example.com', path: .}]\n"
	wantSummary(t, newProject(t, files, analysis.Options{}), "mini/values-prod.yaml", "2 warning unread-key; 3 error lost-quotes")
}

func TestLockFileDecidesTheVersion(t *testing.T) {
	files := miniChart("id: x", configMap("a: {{ .Values.id }}"))
	files["mini/Chart.yaml"] += "dependencies:\n  - {name: lib, version: 2.x, repository: https://charts.example.com}\n"
	for locked, want := range map[string]string{"2.3.4": "lib 2.3.4 is missing", "1.0.0": "lib 2.x is missing"} {
		files["mini/Chart.lock"] = "dependencies:\n  - {name: lib, version: " + locked + ", repository: https://charts.example.com}\n"
		if got := messages(newProject(t, files, analysis.Options{}).check("mini/values.yaml")); !strings.Contains(got, want) {
			t.Errorf("with %s locked: %s", locked, got)
		}
	}
}

func TestCRDSources(t *testing.T) {
	crd := newProject(t, nil, analysis.Options{}).text("shop/crds/backup.yaml")
	chart := miniChart("cpu: '1'", "apiVersion: example.com/v1\nkind: Backup\nmetadata: {name: b}\nspec:\n  limits: {{ toJson .Values }}\n")
	chart["mini/values-prod.yaml"] = "cpu: 4\n"
	for name, extra := range map[string]map[string]string{
		"rendered":  {"mini/templates/crd.yaml": strings.ReplaceAll(crd, "example.com", "other.io")},
		"workspace": {"cluster/crd.yaml": strings.ReplaceAll(crd, "example.com", "other.io")},
		"settings":  {".gitignore": "vendored\n", "vendored/crd.yaml": strings.ReplaceAll(crd, "example.com", "other.io"), ".valuesls.yaml": "crds: [vendored]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(extra, chart)
			extra["mini/templates/main.yaml"] = strings.ReplaceAll(chart["mini/templates/main.yaml"], "example.com", "other.io")
			wantSummary(t, newProject(t, extra, analysis.Options{}), "mini/values-prod.yaml", "1 error needs-string")
		})
	}
}

func TestSettingsChangeSeverities(t *testing.T) {
	p := newProject(t, map[string]string{
		".valuesls.yaml": "rules:\n  unread-key: error\noverrides:\n  - keys: [legacy]\n    rules: {unread-key: off}\n",
	}, analysis.Options{})
	p.edit(override, "legacy: 1\nstray: 1\n")
	wantSummary(t, p, override, "2 error unread-key")

	fixes := p.fixes(p.check(override).Diagnostics[0])
	p.edit(override, p.applied(override, fixes[len(fixes)-1].Edits))
	if wantSummary(t, p, override, ""); p.text(override) != "legacy: 1\n# valuesls: ignore=unread-key\nstray: 1\n" {
		t.Errorf("the file became %q", p.text(override))
	}
}

func TestSecretsAreNeverRepeated(t *testing.T) {
	files := miniChart("pin: ''\nlicence: ''\nenv: []\nauth: {token: ''}",
		configMap(`{{- if hasPrefix "bad" (toString .Values.auth.token) }}{{ fail (print "no: " .Values.auth.token) }}{{ end }}`, "t: {{ .Values.auth.token | quote }}",
			"{{- range .Values.env }}", "{{ .name }}: {{ .value }}", "{{- end }}")+
			"---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  a: {{ .Values.pin | b64enc | quote }}\nstringData:\n  b: {{ .Values.licence | quote }}\n")
	p := newProject(t, files, analysis.Options{})
	const file = "mini/values-prod.yaml"
	for _, text := range []string{"pin: 97531\n", "licence: 097531\n", "auth: {token: bad97531}\n", "auth: {token: 1.975310}\n", "env:\n- {name: DB_PASSWORD, value: 97531}\n"} {
		p.edit(file, text)
		found := p.check(file).Diagnostics
		if len(found) != 1 || !found[0].Sensitive {
			t.Fatalf("%s: found %+v", text, found)
		}
		shown := found[0].Message
		for _, fix := range p.fixes(found[0]) {
			shown += fix.Title
		}
		value, _ := p.Snapshot().Explain(t.Context(), found[0].Location, "", true)
		preview, _ := p.Snapshot().Preview(t.Context(), p.path(file), analysis.FinalValues)
		if shown += fmt.Sprint(value.Layers, value.Meaning, preview); strings.Contains(strings.ReplaceAll(shown, p.root, ""), "7531") {
			t.Errorf("%s is repeated in: %s", text, shown)
		}
	}
}

func TestKeyThatAHiddenReleaseMayRead(t *testing.T) {
	const listed = "releases:\n  - name: a\n    chart: ./shop\n    values: [all.yaml]\n"
	const hidden = "{{ if .Values.more }}\n  - name: b\n    chart: ./other\n    values: [all.yaml]\n{{ end }}\n"
	for helmfile, want := range map[string]string{listed: "1 warning unread-key; 2 warning unread-key", listed + hidden: "1 information unknown-value; 2 warning unread-key"} {
		p := newProject(t, map[string]string{"helmfile.yaml.gotmpl": helmfile, "all.yaml": "colour: blue\nworkerz: 2\n"}, analysis.Options{})
		wantSummary(t, p, "all.yaml", want)
	}
}
