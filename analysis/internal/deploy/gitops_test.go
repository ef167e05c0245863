package deploy_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

func indent(text string, spaces int) string {
	pad := strings.Repeat(" ", spaces)
	return pad + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+pad) + "\n"
}

func manifest(apiVersion, kind, name, body string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s", apiVersion, kind, name, body)
}

func applicationSpec(helm string) string {
	return "spec:\n  destination: {namespace: ns}\n  source:\n    repoURL: https://example.com/x.git\n    path: chart\n    helm:\n" + indent(helm, 6)
}

func application(helm string) string {
	return manifest("argoproj.io/v1alpha1", "Application", "app", applicationSpec(helm))
}

func helmRelease(spec string) string {
	return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app", "spec:\n"+indent(spec, 2))
}

const gitChart = "chart:\n  spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: x}}\n"

func configMap(name, text string) string {
	return manifest("v1", "ConfigMap", name, "data:\n  values.yaml: |\n"+indent(text, 4))
}

type toolCase struct {
	name, text, want, findings string
	files                      tree
	// feeders are other files that must get the same release.
	feeders []string
}

func runToolCases(t *testing.T, name string, cases []toolCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			files := tree{name: test.text, "chart/values.yaml": "a: default", "env/a.yaml": "a: file\nb: file"}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.summary(name), test.want)
			equal(t, w.findings(name), test.findings)
			for _, feeder := range test.feeders {
				equal(t, w.summary(feeder), test.want)
				if !strings.Contains(w.targets("."), feeder) {
					t.Errorf("%s is not among the targets %s", feeder, w.targets("."))
				}
			}
		})
	}
}

func TestArgoCD(t *testing.T) {
	app := func(spec string) string {
		return manifest("argoproj.io/v1alpha1", "Application", "app", "spec:\n  destination: {}\n"+indent(spec, 2))
	}
	runToolCases(t, "apps/app.yaml", []toolCase{
		{
			name: "order", feeders: []string{"env/a.yaml"}, want: "named ns chart {'a':'file','b':'inline','c':'1','d':'x,y','e':['x',1i]} f? g?",
			text: application(`releaseName: named
valueFiles: [values.yaml, ../env/a.yaml]
values: |
  b: inline
  c: inline
parameters:
- {name: c, value: "1", forceString: true}
- {name: c, value: "2"}
- {name: d, value: "x,y"}
- {name: e, value: "{x,1}"}
- {name: f, value: $ARGOCD_APP_NAME}
fileParameters: [{name: g, path: x}]`),
		},
		{
			name: "several sources", feeders: []string{"env/a.yaml"}, want: "app oci://example.com/charts web 1.10 {'a':'file','b':'file'} ...",
			text: app(`sources:
- {repoURL: example.com/charts, chart: web, targetRevision: "1.10", helm: {valueFiles: [within.yaml, $env/env/a.yaml]}}
- {repoURL: "https://example.com/x.git", ref: env}`),
		},
		{name: "plain manifests", text: app("source: {repoURL: x, path: env}")},
		{name: "plugin", text: app("source: {repoURL: x, path: chart, plugin: {}}")},
		{name: "another repository", text: app("source: {repoURL: x, path: other, helm: {valueFiles: [a.yaml]}}"), want: "app {} ...", findings: "missing-file information other"},
		{name: "missing file", text: application("valueFiles: [/gone.yaml]"), want: "app ns chart {} ...", findings: "missing-file information /gone.yaml"},
		{name: "optional file", text: application("valueFiles: [gone.yaml]\nignoreMissingValueFiles: true"), want: "app ns chart {}"},
		{name: "braces are for tpl", text: application("valuesObject: {a: '{{ .Release.Name }}'}"), want: "app ns chart {'a':'{{ .Release.Name }}'}"},
		{name: "another tool's template", text: application("valuesObject:\n  a: {{ x }}\n  b: 1"), want: "app ns chart {'b':1} a?"},
		{name: "folded", text: application("values: >-\n  a: 1\n\n  b: x\n  y"), want: "app ns chart {'a':1,'b':'x y'}"},
		{
			name: "template of a set", want: "ns chart {'b':1,'e':1} a? c? p? ...\nns chart {'b':1,'c':{'d':1},'e':1} a? p? ...",
			text: manifest("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n  goTemplate: true\n  template:\n    metadata: {name: '{{.name}}'}\n"+indent(applicationSpec(
				"values: |\n  a: {{ .x }}\n  b: 1\n  c:\n  {{- if .y }}\n    d: 1\n  {{- end }}\n  e: 1\nparameters: [{name: p, value: '{{ .z }}'}]"), 4)),
		},
		{
			name: "patch", want: "app ns chart {'a':1,'b':2} ...", files: tree{"base/app.yaml": application("valuesObject: {a: 1, b: 1}")},
			text: manifest("argoproj.io/v1alpha1", "Application", "app", "spec:\n  source:\n    helm:\n      valuesObject: {b: 2}"),
		},
		{name: "broken", text: application("valuesObject:\n  a: 1\n  b") + "  project: x\n", want: "app ns chart {'a':1} ...", findings: "yaml-syntax error b"},
	})
}

