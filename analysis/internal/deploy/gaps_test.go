package deploy_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// gaps describes each gap of a file and of its releases by its cause and the path of its value. A "!" marks an encrypted one.
func (w *workspace) gaps(name string) string {
	result := w.result(name)
	gaps := result.Gaps
	for _, rel := range result.Releases {
		gaps = append(gaps, rel.Gaps(release.Helm3)...)
	}
	var lines []string
	for _, g := range gaps {
		line := g.Name
		if g.Encrypted {
			line += "!"
		}
		if g.Path != nil {
			line += " at " + g.Path.String()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

const (
	encrypted = "ENC[AES256_GCM,data:x,type:str]"
	sopsKeys  = "sops:\n  mac: " + encrypted + "\n"
	gitCrypt  = "\x00GITCRYPT\x00\x01\xff"
)

func applicationSet(template string) string {
	return manifest("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n  goTemplate: true\n  generators: [{plugin: {}}]\n  template:\n"+indent(template, 4))
}

func TestGaps(t *testing.T) {
	const fromMap = gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]\n"
	for _, test := range []struct {
		name, file, text, want string
		files                  tree
	}{
		{name: "none", file: "a.tf", text: resource(`values = ["a: 1"]`)},
		{name: "variable as a layer", file: "a.tf", text: resource(`values = [var.a]`), want: "Terraform variable"},
		{
			name: "Terraform values", file: "a.tf", text: resource(`values = ["a: ${var.a}", yamlencode({ b = [data.x.y], (var.k) = 1 })]`),
			want: "Terraform variable at a; Terraform variable; Terraform data source at b[0]",
		},
		{name: "overridden unknown", file: "a.tf", text: resource(`values = ["a: ${var.a}", "a: 1"]`)},
		{name: "unknown below a map", file: "a.tf", text: resource(`values = ["a: ${var.a}", "a: {b: 1}"]`), want: "Terraform variable at a"},
		{name: "set", file: "a.tf", text: resource(`set = [{ name = "a", value = var.a }, { name = x.y, value = 1 }]`), want: "Terraform variable at a; attribute of a Terraform resource"},
		{
			name: "encrypted inputs", file: "a.tf", text: resource(`values = ["a: ${var.a}"]`) + "variable \"a\" { default = 1 }",
			files: tree{"secret.tfvars": gitCrypt}, want: "git-crypt! at a",
		},
		{
			name: "module calls", file: "a.tf", want: "Terraform module that is not at hand",
			text: `module "outer" { source = "./outer" }
module "net" { source = "./net" }
module "vpc" { source = "example/vpc/aws" }
module "web" { source = "example/release/helm" }`,
			files: tree{"outer/a.tf": `module "a" { source = "../inner" }`, "inner/a.tf": resource(""), "net/a.tf": `module "a" { source = "../net" }`},
		},
		{name: "unknown chart", file: "a.tf", text: `resource "helm_release" "a" { chart = var.a }`, want: "chart that cannot be worked out"},

		{name: "generated value", file: "a.yaml", text: applicationSet(applicationSpec("valuesObject: {a: '{{ .a }}'}")), want: "ApplicationSet generator that asks a server; ApplicationSet generator that asks a server at a"},
		{name: "generated path", file: "a.yaml", text: applicationSet("spec: {destination: {}, source: {repoURL: x, path: '{{.path}}'}}"), want: "ApplicationSet generator that asks a server"},
		{name: "plugin", file: "a.yaml", text: strings.Replace(application("a: b"), "helm:", "plugin:", 1), want: "Argo CD plugin"},
		{
			name: "files not at hand", file: "a.yaml", text: application("valueFiles: ['https://example.com/a', 'secrets://a.yaml', '*.yaml']"),
			want: "values file at a URL; SOPS!; values file named by a pattern",
		},
		{name: "vault", file: "a.yaml", text: application("valuesObject: {a: '<path:x#y>', b: '${B}'}"), want: "secret in a vault! at a; substituted variable at b"},
		{name: "optional file", file: "a.yaml", text: application("valueFiles: [gone.yaml]\nignoreMissingValueFiles: true")},

		{name: "valuesFrom not found", file: "a.yaml", text: helmRelease(fromMap), want: "ConfigMap or Secret that is not in the repository"},
		{name: "optional valuesFrom", file: "a.yaml", text: helmRelease(gitChart + "valuesFrom: [{kind: Secret, name: s, optional: true}]")},
		{
			name: "encrypted valuesFrom", file: "a.yaml", text: helmRelease(fromMap), want: "SOPS!",
			files: tree{"cm.yaml": manifest("v1", "ConfigMap", "cm", "data:\n  values.yaml: "+encrypted+"\n"+sopsKeys)},
		},
		{
			name: "plugin of Kustomize", file: "a.yaml", text: helmRelease(gitChart), want: "Kustomize plugin",
			files: tree{"kustomization.yaml": "resources: [a.yaml]\ntransformers: [plugins]", "plugins/kustomization.yaml": ""},
		},
		{name: "source not found", file: "a.yaml", text: helmRelease("chartRef: {kind: OCIRepository, name: x}"), want: "chart source that is not in the repository"},
		{name: "item of a List", file: "a.yaml", text: "apiVersion: v1\nkind: List\nitems:\n-\n" + indent(helmRelease(gitChart+"postRenderers: []"), 2), want: "post-renderer"},
		{name: "legacy generator", file: "kustomization.yaml", text: "helmChartInflationGenerator: []", want: "helmChartInflationGenerator"},

		{name: "nested helmfile", file: "helmfile.yaml", text: "helmfiles: [apps/*.yaml]", want: "nested helmfile that cannot be read"},
		{name: "releases in a loop", file: "helmfile.yaml.gotmpl", text: "releases:\n{{ range env `A` }}\n- chart: a/b\n{{ end }}\n", want: "environment variable"},
		{name: "missing base", file: "helmfile.yaml", text: "bases: [gone.yaml]\nreleases: []", want: "helmfile base that cannot be read"},
		{name: "git-crypt", file: "helmfile.yaml", text: helmfile("values: [s.yaml]"), files: tree{"s.yaml": gitCrypt}, want: "git-crypt!"},
		{name: "ignored file", file: "helmfile.yaml", text: helmfile("values: [made/a.yaml]"), files: tree{".gitignore": "made/"}, want: "missing file that Git ignores"},

		{name: "SOPS", file: "values.yaml", text: "a:\n  b: " + encrypted + "\n" + sopsKeys, want: "SOPS! at a.b"},
		{name: "SOPS as binary", file: "values.yaml", text: `{"data": "` + encrypted + `", "sops": {"mac": "` + encrypted + `"}}`, want: "SOPS!"},
		{name: "Ansible Vault", file: "values.yaml", text: "a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n", want: "Ansible Vault! at a"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{test.file: test.text}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.gaps(test.file), test.want)
			if !strings.Contains(w.targets("."), test.file) {
				t.Errorf("it is not among the targets %s", w.targets("."))
			}
		})
	}
}

