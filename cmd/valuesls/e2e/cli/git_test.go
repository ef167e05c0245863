package cli_test

import (
	"fmt"
	"testing"

	"github.com/valuesls/valuesls/internal/gittest"
)

// checkout makes a project the clone of some repository.
var checkout = files{".git/config": "[remote \"origin\"]\n  url = https://git.example.com/team/deploy.git\n"}

// serveCharts serves web, whose tag v1.0.0 lacks the key "port". A library in the same repository reads that key.
func serveCharts(t *testing.T) (repo *gittest.Repository, first string) {
	repo = gittest.Serve(t)
	first = repo.Commit(web)
	repo.Git("tag", "v1.0.0")
	repo.Commit(files{
		"web/Chart.yaml":          web["web/Chart.yaml"] + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n",
		"web/templates/port.yaml": `{{ include "lib.port" . }}`,
		"lib/Chart.yaml":          "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
		"lib/templates/_port.tpl": "{{ define \"lib.port\" }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: port}\ndata:\n  port: {{ .Values.port | default \"none\" }}\n{{ end }}",
		"envs/prod.yaml":          "replicas: 2\n" + badUnit,
	})
	repo.Git("tag", "v1.1.0")
	return repo, first
}

func fluxFromGit(url, ref string) files {
	return files{"release.yaml": fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec:
  chart:
    spec:
      chart: ./web
      sourceRef: {kind: GitRepository, name: charts}
  values:
    port: 80
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: charts, namespace: shop}
spec:
  url: %s
  ref: %s
`, url, ref)}
}

func TestFetchFromGitForFlux(t *testing.T) {
	repo, first := serveCharts(t)
	const unread, refused = "release.yaml:10:5 warning", "release.yaml:10:11 error"
	for ref, want := range map[string]string{
		"{branch: main}": refused, "{tag: v1.0.0}": unread, "{semver: 1.x}": refused, "{semver: 1.0.x, tag: v1.1.0}": unread,
		"{branch: main, commit: '" + first + "'}": unread,
	} {
		p := newProject(t, checkout, fluxFromGit(repo.URL, ref))
		before := repo.Requests.Load()
		p.run(0, "check").says("is not downloaded", "valuesls fetch")
		if repo.Requests.Load() != before {
			t.Error("check opened a connection")
		}
		p.run(0, "fetch").says("Downloaded 1 file.")
		before = repo.Requests.Load()
		p.run(1, "check", "--strict", "--format=json").finds(want)
		if repo.Requests.Load() != before {
			t.Error("check opened a connection")
		}
		p.run(0, "fetch").prints("Nothing to download.\n")
	}
	p := newProject(t, checkout, fluxFromGit(repo.URL, "{tag: v1.0.0}"))
	p.run(0, "releases", "--format=json").says(`"chart": "web"`, `"chartVersion": "v1.0.0"`, `"status": "unchecked"`)
	p.run(0, "fetch")
	p.run(0, "releases", "--format=json").says(`"chart": "web"`, `"chartVersion": "v1.0.0"`, `"status": "checked"`)
}

func TestFetchUpdatesABranch(t *testing.T) {
	repo := gittest.Serve(t)
	repo.Commit(files{"README.md": ""})
	// Without a remote, the source may be this repository. The work tree lacks the chart, so it is not.
	p := newProject(t, fluxFromGit(repo.URL, "{branch: main}"))
	p.run(0, "check", "--download").says("was not found")
	repo.Commit(web)
	p.run(0, "check", "--download", "--format=json").finds("release.yaml:10:5 warning")
}

func TestFetchFromGitForArgoCD(t *testing.T) {
	repo, _ := serveCharts(t)
	p := newProject(t, checkout, files{"app.yaml": fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {namespace: shop}
  sources:
    - repoURL: %[1]s
      targetRevision: v1.0.0
      path: web
      helm:
        valueFiles: [$envs/envs/prod.yaml]
        valuesObject: {replica: 3}
    - {repoURL: "%[1]s", targetRevision: main, ref: envs}
`, repo.URL)})
	p.run(0, "check").says("chart that is not downloaded", "values file in a Git repository that is not downloaded")
	p.run(0, "fetch").says("Downloaded 2 files.")
	repo.Server.Close()
	p.run(1, "check", "--format=json").finds("app.yaml:9:13 error", "app.yaml:12:24 warning")
	p.run(1, "fix", "--unsafe").says("in line 2 of the downloaded prod.yaml: ")
}

func TestFetchReadsNoLocalRepository(t *testing.T) {
	repo, _ := serveCharts(t)
	for _, url := range []string{repo.Dir, "file://" + repo.Dir} {
		p := newProject(t, checkout, fluxFromGit(url, "{branch: main}"))
		p.run(0, "fetch").prints("Nothing to download.\n")
		p.run(0, "check").says("another Git repository").omits("port")
	}
}
