package remote

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

func TestVersions(t *testing.T) {
	url := serve(t, repositoryOf("1.2.0", "1.10.0", "v2.0.0", "2.1.0+b.7", "3.0.0-rc.1"))
	for want, version := range map[string]string{
		"": "2.1.0+b.7", "1.2.0": "1.2.0", "^1": "1.10.0", "~1.2": "1.2.0", "1.x": "1.10.0",
		"2.0.0": "v2.0.0", ">=1 <2.1": "v2.0.0", ">=0.0.0-0": "3.0.0-rc.1",
	} {
		wantChart(t, newCache(t), Ref{url, "web", want}, version)
	}
}

func TestEveryNameOfARepositoryFindsTheDownload(t *testing.T) {
	c, url := newCache(t), serve(t, private(repositoryOf("1.0.0")))
	addRepository(t, url+"/", "username: me, password: "+password)
	wantChart(t, c, Ref{url, "web", "1.0.0"}, "1.0.0")
	for _, repo := range []string{"team", "@team", "alias:team", url + "/"} {
		if _, ok := c.Chart(Ref{repo, "web", "^1"}); !ok {
			t.Errorf("not found as %s", repo)
		}
	}
	for _, other := range []Ref{{url + "/x", "web", ""}, {url, "db", ""}, {url, "web", "^2"}} {
		if path, ok := c.Chart(other); ok {
			t.Errorf("%s gave %s", other, path)
		}
	}
	wantChart(t, c, Ref{Repo: url + "/web-1.0.0.tgz"}, "1.0.0")
}

func TestIndexLayouts(t *testing.T) {
	for _, text := range []string{
		`{"entries": {"web": [{"version": "1.0.0", "urls": ["web-1.0.0.tgz"]}]}}`,
		"entries:\n    web:\n        - version: 1.0.0\n          urls: [/charts/web-1.0.0.tgz]\n",
		"entries:\n  a:\n  - urls: &u [web-1.0.0.tgz]\n  web:\n  - version: 1.0.0\n    urls: *u\n",
		strings.ReplaceAll(index("../charts/", "1.0.0"), "\n", "\r\n"),
	} {
		url := serve(t, files{"/charts/index.yaml": text, "/charts/web-1.0.0.tgz": archive("1.0.0")})
		wantChart(t, newCache(t), Ref{url + "/charts", "web", ""}, "1.0.0")
	}
}

func TestIndexIsSharedBetweenDownloads(t *testing.T) {
	var requests atomic.Int32
	c, repo := newCache(t), repositoryOf("1.0.0", "2.0.0")
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		repo.ServeHTTP(w, r)
	}))
	wantChart(t, c, Ref{url, "web", "1.0.0"}, "1.0.0")
	wantChart(t, c, Ref{url, "web", "2.0.0"}, "2.0.0")
	if n := requests.Load(); n != 3 {
		t.Errorf("%d requests, want one index and two archives", n)
	}
}

func TestFailures(t *testing.T) {
	repo := repositoryOf("1.0.0", "1.1.0", "1.2.0")
	repo["/web-1.1.0.tgz"] = archive("6.6.6")
	repo["/login.tgz"], repo["/page/index.yaml"] = "<html>", "<html>"
	repo["/empty.tgz"] = tgz("web/README", "")
	repo["/escape.tgz"] = tgz("web/../../Chart.yaml", "")
	repo["/local/index.yaml"] = index("file:///charts/", "1.0.0")
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/web-1.2.0.tgz":
			cut(w, archive("1.2.0"))
		case "/loop.tgz":
			http.Redirect(w, r, "/loop.tgz?signature="+password, http.StatusFound)
		default:
			repo.ServeHTTP(w, r)
		}
	}))
	c := newCache(t)
	for ref, message := range map[Ref]string{
		{url, "db", ""}:                            `no chart named "db"`,
		{url, "web", "^2"}:                         "the newest is 1.2.0",
		{url, "web", "1.1.0"}:                      "does not match the digest",
		{url, "web", "1.2.0"}:                      "connection was cut",
		{url + "/page", "web", ""}:                 "not a chart repository",
		{url + "/local", "web", ""}:                "not http, https or oci",
		{url + "/gone?sig=" + password, "web", ""}: "/gone/index.yaml answered 404",
		{url + "/login.tgz", "", ""}:               "not a usable chart archive",
		{url + "/escape.tgz", "", ""}:              "not a usable chart archive",
		{url + "/empty.tgz", "", ""}:               "no Chart.yaml",
		{url + "/loop.tgz", "", ""}:                "in a loop",
		{"team", "web", ""}:                        "helm repo add",
		{"s3://bucket", "web", ""}:                 "needs a Helm plugin",
		{"http://me:s3cret/%@localhost", "x", ""}:  "not a valid URL",
	} {
		wantFailure(t, c, ref, message)
	}
}