func TestTemplatesOfOtherTools(t *testing.T) {
	for _, test := range []struct{ name, file, text, want, gaps string }{
		{"Jinja block", "values.yaml", "a: 1\n{% if x %}\nb: 2\n{% else %}\nb: 1\n{% endif %}\n", "{'a':1} ...", "Jinja template"},
		{"Jinja values", "values.yaml", "a: {{ a }}\nb:\n  {{ key }}: 1\nc: 1", "{'c':1} a? b? ...", "Jinja template; Jinja template at a; Jinja template at b"},
		{"Jinja in quotes", "values.yaml", "a: \"{{ a | int }}\"\nb: 1", "{'b':1} a?", "Jinja template at a"},
		{"Go template", "values.yaml", "a: {{ .Values.a }}\nb: 1", "{'b':1} a?", "template action at a"},
		{"envsubst", "values.yaml", "a: ${A}\nb: app.$DOMAIN\nc: echo $HOME", "{'c':'echo $HOME'} a? b?", "substituted variable at a; substituted variable at b"},
		{"ytt", "values.yaml", "#@ load(\"@ytt:data\", \"data\")\n---\na: #@ data.values.a\nb: 1", "{'b':1} a? ...", "ytt template; ytt template at a"},
		{"template for the chart", "values.yaml", "a: '{{ if .b }}x{{ end }}'", "{'a':'{{ if .b }}x{{ end }}'}", ""},
		{"template for an application", "values.yaml", "a: |\n  {% block x %}{% endblock %}", "{'a':'{% block x %}{% endblock %}'}", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := open(t, tree{test.file: test.text}, deploy.Options{})
			equal(t, w.summary(test.file), test.want)
			equal(t, w.gaps(test.file), test.gaps)
			if err := w.release(test.file).Layers[0].Syntax; err != nil {
				t.Errorf("got the syntax error %q", err.Message)
			}
		})
	}
}

