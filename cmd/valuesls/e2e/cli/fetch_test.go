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
	"strings"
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

// webAt returns the archive of a version of web, whose only key is named after that version.
func webAt(version string) string {
	key := "v" + strings.ReplaceAll(version, ".", "")
	return pack(files{
		"web/Chart.yaml":         "apiVersion: v2\nname: web\nversion: " + version + "\n",
		"web/values.schema.json": `{"properties": {"` + key + `": {"type": "integer"}}}`,
	})
}

// valuesOfEachVersion has one line for each of 1.0.0 and 1.1.0, which only that version refuses.
const valuesOfEachVersion = "v100: a\nv110: a\n"

func serveFiles(t *testing.T, served files) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		text, ok := served[req.URL.Path]
		if !ok {
			http.NotFound(w, req)
			return
		}
		if strings.Contains(req.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		}
		w.Header().Set("Docker-Content-Digest", digestOf(text))
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		fmt.Fprint(w, text)
	}))
	t.Cleanup(s.Close)
	return s.URL
}

func digestOf(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

func TestLockFileDecidesWhatIsDownloaded(t *testing.T) {
	url := serveFiles(t, files{
		"/index.yaml": "entries:\n  web:\n  - {version: 1.1.0, urls: [new.tgz]}\n  - {version: 1.0.0, urls: [old.tgz]}\n",
		"/old.tgz":    webAt("1.0.0"), "/new.tgz": webAt("1.1.0"),
	})
	p := newProject(t, files{
		"Chart.yaml":  "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n- {name: web, version: 1.x, repository: '" + url + "'}\n",
		"values.yaml": "web: {v100: a, v110: a}\n",
	})
	p.run(1, "check", "--download").says("values.yaml:1:22: error").omits("values.yaml:1:13: error")
	// The newer version in the cache does not stand in for the locked one.
	p.write("Chart.lock", "dependencies:\n- {name: web, version: 1.0.0, repository: '"+url+"'}\n")
	p.run(0, "check").says("web 1.0.0 is missing")
	p.run(1, "check", "--download").says("values.yaml:1:13: error").omits("values.yaml:1:22: error")
}

func TestDigestDecidesWhatIsDownloaded(t *testing.T) {
	served, digests := files{}, map[string]string{}
	for _, version := range []string{"1.0.0", "1.1.0"} {
		blob := func(kind, text string) string {
			served["/v2/web/blobs/"+digestOf(text)] = text
			return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, kind, digestOf(text), len(text))
		}
		manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
			blob("config.v1+json", `{"name": "web", "version": "`+version+`"}`), blob("chart.content.v1.tar+gzip", webAt(version)))
		digests[version] = digestOf(manifest)
		served["/v2/web/manifests/"+version], served["/v2/web/manifests/"+digests[version]] = manifest, manifest
	}
	chart := strings.Replace(serveFiles(t, served), "http://", "oci://", 1) + "/web"
	p := newProject(t, files{"values.yaml": valuesOfEachVersion})
	p.run(1, "check", "--download", "--chart", chart+":1.1.0", "-f", "values.yaml").says("values.yaml:2:7: error").omits("values.yaml:1:7: error")
	p.run(1, "check", "--download", "--chart", chart+":1.1.0@"+digests["1.0.0"], "-f", "values.yaml").says("values.yaml:1:7: error").omits("values.yaml:2:7: error")

	p.write("flux.yaml", `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec:
  chartRef: {kind: OCIRepository, name: web}
  values: {v100: a, v110: a}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: web, namespace: shop}
spec:
  url: `+chart+`
  ref: {tag: 1.1.0, digest: "`+digests["1.0.0"]+`"}
`)
	p.run(1, "check", "flux.yaml").says("flux.yaml:6:18: error").omits("flux.yaml:6:27: error")
}