func TestCredentials(t *testing.T) {
	c, url := newCache(t), serve(t, private(repositoryOf("1.0.0")))
	wantFailure(t, c, Ref{url, "web", ""}, "it needs credentials")
	addRepository(t, url, "username: me, password: s3cret-but-old")
	wantFailure(t, c, Ref{"team", "web", ""}, "it refused your credentials")
	wantFailure(t, c, Ref{strings.Replace(url, "//", "//me:s3cret@", 1), "web", ""}, "it refused your credentials")
	wantChart(t, c, Ref{strings.Replace(url, "//", "//me:"+password+"@", 1), "web", ""}, "1.0.0")
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	mirror := serve(t, stranger(t, repositoryOf("1.0.0")))
	for name, handler := range map[string]http.Handler{
		"index": files{"/index.yaml": index(mirror+"/", "1.0.0")},
		"redirect": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, mirror+r.URL.Path, http.StatusFound)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			c := newCache(t)
			addRepository(t, serve(t, private(handler)), "username: me, password: "+password)
			wantChart(t, c, Ref{"team", "web", ""}, "1.0.0")
		})
	}
}

func TestPassCredentials(t *testing.T) {
	c, store := newCache(t), serve(t, private(repositoryOf("1.0.0")))
	url := serve(t, files{"/index.yaml": index(store+"/", "1.0.0")})
	addRepository(t, url, "pass_credentials_all: true, username: me, password: "+password)
	wantChart(t, c, Ref{"team", "web", ""}, "1.0.0")
}

func TestTLS(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", repositoryOf("1.0.0"))
	mux.Handle("/plain.tgz", http.RedirectHandler(serve(t, repositoryOf("1.0.0"))+"/web-1.0.0.tgz", http.StatusFound))
	s := httptest.NewUnstartedServer(mux)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	c := newCache(t)
	wantFailure(t, c, Ref{s.URL, "web", ""}, "certificate")
	ca := write(t, "HELM_CONFIG_HOME", "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	for _, settings := range []string{fmt.Sprintf("caFile: %q", ca), "insecure_skip_tls_verify: true"} {
		addRepository(t, s.URL, settings)
		wantChart(t, c, Ref{s.URL, "web", ""}, "1.0.0")
	}
	wantFailure(t, c, Ref{Repo: s.URL + "/plain.tgz"}, "from https to plain http")
}

func TestLimits(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.URL.Path == "/endless.tgz" && r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 1<<16))
		}
		<-r.Context().Done()
	}))
	c := newCache(t)
	c.limits.chart = 1 << 20
	wantFailure(t, c, Ref{Repo: url + "/endless.tgz"}, "larger than the limit of 1 MiB")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.FetchChart(ctx, Ref{url, "web", ""}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	c.limits.time = 50 * time.Millisecond
	wantFailure(t, c, Ref{url, "web", ""}, "did not finish within 0.05 seconds")
}

