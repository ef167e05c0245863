package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newCache returns an empty cache, and gives Helm and Docker empty homes.
func newCache(t *testing.T) *Cache {
	t.Helper()
	for _, name := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, t.TempDir())
	}
	for _, name := range []string{"HELM_REPOSITORY_CONFIG", "HELM_REPOSITORY_CACHE", "HELM_REGISTRY_CONFIG", "HELM_CONTENT_CACHE"} {
		t.Setenv(name, "")
	}
	return Open(filepath.Join(t.TempDir(), "cache"))
}

func write(t *testing.T, home, name, text string) string {
	t.Helper()
	path := filepath.Join(os.Getenv(home), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func addRepository(t *testing.T, url, settings string) {
	t.Helper()
	write(t, "HELM_CONFIG_HOME", "repositories.yaml", fmt.Sprintf("repositories:\n- {name: team, url: %q, %s}\n", url, settings))
}

func tgz(name, text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	w := tar.NewWriter(z)
	_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))})
	_, _ = w.Write([]byte(text))
	_, _ = w.Close(), z.Close()
	return b.String()
}

func archive(version string) string {
	return tgz("web/Chart.yaml", "apiVersion: v2\nname: web\nversion: "+version+"\n")
}

// index lists versions of the chart web, with their archives below base.
func index(base string, versions ...string) string {
	text := "apiVersion: v1\nentries:\n  other:\n  - version: 9.0.0\n  web:\n"
	for _, v := range versions {
		text += fmt.Sprintf("  - digest: %s\n    urls:\n    - %sweb-%s.tgz\n    version: %[3]s\n", digestOf([]byte(archive(v))), base, v)
	}
	return text + "  zebra:\n  - version: 8.0.0\ngenerated: now\n"
}

// files serves texts by path.
type files map[string]string

func (f files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if text, ok := f[r.URL.Path]; ok {
		fmt.Fprint(w, text)
	} else {
		http.NotFound(w, r)
	}
}

func repositoryOf(versions ...string) files {
	f := files{"/index.yaml": index("", versions...)}
	for _, v := range versions {
		f["/web-"+v+".tgz"] = archive(v)
	}
	return f
}

func serve(t *testing.T, h http.Handler) string {
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return s.URL
}

const password = "s3cret-pw"

func private(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, pass, _ := r.BasicAuth(); user != "me" || pass != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// stranger fails the test if a request tells it anything of another host.
func stranger(t *testing.T, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Referer() != "" {
			t.Errorf("another host received %v", r.Header)
		}
		next.ServeHTTP(w, r)
	}
}

// cut sends the start of text and drops the connection.
func cut(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Length", fmt.Sprint(len(text)))
	fmt.Fprint(w, text[:len(text)/2])
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// wantChart checks that ref downloads the given version, and that it is then found offline.
func wantChart(t *testing.T, c *Cache, ref Ref, version string) {
	t.Helper()
	path, err := c.FetchChart(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); string(data) != archive(version) {
		t.Errorf("%s: %s is not version %s", ref, path, version)
	}
	if found, _ := c.Chart(ref); found != path {
		t.Errorf("%s: offline it is %q, want %q", ref, found, path)
	}
}

// wantFailure checks that ref fails with message, tells no secret and stores nothing.
func wantFailure(t *testing.T, c *Cache, ref Ref, message string) {
	t.Helper()
	before := len(stored(c))
	_, err := c.FetchChart(t.Context(), ref)
	if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%s: got error %v, want %q", ref, err, message)
	}
	if after := stored(c); len(after) != before {
		t.Errorf("%s: a failed download left %v", ref, after)
	}
}

// stored lists every file in and beside the cache.
func stored(c *Cache) (paths []string) {
	_ = filepath.WalkDir(filepath.Dir(filepath.Dir(c.dir)), func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}
