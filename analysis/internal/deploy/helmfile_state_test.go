package deploy_test

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// instances describes each release of a file after its instance.
func (w *workspace) instances(name string) string {
	lines := strings.Split(w.summary(name), "\n")
	for i, rel := range w.result(name).Releases {
		lines[i] = rel.Instance + ": " + lines[i]
	}
	return strings.Join(lines, "\n")
}

// places says where each release of a file has a value written.
func (w *workspace) places(name, key string) string {
	var places []string
	for _, rel := range w.result(name).Releases {
		if _, n := rel.Origin(path(key), release.Helm3); n != nil {
			places = append(places, w.name(n.File)+" "+w.at(n.File, n.Range))
		}
	}
	return strings.Join(places, ", ")
}

func twoEnvironments() tree {
	return tree{
		"helmfile.yaml": "environments:\n  dev: {values: [all.yaml]}\n  prod: {values: [all.yaml, prod.yaml]}\n---\n" + helmfile("values: [web.gotmpl]"),
		"all.yaml":      "tag: 1\nlimits: {cpu: 1, memory: 1Gi}\n", "prod.yaml": "tag: 1.10\nlimits: {cpu: 2}\n",
		"web.gotmpl": "tag: {{ .Values.tag }}\nlimits:\n  {{- toYaml .Values.limits | nindent 2 }}\n",
	}
}

func TestHelmfileEnvironments(t *testing.T) {
	const dev, prod = "dev: a chart {'limits':{'cpu':1,'memory':'1Gi'},'tag':1}", "prod: a chart {'limits':{'cpu':2,'memory':'1Gi'},'tag':1.1}"
	w := open(t, twoEnvironments(), deploy.Options{})
	for _, name := range []string{"helmfile.yaml", "all.yaml", "web.gotmpl"} {
		equal(t, w.instances(name), dev+"\n"+prod)
	}
	equal(t, w.instances("prod.yaml"), prod)
	equal(t, w.release("prod.yaml").ID, w.result("helmfile.yaml").Releases[1].ID)
	equal(t, w.places("web.gotmpl", "tag"), "all.yaml 1, prod.yaml 1.10")
	equal(t, w.places("prod.yaml", "limits.memory"), "all.yaml 1Gi")

	w.write("prod.yaml", "tag: unsaved\n")
	equal(t, w.places("helmfile.yaml", "tag"), "all.yaml 1, prod.yaml unsaved")

	w = open(t, twoEnvironments(), deploy.Options{Choices: tool.Choices{Environment: "prod"}})
	equal(t, w.instances("helmfile.yaml"), prod)
	w = open(t, twoEnvironments(), deploy.Options{Choices: tool.Choices{Environment: "prdo"}})
	equal(t, w.gaps("helmfile.yaml"), "helmfile that lacks the chosen environment")
}

func TestHelmfileEditsWhereTheValueIsWritten(t *testing.T) {
	edit := func(files tree, change values.Change) (changed []string) {
		all := twoEnvironments()
		maps.Copy(all, files)
		w := open(t, all, deploy.Options{})
		layer, _ := w.release("prod.yaml").Origin(change.Path, release.Helm3)
		edits, _ := layer.Edits(change)
		for _, file := range slices.Sorted(maps.Keys(edits)) {
			changed = append(changed, w.apply(file, source.Edits{file: edits[file]}))
		}
		return changed
	}
	equal(t, edit(nil, set("limits.cpu", "2")), []string{"tag: 1.10\nlimits: {cpu: \"2\"}\n"})
	equal(t, edit(nil, move("limits.memory", "limits.storage")), []string{"tag: 1\nlimits: {cpu: 1, storage: 1Gi}\n"})
	equal(t, edit(tree{"web.gotmpl": "tag: {{ .Values.tag }}"}, set("tag", "1.10")), []string{"tag: \"1.10\"\nlimits: {cpu: 2}\n", `tag: "{{ .Values.tag }}"`})
	equal(t, edit(tree{"web.gotmpl": "tag: v{{ .Values.tag }}"}, set("tag", "v2")), nil)
	equal(t, edit(tree{"web.gotmpl": "a:\n  b: 1\n{{ if true }}\n  c: 2\n{{ end }}\nd: 1"}, remove("a")), nil)
	alsoTheVersion := twoEnvironments()["helmfile.yaml"] + "    version: '{{ .Values.tag }}'\n"
	equal(t, edit(tree{"helmfile.yaml": alsoTheVersion}, set("tag", "1.10")), nil)
}

