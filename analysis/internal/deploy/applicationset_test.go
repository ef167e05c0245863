package deploy_test

import (
	"cmp"
	"maps"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const (
	goTemplates = "goTemplate: true\n"
	thisRepo    = "repoURL: https://example.com/x.git"
)

// setSpec returns the spec of an ApplicationSet for the chart, with the given helm settings.
func setSpec(head, helm string) string {
	return head + "\ntemplate:\n  metadata: {name: app}\n" + indent(strings.Replace(applicationSpec(helm), "{namespace: ns}", "{}", 1), 2)
}

func generatingSet(head, helm string) string {
	return manifest("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n"+indent(setSpec(head, helm), 2))
}

func cluster(name, stage string) string {
	return manifest("v1", "Secret", "secret-"+name, "  labels: {argocd.argoproj.io/secret-type: cluster, stage: "+stage+"}\nstringData: {name: "+name+", server: 'https://"+name+"'}\n")
}

func TestApplicationSets(t *testing.T) {
	const (
		two      = "{list: {elements: [{a: x}, {a: z}]}}"
		printsA  = "valuesObject: {v: '{{ .a }}'}"
		printsAB = "valuesObject: {v: '{{ .a }}', w: '{{ .b }}'}"
		online   = "ApplicationSet generator that asks a server"
	)
	clusters := func() tree {
		return tree{"clusters/a.yaml": cluster("one", "prod"), "clusters/b.yaml": cluster("two", "dev"), "env/one.yaml": "f: 1"}
	}
	for _, test := range []struct {
		name, head, helm, ask, want, findings, gaps string
		files                                       tree
	}{
		{
			name: "list", head: goTemplates + "generators: [{list: {elements: [{a: 1}], elementsYaml: '[{a: z}]'}}]", helm: "valuesObject: {'k{{ .a }}': '{{ .a }}'}",
			want: "element 1: app chart {'k1':'1'}\nelement 2: app chart {'kz':'z'}",
		},
		{
			name: "older syntax", head: "generators: [{list: {elements: [{a: '2', values: {b: z}}]}}]",
			helm: "values: |\n  n1: {{a}}\n  s: '{{ values.b }} {{ .Release.Name }} {{other}}'\nparameters: [{name: 'p{{a}}', value: '{{a}}'}]",
			want: "element 1: app chart {'n1':2,'p2':2i,'s':'z {{ .Release.Name }} {{other}}'}",
		},
		{name: "number in the older syntax", head: "generators: [{list: {elements: [{a: 2}]}}]", want: "element 1: app chart {}", findings: "host-syntax error 2"},
		{
			name: "escaped braces", head: goTemplates + "generators: [{list: {elements: [{}]}}]", helm: "values: \"v: '{{`{{ .Release.Name }}`}}'\"",
			want: "element 1: app chart {'v':'{{ .Release.Name }}'}",
		},
		{
			name: "selector", head: goTemplates + "generators: [{list: {elements: [{a: x}, {a: z}]}, selector: {matchExpressions: [{key: a, operator: NotIn, values: [x]}]}}]",
			helm: printsA, want: "element 2: app chart {'v':'z'}",
		},
		{
			name: "directories", head: "generators: [{git: {" + thisRepo + ", directories: [{path: 'apps/b', exclude: true}, {path: 'apps/*'}], values: {k: '{{path[0]}}'}}}]",
			helm: "valueFiles: ['/{{path}}/v.yaml']\nvaluesObject: {v: '{{path.basenameNormalized}} {{values.k}}'}", ask: "apps/A_1/v.yaml",
			files: tree{"apps/A_1/v.yaml": "f: 1", "apps/b/v.yaml": "", "apps/.hidden/v.yaml": "", "apps/file": ""}, want: "apps/A_1: app chart {'f':1,'v':'a-1 apps'}",
		},
		{
			name: "files", head: goTemplates + "generators: [{git: {" + thisRepo + ", pathParamPrefix: p, files: [{path: 'env/*.json'}]}}]",
			helm:  "valuesObject: {v: '{{ .a }} {{ .p.path.filename }} {{ index .p.path.segments 0 }}'}",
			files: tree{"env/a.json": `{"a": 1}`, "env/deep/b.json": `[{"a": 2}, {"a": 3}]`}, ask: "env/deep/b.json",
			want: "env/deep/b.json, element 1: app chart {'v':'2 b.json env'}\nenv/deep/b.json, element 2: app chart {'v':'3 b.json env'}",
		},
		{
			name: "matrix", head: goTemplates + "generators:\n- matrix:\n    generators:\n    - " + two + "\n    - git: {" + thisRepo + ", files: [{path: '{{ .a }}/c.yaml'}]}",
			helm: printsAB, files: tree{"x/c.yaml": "{a: loses, b: 1}", "z/c.yaml": "b: 2"},
			want: "element 1, x/c.yaml: app chart {'v':'x','w':'1'}\nelement 2, z/c.yaml: app chart {'v':'z','w':'2'}",
		},
		{
			name: "merge", head: goTemplates + "generators: [{merge: {mergeKeys: [a], generators: [" + two + ", {list: {elements: [{a: z, b: 1}, {a: other}]}}]}}]",
			helm: `valuesObject: {v: '{{ .a }}{{ .b | default "" }}'}`, want: "element 1: app chart {'v':'x'}\nelement 2: app chart {'v':'z1'}",
		},
		{
			name: "unknown generator in a matrix", head: goTemplates + "generators: [{matrix: {generators: [{pullRequest: {}}, {list: {elements: [{a: x}]}}]}}]",
			helm: printsAB, want: "element 1: app chart {'v':'x'} w?", gaps: online + "; " + online + " at w",
		},
		{
			name: "declared clusters", head: "generators: [{clusters: {selector: {matchLabels: {stage: prod}}}}]", files: clusters(), ask: "env/one.yaml",
			helm: "valueFiles: ['/env/{{name}}.yaml']\nvaluesObject: {v: '{{metadata.labels.stage}}'}", want: "cluster one: app chart {'f':1,'v':'prod'}",
		},
		{
			name: "all clusters", head: goTemplates + "generators: [{clusters: {}}]", helm: "valuesObject: {v: '{{ .name }}'}", files: clusters(),
			want: "cluster one: app chart {'v':'one'}\ncluster two: app chart {'v':'two'}\ncluster in-cluster: app chart {'v':'in-cluster'}",
		},
		{name: "a cluster's own file", head: "generators: [{clusters: {}}]", files: clusters(), ask: "clusters/b.yaml", want: "cluster two: app chart {}"},
		{
			name: "undeclared clusters", head: goTemplates + "generators: [{clusters: {values: {k: x}}}]", helm: "valuesObject: {v: '{{ .values.k }}'}",
			want: ": app chart {'v':'x'}", gaps: "cluster generator whose clusters are not declared",
		},
		{
			name: "templatePatch", helm: "valuesObject: {v: 1, w: 1}",
			head: goTemplates + "generators: [" + two + "]\ntemplatePatch: |\n  {{- if eq .a \"z\" }}\n  spec: {source: {helm: {valuesObject: {w: {{ .a }} }}}}\n  {{- end }}",
			want: "element 1: app chart {'v':1,'w':1}\nelement 2: app chart {'v':1,'w':'z'}",
		},
		{
			name: "template of a generator", helm: "valuesObject: {v: 1}",
			head: "generators: [{list: {elements: [{a: x}], template: {metadata: {name: '{{a}}'}, spec: {source: {path: '', helm: {valuesObject: {w: 2}}}}}}}]",
			want: "element 1: x chart {'w':2}",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"set.yaml": generatingSet(test.head, test.helm+"\nversion: v3")}
			maps.Copy(files, test.files)
			w, ask := open(t, files, deploy.Options{}), cmp.Or(test.ask, "set.yaml")
			equal(t, w.instances(ask), test.want)
			equal(t, w.findings(ask), test.findings)
			equal(t, w.gaps(ask), test.gaps)
		})
	}
}