func TestFlux(t *testing.T) {
	source := func(kind, spec string) string {
		return manifest("source.toolkit.fluxcd.io/v1", kind, "src", "spec: "+spec)
	}
	const fromMap = gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]\n"
	runToolCases(t, "apps/app.yaml", []toolCase{
		{
			name: "repository", want: "shop-app shop https://example.com web 1.x {'b':1} a?",
			text:  helmRelease("targetNamespace: shop\nchart:\n  spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: src}}\nvalues:\n  a: \"${A:=1}\"\n  b: 1"),
			files: tree{"sources/a.yaml": source("HelmRepository", "{url: 'https://example.com/'}")},
		},
		{
			name: "OCI", want: "app oci://example.com/a web 1.0.0 {}",
			text: helmRelease("chartRef: {kind: OCIRepository, name: src}") + "---\n" + source("OCIRepository", "{url: 'oci://example.com/a/web', ref: {tag: 1.0.0}}"),
		},
		{
			name: "valuesFrom", want: "app chart {'a':1,'b':'secret','c':'inline','l':['?']} l[0]?",
			text:    helmRelease(gitChart + "valuesFrom:\n- {kind: ConfigMap, name: cm}\n- {kind: Secret, name: s, valuesKey: k}\nvalues: {c: inline}"),
			feeders: []string{"apps/cm.yaml", "apps/secret.yaml"},
			files: tree{
				"apps/cm.yaml": configMap("cm", "a: 1\nb: 1\nc: 1\nl: [${x}]"), "far/cm.yaml": configMap("cm", "a: far"),
				"apps/secret.yaml": manifest("v1", "Secret", "s", "data: {k: Yjogc2VjcmV0}"),
			},
		},
		{
			name: "generated", text: helmRelease(fromMap), want: "app chart {'a':'file','b':'file'}", feeders: []string{"env/a.yaml"},
			files: tree{"apps/kustomization.yaml": "configMapGenerator: [{name: cm, files: [values.yaml=../env/a.yaml]}]"},
		},
		{name: "absent", text: helmRelease(fromMap), want: "app chart {} ..."},
		{name: "ambiguous", text: helmRelease(fromMap), want: "app chart {} ...", files: tree{"a/cm.yaml": configMap("cm", "a: 1"), "b/cm.yaml": configMap("cm", "a: 2")}},
		{
			name: "encrypted", text: helmRelease(gitChart + "valuesFrom: [{kind: Secret, name: s}]"), want: "app chart {} ...",
			files: tree{"s.yaml": manifest("v1", "Secret", "s", "stringData:\n  values.yaml: ENC[AES256_GCM,data:x]")},
		},
		{
			name: "targetPath", want: "app chart {'a':2i,'b':'2'} c? d?",
			text: helmRelease(gitChart + `values: {d: 1}
valuesFrom:
- {kind: ConfigMap, name: cm, valuesKey: bare, targetPath: a}
- {kind: ConfigMap, name: cm, valuesKey: quoted, targetPath: b}
- {kind: Secret, name: absent, targetPath: c}
- {kind: ConfigMap, name: cm, valuesKey: bare, targetPath: d}`),
			files: tree{"cm.yaml": manifest("v1", "ConfigMap", "cm", `data: {bare: "2", quoted: "'2'"}`)},
		},
		{name: "base of a partial", text: helmRelease(gitChart), want: "app chart {}", files: tree{"prod/app.yaml": helmRelease("values: {a: 1}")}},
		{
			name: "partial", text: helmRelease("values: {a: 2, c: null}"), want: "app chart {'a':2,'b':1} c? ...",
			files: tree{"base/app.yaml": helmRelease(gitChart + "values: {a: 1, b: 1, c: 1}")},
		},
		{name: "listed as a patch", text: helmRelease(gitChart), want: "app chart {} ...", files: tree{"apps/kustomization.yaml": "patches: [{path: app.yaml}]"}},
	})
}

