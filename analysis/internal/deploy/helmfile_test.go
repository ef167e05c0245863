package deploy_test

import (
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

func helmfile(body string) string {
	return "releases:\n  - name: a\n    chart: ./chart\n" + indent(body, 4)
}

func TestHelmfile(t *testing.T) {
	runToolCases(t, "helmfile.yaml", []toolCase{
		{
			name: "files", text: helmfile("values: ['env/{{ .Release.Name }}.yaml', v.yaml.gotmpl]\nsecrets: [secrets.yaml]"),
			want: "a chart {'a':'file','c':1} b? p?", feeders: []string{"env/a.yaml", "v.yaml.gotmpl", "secrets.yaml"},
			files: tree{"v.yaml.gotmpl": "b: {{ env \"}}\" | quote }}\nc: 1", "secrets.yaml": "p: ENC[AES256_GCM,data:x]\nsops:\n  mac: ENC[x]"},
		},
		{name: "references", text: helmfile("values:\n- a: ref+vault://x\nset:\n- {name: b, file: x}"), want: "a chart {} a? b?"},
		{name: "unknown file", text: helmfile("values: ['{{ env `A` }}.yaml']"), want: "a chart {} ..."},
		{name: "optional file", text: helmfile("missingFileHandler: Warn\nvalues: [gone.yaml]"), want: "a chart {}"},
		{
			name: "repositories", want: "https://example.com web 1.10 {}\noci://example.com/a web {}\n{}\n{}",
			files: tree{"base.yaml": "repositories: [{name: r, url: 'https://example.com'}]"},
			text: "bases: [base.yaml]\nrepositories:\n- {name: o, url: example.com, oci: true}\n---\n" +
				"releases:\n- {chart: r/web, version: 1.10}\n- chart: o/a/web\n- {chart: r/web, version: '{{ .Values.v }}'}\n- chart: ./env",
		},
		{
			name: "templates", want: "a chart {'a':'file','b':'file'}\nb chart {'a':'file','b':'file'}",
			text: "templates:\n  t: &t {chart: ./chart, values: [env/a.yaml]}\nreleases:\n- {name: a, inherit: [{template: t}]}\n- {name: b, <<: *t}",
		},
	})
	runToolCases(t, "helmfile.d/web.yaml.gotmpl", []toolCase{{
		name: "template", want: "a chart {'b':1} a?\nb chart {'c':1} ...\nb chart {'c':2} ...",
		text: "releases:\n- name: a\n  chart: ../chart\n  values:\n  - a: {{ .Values.a }}\n    b: 1\n- name: b\n  chart: ../chart\n  values:\n  - c: 1\n  {{ if .x }}\n  - c: 2\n  {{ end }}\n",
	}})
}

func TestHelmfileEdits(t *testing.T) {
	const a, b = "  - name: a\n    value: \"2\"\n", "  - name: b\n    value: 1\n"
	runYAMLEdits(t, "helmfile.yaml", helmfile, []yamlEdit{
		{name: "only entry", key: "a", changes: changes{set("a", "2")}, before: "set:\n" + a, after: "setString:\n" + a},
		{name: "one of two", key: "a", changes: changes{set("a", "2")}, before: "set:\n" + a + b, after: "set:\n" + b + "setString:\n" + a},
		{name: "joins others", key: "a", changes: changes{set("a", "2")}, before: "set:\n" + a + "setString:\n" + b, after: "setString:\n" + b + a},
		{name: "moveToValues", key: "a", changes: changes{set("a", 2.0)}, before: "values:\n  - v.yaml\nset:\n" + a, after: "values:\n  - v.yaml\n  - a: 2"},
		{name: "moveToValues into a map", key: "a", changes: changes{set("a", 0.5)}, before: "values:\n  - c: 1\nset:\n" + a + b, after: "values:\n  - c: 1\n    a: 0.5\nset:\n" + b},
		{name: "secrets would win", key: "a", changes: changes{set("a", 0.5)}, before: "secrets: [v.yaml]\nset:\n" + a},
		{name: "inline", key: "id", changes: changes{set("id", "0129")}, before: "values:\n  - id: 0129", after: "values:\n  - id: \"0129\""},
		{name: "escaped twice", before: "set:\n  - name: a\n    value: x\\,y", after: "set:\n  - name: a\n    value: x,y"},
		{name: "empty", before: "set:\n  - name: a\n    value: \"\"", after: "values:\n  - a: \"\""},
	})
}

func TestMergedValuesAgreeWithHelmfile(t *testing.T) {
	w := open(t, tree{
		"chart/templates/values.yaml": "kind: Values\nvalues: {{ toJson .Values }}\nkinds:\n" +
			"{{- range $key, $value := .Values }}\n  {{ quote $key }}: {{ kindOf $value }}\n{{- end }}\n",
		"env/1.yaml": "fileWord: yes\nmap: {a: 1, b: 1}\nlist: [{a: 1}, {a: 2}]\nbeaten: 1\nempty: kept",
		"env/2.yaml": "map: {b: 2}\nfloat: 2",
		"helmfile.yaml": helmfile(`values:
  - env/1.yaml
  - env/2.yaml
  - inlineWord: yes
    on: off
    truth: True
    octal: 0755
    account: 012345678901
    version: 1.10
    map: {c: 3}
setString:
  - {name: beaten, value: 3}
  - {name: strings, values: [1, x]}
set:
  - {name: beaten, value: 2}
  - {name: int, value: "2"}
  - {name: fraction, value: 1.10}
  - {name: word, value: no}
  - {name: bool, value: "true"}
  - {name: commas, value: "{a,b=c}"}
  - {name: 'dotted\.key', value: 'a\\b'}
  - {name: "list[1].b", value: 3}
  - {name: empty, value: ""}
  - {name: items, values: [1, "x,y", 1.5, true]}`),
	}, deploy.Options{})
	theirs, ours := yamldoc.Parse(runHelmfile(t)).Documents[0].Root, w.release("helmfile.yaml").Values(release.Helm3)
	if !values.Equal(theirs.Child("values").Value, ours) {
		t.Errorf("helmfile gives\n%s\nand we give\n%s", show(theirs.Child("values").Value.(values.Map)), show(ours))
	}
	for _, kind := range theirs.Child("kinds").Children {
		if _, isInt := ours[kind.KeyText].(int64); isInt != (kind.Text == "int64") {
			t.Errorf("helmfile makes %s of %s, and we %T", kind.Text, kind.KeyText, ours[kind.KeyText])
		}
	}
}