func TestTemplatesOnTheCommandLine(t *testing.T) {
	w := open(t, tree{"a.yaml.j2": "a: {{ a }}\nb: 1", "a.jsonnet": "local a = 1;\n{ a: a }"}, deploy.Options{Chart: "chart", Files: []string{"a.yaml.j2", "a.jsonnet"}})
	equal(t, w.summary("a.jsonnet"), "chart {'b':1} a? ...")
	equal(t, w.gaps("a.jsonnet"), "Jinja template at a; Jsonnet")
}

func TestPlaceholdersHideNoSyntaxError(t *testing.T) {
	for _, text := range []string{
		"script: |\n  echo ${HOME}\nmode: \"fast\n",
		"page: |\n  {% block x %}{% endblock %}\nmode: \"fast\n",
		"name: {{ .Release.Name }}\n",
	} {
		w := open(t, tree{"chart/values-a.yaml": text}, deploy.Options{})
		if w.release("chart/values-a.yaml").Layers[0].Syntax == nil {
			t.Errorf("%q has no syntax error", text)
		}
	}
}

// messages returns the severity and the message of each finding of a file.
func (w *workspace) messages(name string) string {
	var lines []string
	for _, f := range w.result(name).Findings {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Severity, f.Message))
	}
	return strings.Join(lines, "\n")
}

func TestMissingPaths(t *testing.T) {
	remote := func(url string) tree {
		return tree{".git/config": "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = " + url + "\n"}
	}
	own := remote("git@example.com:x")
	atPath := func(path string) string { return strings.Replace(application("{}"), "path: chart", "path: "+path, 1) }
	const (
		fails    = " does not exist, so the release cannot be installed"
		notFound = " was not found, so this release is checked without it"
	)
	withRef := func(file string) string {
		return manifest("argoproj.io/v1alpha1", "Application", "app", "spec:\n  destination: {}\n  sources:\n"+
			"  - {repoURL: example.com/c, chart: web, helm: {valueFiles: ["+file+"]}}\n  - {repoURL: 'https://example.com/x.git', ref: values}")
	}
	fromSource := func(name, declared string) string {
		return helmRelease("chartRef: {kind: OCIRepository, name: "+name+"}") + "---\n" + manifest("source.toolkit.fluxcd.io/v1", "OCIRepository", declared, "")
	}
	for _, test := range []struct {
		name, file, text, want string
		files                  tree
	}{
		{name: "chart", file: "a.yaml", text: atPath("chrat"), files: own, want: "error: the chart" + fails + ": did you mean chart?"},
		{name: "folder", file: "a.yaml", text: strings.Replace(atPath("gone"), "helm:", "other:", 1), files: own, want: "error: the folder" + fails},
		{name: "other repository", file: "a.yaml", text: atPath("gone"), files: remote("https://example.com/y.git")},
		{name: "no remote", file: "a.yaml", text: atPath("gone"), want: "information: the chart" + notFound},
		{name: "no remote, and misspelt", file: "a.yaml", text: atPath("chrat"), want: "error: the chart" + fails + ": did you mean chart?"},
		{name: "older revision", file: "a.yaml", text: atPath("gone\n    targetRevision: v1"), files: own, want: "information: the chart" + notFound},
		{name: "values file", file: "a.yaml", text: withRef("$values/gone.yaml"), files: own, want: "error: gone.yaml" + fails},
		{
			name: "ref", file: "a.yaml", text: withRef("$valuse/a.yaml"),
			want: "error: no source has the ref that this path begins with, so the release cannot be installed: did you mean $values?",
		},
		{name: "Argo CD's variable", file: "a.yaml", text: withRef("$ARGOCD_APP_NAME/a.yaml")},
		{
			name: "source", file: "a.yaml", text: fromSource("storefrnot", "storefront"),
			want: "error: no OCIRepository has this name, so the release cannot be installed: did you mean storefront?",
		},
		{name: "source of another version", file: "a.yaml", text: fromSource("store-v1", "store-v2")},
		{name: "unrelated source", file: "a.yaml", text: fromSource("mail", "storefront")},
		{name: "helmfile", file: "helmfile.yaml", text: helmfile("values: [gone.yaml]"), want: "error: gone.yaml" + fails},
		{name: "ignored by Git", file: "helmfile.yaml", text: helmfile("values: [gone.yaml]"), files: tree{".gitignore": "gone.*"}, want: "information: gone.yaml" + notFound},
		{name: "made by a hook", file: "helmfile.yaml", text: helmfile("hooks: [{}]\nvalues: [gone.yaml]"), want: "information: gone.yaml" + notFound},
		{name: "skipped for the whole file", file: "helmfile.yaml", text: "missingFileHandler: Warn\n" + helmfile("values: [gone.yaml]")},
		{name: "Kustomize", file: "kustomization.yaml", text: "helmCharts: [{name: web}]", want: "error: the chart" + fails},
		{name: "file of a chart that Kustomize downloads", file: "kustomization.yaml", text: "helmCharts: [{name: w, repo: 'https://example.com', valuesFile: charts/w/a.yaml}]", want: "information: a.yaml" + notFound},
		{name: "Terraform", file: "m/a.tf", text: resource(""), want: "error: the chart" + fails},
		{name: "module for other repositories", file: "modules/m/a.tf", text: resource(""), want: "information: the chart" + notFound},
		{
			name: "path from a default", file: "a.tf", text: resource(`values = [file(var.a)]`) + `variable "a" { default = "gone.yaml" }`,
			want: "information: gone.yaml" + notFound,
		},
		{name: "comment", file: "a.yaml", text: "# valuesls: chart=./gone", want: "error: the chart" + fails},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{test.file: test.text}
			maps.Copy(files, test.files)
			equal(t, open(t, files, deploy.Options{}).messages(test.file), test.want)
		})
	}
}