func TestOverlaysFeedOneBase(t *testing.T) {
	w := open(t, tree{
		"base/app.yaml": helmRelease(gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]"), "flux/gotk-components.yaml": "# Flux Version: v2.8.1\n" + configMap("x", ""),
		"dev/cm.yaml": configMap("cm", "a: dev"), "prod/cm.yaml": configMap("cm", "a: prod"), "other.yaml": configMap("other", "a: 1"),
	}, deploy.Options{})
	equal(t, w.summary("prod/cm.yaml"), "app chart {'a':'prod'}")
	equal(t, w.release("dev/cm.yaml").Target.Helm, release.Helm4)
	equal(t, w.targets("."), "base/app.yaml dev/cm.yaml prod/cm.yaml")
}

func TestKustomize(t *testing.T) {
	chart := func(more string) string {
		return "helmGlobals: {chartHome: .}\nhelmCharts:\n- name: chart\n  releaseName: r\n  valuesInline: {b: inline, c: inline}\n" + indent(more, 2)
	}
	runToolCases(t, "kustomization.yaml", []toolCase{
		{
			name: "override", text: chart("valuesFile: env/a.yaml\nadditionalValuesFiles: [more.yaml]"), files: tree{"more.yaml": "c: more"},
			want: "r chart {'a':'file','b':'inline','c':'more'}", feeders: []string{"env/a.yaml", "more.yaml"},
		},
		{name: "merge", text: chart("valuesFile: env/a.yaml\nvaluesMerge: merge"), want: "r chart {'a':'file','b':'file','c':'inline'}"},
		{name: "replace", text: chart("valuesFile: env/a.yaml\nvaluesMerge: replace"), want: "r chart {'b':'inline','c':'inline'}", findings: "ignored-values warning valuesFile"},
		{name: "remote", text: "namespace: ns\nhelmCharts: [{name: web, repo: 'oci://example.com', version: 1.0.0}]", want: "ns oci://example.com web 1.0.0 {}"},
		{name: "no charts", text: "resources: [\n"},
	})
}

type yamlEdit struct {
	name, before, after string // an empty after is a refusal
	key                 string // chooses the layer; without it, the first finding is fixed
	changes             changes
}

func runYAMLEdits(t *testing.T, name string, wrap func(string) string, edits []yamlEdit) {
	for _, test := range edits {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			t.Run(test.name, func(t *testing.T) {
				file := func(body string) string { return strings.ReplaceAll(wrap(body), "\n", lineEnd) }
				w := open(t, tree{name: file(test.before), "v.yaml": "a: 1"}, deploy.Options{})
				var (
					got string
					err error
				)
				if test.key == "" {
					got = w.applyFix(name)
				} else if got, err = w.edit(name, test.key, test.changes...); (err != nil) != (test.after == "") {
					t.Fatalf("got %v and\n%s", err, got)
				}
				if test.after != "" {
					equal(t, got, file(test.after))
					equal(t, w.findings(name), "")
				}
			})
		}
	}
}

