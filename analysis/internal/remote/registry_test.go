package remote

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/internal/testtools"
)

// startRegistry runs a real registry that needs a password, and returns its host and port.
func startRegistry(t *testing.T) string {
	hash, _ := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	dir := testenv.Tree(t, map[string]string{
		"users": "me:" + string(hash),
		"config.yaml": `{version: 0.1, storage: {inmemory: {}}, http: {addr: "127.0.0.1:0"},
  auth: {htpasswd: {realm: test, path: users}}}`,
	})
	cmd := exec.CommandContext(t.Context(), testtools.Program(t, "docker-registry"), "serve", filepath.Join(dir, "config.yaml"))
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "OTEL_TRACES_EXPORTER=none")
	logs, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	listening := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		if m := listening.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(io.Discard, logs) }()
			return m[1]
		}
	}
	t.Fatal("the registry did not start")
	return ""
}

func logIn(t *testing.T, host, password string) {
	token := base64.StdEncoding.EncodeToString([]byte("me:" + password))
	write(t, "HELM_CONFIG_HOME", "registry/config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, token))
}

func TestRegistry(t *testing.T) {
	newCache(t)
	host := startRegistry(t)
	repo := "oci://" + host + "/charts"
	client, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptBasicAuth("me", password))
	if err != nil {
		t.Fatal(err)
	}
	digests := map[string]string{}
	for _, version := range []string{"1.0.0", "1.1.0+b.7", "2.0.0"} {
		pushed, err := client.Push([]byte(archive(version)), host+"/charts/web:"+version)
		if err != nil {
			t.Fatal(err)
		}
		digests[version] = pushed.Manifest.Digest
	}

	t.Run("versions", func(t *testing.T) {
		for ref, version := range map[Ref]string{
			{repo, "web", ""}: "2.0.0", {repo, "web", "^1"}: "1.1.0+b.7", {repo + "/", "web", "1.0.0"}: "1.0.0",
			{repo + "/web:1.0.0", "", ""}: "1.0.0", {repo, "web", digests["1.0.0"]}: "1.0.0",
		} {
			c := newCache(t)
			logIn(t, host, password)
			wantChart(t, c, ref, version)
		}
	})
	t.Run("listed in an index", func(t *testing.T) {
		c := newCache(t)
		logIn(t, host, password)
		url := serve(t, files{"/index.yaml": "entries: {web: [{version: 1.0.0, urls: ['" + repo + "/web:1.0.0']}]}"})
		wantChart(t, c, Ref{url, "web", ""}, "1.0.0")
	})
	t.Run("refusals", func(t *testing.T) {
		c := newCache(t)
		logIn(t, "another.example", password)
		wantFailure(t, c, Ref{repo, "web", ""}, "helm registry login "+host)
		logIn(t, host, "s3cret-but-old")
		wantFailure(t, c, Ref{repo, "web", "1.0.0"}, "helm registry login "+host)
		logIn(t, host, password)
		wantFailure(t, c, Ref{repo, "web", "3.0.0"}, "no such chart or version")
		wantFailure(t, c, Ref{repo, "db", ""}, "no such chart or version")
		wantFailure(t, c, Ref{repo, "web", "^3"}, "the newest is 2.0.0")
		wantFailure(t, c, Ref{repo, "../web", "1.0.0"}, "not a valid name")
		c.limits.chart = 100
		wantFailure(t, c, Ref{repo, "web", "1.0.0"}, "larger than the limit")
	})

	// through puts a proxy before the registry that answers for the archive itself.
	good := archive("1.0.0")
	through := func(t *testing.T, blob http.HandlerFunc) (*Cache, Ref) {
		mux := http.NewServeMux()
		mux.Handle("/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host}))
		mux.Handle("/v2/charts/web/blobs/sha256:"+digestOf([]byte(good)), blob)
		c, proxy := newCache(t), strings.TrimPrefix(serve(t, mux), "http://")
		logIn(t, proxy, password)
		return c, Ref{"oci://" + proxy + "/charts", "web", "1.0.0"}
	}
	t.Run("cut", func(t *testing.T) {
		c, ref := through(t, func(w http.ResponseWriter, _ *http.Request) { cut(w, good) })
		wantFailure(t, c, ref, "connection was cut")
	})
	t.Run("altered", func(t *testing.T) {
		c, ref := through(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+good[1:]) })
		wantFailure(t, c, ref, "does not match the digest")
	})
	t.Run("redirected", func(t *testing.T) {
		store := serve(t, stranger(t, files{"/blob": good}))
		c, ref := through(t, private(http.RedirectHandler(store+"/blob", http.StatusTemporaryRedirect)))
		wantChart(t, c, ref, "1.0.0")
	})
}