func TestApplicationSetEditsWhereTheValueIsWritten(t *testing.T) {
	const fromFile = goTemplates + "generators: [{git: {" + thisRepo + ", files: [{path: c.json}]}}]"
	for name, test := range map[string]struct{ head, helm, place, want string }{
		"valuesObject":          {fromFile, "valuesObject: {v: '{{ .a }}'}", `c.json "old"`, `{"a": "new", "m": {"v": "old"}}`},
		"parameter":             {fromFile, "parameters: [{name: v, value: '{{ .a }}'}]", `c.json "old"`, `{"a": "new", "m": {"v": "old"}}`},
		"printed map":           {fromFile, "values: |\n  {{ toYaml .m }}", `c.json "old"`, `{"a": "old", "m": {"v": "new"}}`},
		"templatePatch":         {fromFile + "\ntemplatePatch: |\n  spec:\n    source:\n      helm:\n        valuesObject:\n          v: {{ .a }}", "version: v3", `c.json "old"`, `{"a": "new", "m": {"v": "old"}}`},
		"older syntax":          {strings.TrimPrefix(fromFile, goTemplates), "values: 'v: {{m.v}}'", `c.json "old"`, `{"a": "old", "m": {"v": "new"}}`},
		"part of a string":      {fromFile, "valuesObject: {v: 'x{{ .a }}'}", "set.yaml 'x{{ .a }}'", ""},
		"also a release's name": {fromFile, "releaseName: '{{ .a }}'\nvaluesObject: {v: '{{ .a }}'}", `c.json "old"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t, tree{"set.yaml": generatingSet(test.head, test.helm), "c.json": "{}"}, deploy.Options{})
			w.write("c.json", `{"a": "old", "m": {"v": "old"}}`)
			equal(t, w.places("c.json", "v"), test.place)
			layer, _ := w.release("c.json").Origin(path("v"), release.Helm3)
			got := ""
			if edits, err := layer.Edits(set("v", "new")); err == nil {
				got = w.apply(w.path("c.json"), edits)
			}
			equal(t, got, test.want)
		})
	}
}

func TestRowsPastTheLimitAreAGap(t *testing.T) {
	list := "{list: {elements: [" + strings.Repeat("{}, ", 1000) + "]}}"
	w := open(t, tree{"set.yaml": generatingSet("generators: [{matrix: {generators: ["+list+", "+list+"]}}]", "version: v3")}, deploy.Options{})
	result := w.result("set.yaml")
	equal(t, len(result.Releases), 5000)
	equal(t, result.Gaps[0].Name, "ApplicationSet with more than 5000 Applications")
}

func TestNullsInValuesObject(t *testing.T) {
	w := open(t, tree{"app.yaml": application("valuesObject: {a: null, b: {c: null}, d: {}, e: 1}")}, deploy.Options{})
	equal(t, w.summary("app.yaml"), "app ns chart {'d':{},'e':1}")
	for _, value := range []any{nil, values.Map{"f": nil}} {
		if _, err := w.edit("app.yaml", "e", set("e", value)); err == nil {
			t.Errorf("%v was written into valuesObject", value)
		}
	}
}

func TestValuesOfTheAppsChart(t *testing.T) {
	entry := "applications:\n  web:\n    project: default\n" + indent(strings.TrimPrefix(applicationSpec("valuesObject: {a: 1, b: 1}"), "spec:\n"), 2)
	declared := func(w *workspace, name string) (lines []string) {
		for line := range strings.SplitSeq(w.instances(name), "\n") {
			if strings.Contains(line, " chart {") && !strings.Contains(line, "repoURL") {
				lines = append(lines, line)
			}
		}
		return lines
	}
	w := open(t, tree{
		"wrapper/Chart.yaml":       "name: wrapper\ndependencies: [{name: argocd-apps, alias: apps}]",
		"wrapper/values.yaml":      "apps:\n" + indent(entry+"applicationsets:\n  set:\n"+indent(setSpec("generators: [{list: {elements: [{a: x}]}}]", "valuesObject: {v: '{{a}}'}"), 4), 2),
		"wrapper/values-prod.yaml": "apps: {applications: {web: {source: {helm: {valuesObject: {b: 2}}}}}}",
		"other/Chart.yaml":         "name: other", "other/values.yaml": entry,
		"listed.yaml": entry, "unrelated.yaml": "applications: {web: {source: {repoURL: x, path: chart}}}",
		"root.yaml": manifest("argoproj.io/v1alpha1", "Application", "root", "spec:\n  source:\n    chart: argocd-apps\n    helm:\n      values: |\n"+indent(entry, 8)),
	}, deploy.Options{})
	const web, prod = ": web ns chart {'a':1,'b':1}", "values-prod.yaml: web ns chart {'a':1,'b':2}"
	equal(t, declared(w, "wrapper/values.yaml"), []string{prod, web, "element 1: app chart {'v':'x'}"})
	equal(t, declared(w, "wrapper/values-prod.yaml"), []string{prod})
	equal(t, declared(w, "listed.yaml"), []string{web})
	equal(t, declared(w, "root.yaml"), []string{web})
	equal(t, declared(w, "other/values.yaml"), nil)
	equal(t, declared(w, "unrelated.yaml"), nil)
	equal(t, w.result("wrapper/values.yaml").Releases[0].Layers[0].Defaults, true)
}