func TestChartOfAnotherRepositoryIsNotTheLocalOne(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/x": "app ns chart {}", "ssh://git@example.com:22/X.git": "app ns chart {}", "git@example.com:y.git": "app ns {}",
	} {
		w := open(t, tree{"a.yaml": application("{}"), ".git/config": "[remote \"origin\"]\n\turl = " + url}, deploy.Options{})
		equal(t, w.summary("a.yaml"), want)
	}
}

func TestFindingsQuoteNoValue(t *testing.T) {
	const secret = "hunter2"
	w := open(t, tree{
		"a.tf":          resource(`set = [{ name = "a", value = "hunter2,x" }, { name = "b", value = "{hunter2" }, { name = "c", value = "\\hunter2", type = "hunter2" }]`),
		"b.tf":          `resource "helm_release" "a" { chart = "hunter2 }`,
		"a.yaml":        application("values: {a: hunter2}\nparameters: [{name: 'a[hunter2]', value: hunter2}]"),
		"helmfile.yaml": helmfile("set: [{name: a, value: 'hunter2\\,x'}]"),
	}, deploy.Options{Set: []string{secret}, SetString: []string{"a=x," + secret}})
	for _, name := range []string{"a.tf", "b.tf", "a.yaml", "helmfile.yaml", "--set", "--set-string"} {
		findings := w.result(name).Findings
		if len(findings) == 0 {
			t.Errorf("%s has no finding", name)
		}
		for _, f := range findings {
			texts := f.Message
			for _, s := range f.Suggestions {
				texts += s.Title
			}
			if strings.Contains(texts, secret) {
				t.Errorf("%s: %s", name, texts)
			}
		}
	}
}

func TestTemplatedLinesBelongToTheirDocument(t *testing.T) {
	w := open(t, tree{"a.yaml": helmRelease(gitChart) + "---\n" + helmRelease(gitChart+"values:\n  {{ toYaml .a }}")}, deploy.Options{})
	equal(t, w.summary("a.yaml"), "app chart {}\napp chart {} ...")
}

func TestReleasesPastTheLimitAreAGap(t *testing.T) {
	w := open(t, tree{"helmfile.yaml": "releases:\n" + strings.Repeat("- chart: a/b\n", 1010)}, deploy.Options{})
	equal(t, len(w.result("helmfile.yaml").Releases), 1000)
	equal(t, w.gaps("helmfile.yaml"), "file with more than 1000 releases")
}

func TestNamesAreNeverMadeUp(t *testing.T) {
	for name, text := range map[string]string{
		"a.tf": resource("name = var.name"), "kustomization.yaml": "helmCharts: [{name: web, repo: 'https://example.com'}]",
		"helmfile.yaml": "releases: [{name: 'a-{{ env `A` }}', chart: a/b}]", "chart/values-a.yaml": "a: 1",
		"flux.yaml": helmRelease(gitChart + "targetNamespace: ${NS}"),
	} {
		rel := open(t, tree{name: text}, deploy.Options{}).release(name)
		equal(t, name+rel.Name+rel.Namespace, name)
	}
}