func TestArgoCDEdits(t *testing.T) {
	const one = "parameters:\n  - name: a.b\n    value: \"2\"\n"
	runYAMLEdits(t, "app.yaml", application, []yamlEdit{
		{name: "force", key: "a.b", changes: changes{set("a.b", "2")}, before: one, after: one + "    forceString: true"},
		{name: "unforce", key: "a.b", changes: changes{set("a.b", int64(2))}, before: one + "    forceString: true", after: one},
		{name: "dots", key: "a", changes: changes{move("a.b", `a\.b`)}, before: one, after: strings.Replace(one, "a.b", `a\.b`, 1)},
		{name: "moveToValues", key: "a.b", changes: changes{set("a.b", 2.0)}, before: one, after: "valuesObject:\n  a:\n    b: 2"},
		{name: "moveToValues into a block", key: "a.b", changes: changes{set("a.b", 0.5)}, before: "values: |-\n  a:\n    c: 1\n" + one, after: "values: |-\n  a:\n    c: 1\n    b: 0.5"},
		{
			name: "block", key: "a", changes: changes{move(`g\.r`, "g.r"), set("a", "1.10"), remove("z")},
			before: "values: |\n  z: 1\n  a: 1.10 # é\n\n  g.r: ${X}\nreleaseName: x", after: "values: |\n  a: \"1.10\" # é\n\n  g:\n    r: ${X}\nreleaseName: x",
		},
		{name: "quoted", key: "a", changes: changes{set("a", "1")}, before: `values: "b: \u00e9\na: 1\n"`, after: `values: "b: \u00e9\na: \"1\"\n"`},
		{name: "folded", key: "a", changes: changes{set("a", "1")}, before: "values: >\n  a: 1"},
		{name: "dropped", before: "values: |\n  a:\n    b: 1.10 # why\nvaluesObject:\n  a:\n    c: 2", after: "valuesObject:\n  a:\n    b: 1.10 # why\n    c: 2"},
		{name: "values as a map", before: "values:\n  a: 1", after: "valuesObject:\n  a: 1"},
		{name: "valuesObject as a string", before: "valuesObject: |-\n  a: 1", after: "valuesObject:\n  a: 1"},
		{name: "bare parameter", before: strings.ReplaceAll(one, `"`, ""), after: one},
		{name: "JSON", before: `parameters: [{name: a, value: '{"a":1,"b":2}'}]`, after: `parameters: [{name: a, value: '\{"a":1\,"b":2}'}]`},
	})
}

func TestFluxEdits(t *testing.T) {
	runYAMLEdits(t, "app.yaml", func(body string) string { return configMap("x", "") + "---\n" + helmRelease(gitChart+body) }, []yamlEdit{
		{name: "nest", key: `g\.r`, changes: changes{move(`g\.r`, "g.r")}, before: "values:\n  g.r: x", after: "values:\n  g:\n    r: x"},
		{name: "string", before: "values: |\n  a: 1", after: "values:\n  a: 1"},
		{
			name: "targetPath", key: "imge", changes: changes{move("imge", "image")},
			before: "valuesFrom: [{kind: Secret, name: s, targetPath: imge.tag}]", after: "valuesFrom: [{kind: Secret, name: s, targetPath: image.tag}]",
		},
	})
}

func TestRangesAndCursorsInToolFiles(t *testing.T) {
	for name, text := range map[string]string{
		"object.yaml":   application("valuesObject:\n  é: 1\n  outer:\n    key: 'text'"),
		"block.yaml":    application("values: |\n  é: ${x}\n  outer:\n    key: 'text'"),
		"set.tf":        resource(block("outer.key", `"text"`)),
		"object.tf":     resource(`values = [yamlencode({ outer = { key = "text" } })]`),
		"helmfile.yaml": helmfile("set: [{name: outer.key, value: 'text'}]"),
		"main.tf":       resource("values = [<<-EOT\n  é: ${x}\n  outer:\n    key: 'text'\n  EOT\n]"),
	} {
		w := open(t, tree{name: text}, deploy.Options{})
		layer, n := w.release(name).Origin(path("outer.key"), release.Helm3)
		equal(t, w.at(layer.Span().File, n.KeyRange)+" "+strings.ReplaceAll(w.at(layer.Span().File, n.Range), `"`, "'"), "key 'text'")
		cursor, ok := layer.Cursor(layer.Span().File, n.KeyRange.Start+1)
		if !ok || cursor.Parent.String() != "outer" || cursor.Word != n.KeyRange {
			t.Errorf("%s: got %+v, %v", name, cursor, ok)
		}
		if cursor, ok := layer.Cursor(layer.Span().File, strings.Index(text, "chart")); ok {
			t.Errorf("%s: got %+v outside the layer", name, cursor)
		}
	}
}