func TestHelmfileStates(t *testing.T) {
	const (
		root   = "helmfile.yaml.gotmpl"
		prod   = "environments: {prod: {values: [{n: 1}]}}\n---\n"
		showsN = "releases:\n- {name: a, chart: ./chart, values: [{v: {{ .Values.n }} }]}\n"
		nested = "releases:\n- {name: a, chart: ../chart, values: [{v: {{ .Values.n }} }]}\n"
	)
	chain := tree{root: "helmfiles: [0.yaml]"}
	for i := range 20 {
		chain[fmt.Sprint(i, ".yaml")] = fmt.Sprintf("helmfiles: [%d.yaml]", i+1)
	}
	for _, test := range []struct {
		name, ask, want, findings, gaps string
		files                           tree
	}{
		{name: "base", ask: "base.yaml", want: "prod: a chart {'v':1}", files: tree{root: "bases: [base.yaml]\n---\n" + showsN, "base.yaml": prod}},
		{name: "releases in a base", ask: "base.yaml", want: "prod: a chart {}", files: tree{root: prod + "bases: [base.yaml]", "base.yaml": helmfile("")}},
		{name: "base in a base", ask: "base.yaml", findings: "host-syntax error base.yaml", files: tree{root: "bases: [base.yaml]", "base.yaml": "bases: [base.yaml]"}},
		{name: "line ends of Windows", want: "prod: a chart {'v':1}", files: tree{root: "\ufeff" + strings.ReplaceAll(prod+showsN, "\n", "\r\n")}},
		{name: "before version 1.0", ask: "helmfile.yaml", want: "prod: a chart {'v':1}", files: tree{"helmfile.yaml": strings.TrimSuffix(prod, "---\n") + showsN}},
		{
			name: "nested", ask: "apps/a.yaml.gotmpl", want: "prod: a chart {'v':1}\nprod: a chart {'v':2}",
			files: tree{root: prod + "helmfiles:\n- {path: apps/*, values: [{n: {{ .Values.n }} }]}\n- {path: apps, values: [{n: 2}]}", "apps/a.yaml.gotmpl": nested},
		},
		{
			name: "nested file with environments of its own", ask: "apps/a.yaml.gotmpl", want: "prod: a chart {'v':1}",
			files: tree{root: "helmfiles: [apps/a.yaml.gotmpl]", "apps/a.yaml.gotmpl": prod + nested},
		},
		{
			name: "selectors", want: ": b chart {}",
			files: tree{root: "helmfiles: [{path: a.yaml, selectors: ['tier=web,name!=c']}]", "a.yaml": "commonLabels: {tier: web}\nreleases: [{name: b, chart: chart}, {name: c, chart: chart}]"},
		},
		{name: "cycle", ask: "a.yaml", findings: "host-syntax error " + root, files: tree{root: "helmfiles: [a.yaml]", "a.yaml": "helmfiles: [" + root + "]"}},
		{name: "too deep", ask: "15.yaml", gaps: "helmfiles nested more than 16 deep, or more than 10000 times", files: chain},
		{name: "remote", gaps: "nested helmfile that cannot be read", files: tree{root: "helmfiles: ['git::https://example.com/a.git@h.yaml']"}},
		{
			name: "cycle of templates", want: ": a chart {} ...", findings: "host-syntax error t", gaps: "field of the wrong type",
			files: tree{root: "templates: {t: {inherit: [{template: t}]}}\n" + helmfile("inherit: [{template: t}]")},
		},
		{
			name: "any environment", want: ": a chart {} v?", gaps: "helmfile environment whose name is not written at v",
			files: tree{root: "environments:\n  {{ .Environment.Name }}:\n    values: [{{ .Environment.Name }}.yaml]\n---\n" + showsN},
		},
		{
			name: "environment without its file", want: "prod: a chart {'v':1}", findings: "missing-file error gone.yaml",
			files: tree{root: "environments: {old: {values: [gone.yaml]}, prod: {values: [{n: 1}]}}\n---\n" + showsN},
		},
		{
			name: "known values above unknown ones", want: "prod: a chart {'v':1} w?", gaps: "values file at a URL at w",
			files: tree{root: "environments: {prod: {values: ['https://example.com/a', {n: 1}]}}\n---\n" + helmfile("values:\n- v: {{ .Values.n }}\n  w: {{ .Values | get \"w\" 0 }}")},
		},
		{
			name: "secrets", want: "prod: a chart {} v?", gaps: "SOPS! at v",
			files: tree{root: "environments: {prod: {secrets: [s.yaml]}}\n---\n" + showsN, "s.yaml": "n: hunter2"},
		},
		{
			name: "condition that is unknown", want: ": a chart {}",
			files: tree{root: "values: [{x: {enabled: {{ env \"X\" }} }}]\n---\n" + helmfile("condition: x.enabled")},
		},
		{name: "replaced releases", want: ": b chart {}", findings: "ignored-values warning releases", files: tree{root: helmfile("") + "---\nreleases: [{name: b, chart: chart}]"}},
		{
			name: "broken template", ask: "v.gotmpl", want: ": a chart {'b':1} c?", findings: "host-syntax error c: {{ ) }}", gaps: "template that does not parse at c",
			files: tree{root: helmfile("values: [v.gotmpl]"), "v.gotmpl": "b: 1\nc: {{ ) }}"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			w, ask := open(t, test.files, deploy.Options{}), cmp.Or(test.ask, root)
			equal(t, w.instances(ask), test.want)
			equal(t, w.findings(ask), test.findings)
			equal(t, w.gaps(ask), test.gaps)
		})
	}
}

func TestHelmfileTemplatesStayInTheWorkspace(t *testing.T) {
	outside := filepath.Join(testenv.Tree(t, tree{"a.txt": "outside"}), "a.txt")
	t.Setenv("SET_FOR_THE_TEST", "outside")
	w := open(t, tree{
		"helmfile.yaml": helmfile("values: [v.gotmpl]"), "in.txt": "inside",
		"v.gotmpl": fmt.Sprintf(`a: {{ readFile "in.txt" }}
b: {{ readFile %[1]q }}
c: {{ isFile %[1]q }}
d: {{ env "SET_FOR_THE_TEST" }}
e: {{ tpl "{{ expandenv \"$SET_FOR_THE_TEST\" }}" . }}
f: {{ exec "echo" (list "outside") }}`, outside),
	}, deploy.Options{})
	equal(t, w.summary("helmfile.yaml"), "a chart {'a':'inside'} b? c? d? e? f?")
	w.write("in.txt", "unsaved")
	equal(t, w.summary("v.gotmpl"), "a chart {'a':'unsaved'} b? c? d? e? f?")
}
