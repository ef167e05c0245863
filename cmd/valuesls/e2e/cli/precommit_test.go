//go:build unix

package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/internal/testtools"
)

// withHooks stages the project with some of the published hooks, and returns a function that runs pre-commit.
func (p *project) withHooks(hooks ...string) func(status int, args ...string) result {
	preCommit := testtools.Program(p, "pre-commit")
	published := publish(p.T, ".pre-commit-hooks.yaml")
	config := "repos:\n- repo: " + published.dir + "\n  rev: '" + strings.TrimSpace(published.git("rev-parse", "HEAD")) + "'\n  hooks:\n"
	for _, hook := range hooks {
		config += "  - {language: system, " + hook + "}\n"
	}
	p.write(".pre-commit-config.yaml", config)
	p.withoutGo()
	p.git("init", "-q")
	p.git("add", ".")
	return func(status int, args ...string) result {
		p.Helper()
		return p.exec(status, "", preCommit, append([]string{"run"}, args...)...)
	}
}

func TestPreCommit(t *testing.T) {
	p := newProject(t, web, files{prod: bareNumber})
	run := p.withHooks("id: valuesls-check", "id: valuesls-fix")
	run(1).says(prod+":2:9: error", "files were modified by this hook")
	p.wantFile(prod, quotedNumber)
	p.git("add", ".")
	run(0)
}

func TestPreCommitFollowsFilesOfAnyName(t *testing.T) {
	p := newProject(t, web, files{
		prod:                       badUnit,
		"web/Chart.lock":           "dependencies: []\n",
		"web/.helmignore":          "*.bak\n",
		"web/charts/db-1.0.0.tgz":  pack(files{"db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n"}),
		"web/templates/NOTES.txt":  `{{ .Files.Get "files/motd" }}`,
		"web/templates/_names.txt": `{{ define "name" }}web{{ end }}`,
		"web/files/motd":           "Welcome\n",

		"helmfile/helmfile.yaml": "releases:\n- {name: web, chart: ../web, set: [{name: memory, value: 512MB}, {name: env.MOTD, file: motd}]}\n",
		"helmfile/motd":          "Welcome",

		"argocd/motd": "Welcome",
		"argocd/app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  source:
    repoURL: https://example.com/shop.git
    path: web
    helm: {valuesObject: {memory: 512MB}, fileParameters: [{name: env.MOTD, path: ../argocd/motd}]}
`,

		"terraform/main.tf": `resource "helm_release" "web" {
  name   = "web"
  chart  = "../web"
  values = [yamlencode({ memory = trimspace(file("memory.txt")) })]
}
resource "helm_release" "packed" {
  name   = "packed"
  chart  = "../packed/web-1.0.0.tgz"
  values = ["replicas: many"]
}
`,
		"terraform/memory.txt": "512MB\n",
		"packed/web-1.0.0.tgz": pack(web),

		"flux/Kustomization": "resources: [release.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator: [{name: sizes, envs: [sizes.env]}]\n",
		"flux/sizes.env":     "MEMORY=512MB\n",
		"flux/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: ConfigMap, name: sizes, valuesKey: MEMORY, targetPath: memory}]
`,
	})
	run := p.withHooks("id: valuesls-check")
	for name, faulty := range map[string]string{
		"web/Chart.lock": prod, "web/.helmignore": prod, "web/charts/db-1.0.0.tgz": prod, "web/templates/NOTES.txt": prod,
		"web/templates/_names.txt": prod, "web/files/motd": prod, "helmfile/motd": "helmfile/", "argocd/motd": "argocd/", "terraform/memory.txt": "terraform/",
		"flux/Kustomization": "flux/", "flux/sizes.env": "flux/",
	} {
		run(1, "--files", name).says("\n"+faulty, ": error")
	}
	// Named alone, a packed chart would be the one to check.
	run(1, "--files", "packed/web-1.0.0.tgz", ".pre-commit-config.yaml").says("terraform/main.tf:9")
}

func TestPreCommitSkipsUnrelatedFiles(t *testing.T) {
	unrelated := files{
		"main.go": "package main\n", "logo.png": "\x89PNG\r\n\x1a\n\x00\xff", "Makefile": "all: x\n\tgo build\n", ".env": "A=b\n",
		"web/README.md": "a: b: c\n", "source.tgz": pack(files{"src/main.go": "package main\n"}), "video.mp4": "", "package-lock.json": "{}",
	}
	p := newProject(t, web, unrelated, files{prod: badUnit})
	run := p.withHooks("id: valuesls-check, args: [--fail-unchecked]", "id: valuesls-fix")
	p.must(os.Truncate(p.path("video.mp4"), 64<<20))
	p.must(os.Truncate(p.path("package-lock.json"), 6<<20))
	args := []string{"--verbose", "--files"}
	for name := range unrelated {
		args = append(args, name)
	}
	run(0, args...).says("Passed", "Nothing to check")
	run(0, "--files", "source.tgz").says("Passed")
	p.run(2, "check", "--chart", "web", "-f", "video.mp4").says("larger than the limit")
}

func TestValuesFileBringsInTheErrorOfItsWholeRelease(t *testing.T) {
	p := newProject(t, files{
		"shop/Chart.yaml":          "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
		"shop/values.yaml":         "host: ''\nzone: a\n",
		"shop/templates/main.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {host: {{ required \"no host\" .Values.host }}, zone: {{ .Values.zone }}}\n",
		"helmfile.yaml":            "releases:\n- {name: shop, chart: ./shop, values: [prod.yaml]}\n",
		"prod.yaml":                "zone: b\n",
	})
	p.run(1, "check", "prod.yaml").says("helmfile.yaml:2", "host must be set", "1 error")
	p.write("prod.yaml", "zone: b\nhost: example.com\n")
	p.run(0, "check", "prod.yaml").says("Checked 1 file", "no problems")
}