func TestNamesNeverLeaveTheCache(t *testing.T) {
	const name = `../../../..\x`
	c := newCache(t)
	url := serve(t, files{
		"/index.yaml": fmt.Sprintf(`{"entries": {%q: [{"version": %[1]q, "urls": ["a.tgz"]}]}}`, name),
		"/a.tgz":      archive("1.0.0"),
	})
	wantChart(t, c, Ref{url, name, name}, "1.0.0")
	for _, path := range stored(c) {
		if !source.Under(c.dir, path) {
			t.Errorf("wrote %s", path)
		}
	}
	write(t, "HELM_CACHE_HOME", "outside-1.0.0.tgz", archive("1.0.0"))
	if path, ok := c.Chart(Ref{url, "../outside", "1.0.0"}); ok {
		t.Errorf("read %s", path)
	}
}

func TestHelmsCache(t *testing.T) {
	const url = "https://charts.example"
	c := newCache(t)
	helm3 := write(t, "HELM_CACHE_HOME", "repository/web-1.0.0.tgz", archive("1.0.0"))
	write(t, "HELM_CACHE_HOME", "repository/web-1.1.0.tgz", "a chart of the same name from another repository")
	digest := digestOf([]byte(archive("2.0.0")))
	helm4 := write(t, "HELM_CACHE_HOME", "content/"+digest[:2]+"/"+digest+".chart", archive("2.0.0"))
	check := func(want map[string]string) {
		t.Helper()
		for version, path := range want {
			if got, _ := c.Chart(Ref{url, "web", version}); got != path {
				t.Errorf("version %q: got %q, want %q", version, got, path)
			}
		}
	}
	check(map[string]string{"1.0.0": helm3, "^1": "", "": ""})
	addRepository(t, url, "")
	write(t, "HELM_CACHE_HOME", "repository/team-index.yaml", index("", "2.0.0", "1.1.0", "1.0.0"))
	check(map[string]string{"1.0.0": helm3, "^1": helm3, "1.1.0": "", "": helm4})
}

func TestSchema(t *testing.T) {
	c, url := newCache(t), serve(t, stranger(t, files{"/a.json": `{"type": "object"}`, "/page": "<html>"}))
	addRepository(t, url, "username: me, password: "+password)
	if _, ok := c.Schema(url + "/a.json"); ok {
		t.Error("found before the download")
	}
	if err := c.FetchSchema(t.Context(), url+"/a.json#/definitions/x"); err != nil {
		t.Fatal(err)
	}
	if data, _ := c.Schema(url + "/a.json"); string(data) != `{"type": "object"}` {
		t.Errorf("got %q", data)
	}
	for address, message := range map[string]string{url + "/page": "not JSON", url + "/b.json": "404", "file:///a.json": "not an http"} {
		if err := c.FetchSchema(t.Context(), address); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", address, err, message)
		}
	}
}

func TestStampFollowsOtherWriters(t *testing.T) {
	c, url := newCache(t), serve(t, repositoryOf("1.0.0"))
	reader := Open(filepath.Dir(c.dir))
	reader.Chart(Ref{url, "web", ""})
	seen := map[int64]bool{reader.Stamp(): true}
	if _, err := os.Stat(filepath.Dir(c.dir)); err == nil {
		t.Error("reading created the cache")
	}
	for range 3 {
		wantChart(t, c, Ref{url, "web", ""}, "1.0.0")
		seen[reader.Stamp()] = true
	}
	if len(seen) != 4 {
		t.Errorf("three downloads gave the stamps %v", seen)
	}
}

func TestRefString(t *testing.T) {
	for ref, want := range map[Ref]string{
		{"@team", "web", "^1"}:                        "team/web ^1",
		{"https://me:p@ss@x.example/c/", "web", ""}:   "https://x.example/c/web",
		{"https://x.example/web.tgz?sig=abc", "", ""}: "https://x.example/web.tgz",
		{"oci://x.example/web@sha256:abc", "", ""}:    "oci://x.example/web@sha256:abc",
	} {
		if got := ref.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
