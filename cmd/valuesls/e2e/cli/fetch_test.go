package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
)

func pack(chart files) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	w := tar.NewWriter(z)
	for name, text := range chart {
		_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))})
		_, _ = w.Write([]byte(text))
	}
	_, _ = w.Close(), z.Close()
	return b.String()
}

// A repository serves the chart web and a schema on loopback.
type repository struct {
	*httptest.Server
	requests atomic.Int32
}

func newRepository(t *testing.T) *repository {
	archive := pack(web)
	served := files{
		"/index.yaml":    fmt.Sprintf("entries:\n  web:\n  - {version: 1.0.0, urls: [web-1.0.0.tgz], digest: '%x'}\n", sha256.Sum256([]byte(archive))),
		"/web-1.0.0.tgz": archive,
		"/replicas.json": `{"type": "integer", "maximum": 5}`,
	}
	r := &repository{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.requests.Add(1)
		if text, ok := served[req.URL.Path]; ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, req)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func TestFetch(t *testing.T) {
	for name, c := range map[string]struct {
		tree  func(url string) files
		found string
	}{
		"a chart that a comment names": {func(url string) files {
			return files{"values.yaml": "# valuesls: chart=" + url + "/web@^1\n" + badUnit}
		}, "values.yaml:2:9 error"},
		"a chart that Argo CD names": {func(url string) files {
			return files{"app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {name: in-cluster}
  source:
    repoURL: ` + url + `
    chart: web
    targetRevision: 1.0.0
    helm:
      valuesObject:
        ` + badUnit}
		}, "app.yaml:12:17 error"},
		"a dependency": {func(url string) files {
			return files{
				"Chart.yaml":  "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n- {name: web, version: 1.x, repository: '" + url + "'}\n",
				"values.yaml": "web:\n  " + badUnit,
			}
		}, "values.yaml:2:11 error"},
		"a schema": {func(url string) files {
			return files{
				"Chart.yaml":         web["web/Chart.yaml"],
				"values.schema.json": `{"properties": {"replicas": {"$ref": "` + url + `/replicas.json"}}}`,
				"values.yaml":        "replicas: 1\n",
				"values-prod.yaml":   "replicas: 9\n",
			}
		}, "values-prod.yaml:1:11 error"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepository(t)
			tree := c.tree(repo.URL)
			p := newProject(t, tree)
			p.run(0, "check").says("Not checked", "valuesls fetch")
			p.run(0, "fix")
			if repo.requests.Load() > 0 {
				t.Error("it downloaded without being asked")
			}
			p.run(0, "fetch").says("Downloading ", "Downloaded 1 file.")
			newProject(t, tree).run(1, "check", "--download", "--format=json").finds(c.found)

			repo.Close()
			p.run(1, "check", "--format=json").says(`"partial": 0`, `"unchecked": 0`).finds(c.found)
			p.run(0, "fetch").says("Nothing to download.")
			if entries, _ := os.ReadDir(p.dir); len(entries) != len(tree) {
				t.Errorf("the project now holds %v", entries)
			}
			newProject(t, tree).run(2, "check", "--download").says("cannot download", "cannot be reached").omits("no problems")
		})
	}
}

func TestRemoteChartFlag(t *testing.T) {
	repo := newRepository(t)
	for _, chart := range []string{"team/web", "team/web@1.0.0", repo.URL + "/web@1.x", repo.URL + "/web-1.0.0.tgz"} {
		p := newProject(t, files{"prod.yaml": badUnit, "repositories": "repositories: [{name: team, url: '" + repo.URL + "'}]"})
		p.env = append(p.env, "HELM_REPOSITORY_CONFIG="+p.path("repositories"))
		p.run(2, "check", "--chart", chart, "-f", "prod.yaml").says("fetch")
		p.run(0, "fetch", "--chart", chart).says("Downloaded 1 file.")
		p.run(1, "check", "--chart", chart, "-f", "prod.yaml", "--format=json").finds("prod.yaml:1:9 error")
	}
	newProject(t).run(2, "fetch", "--chart", repo.URL+"/web@2.0.0").says("the newest is 1.0.0")
}
