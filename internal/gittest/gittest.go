// Package gittest makes Git repositories for tests, and serves them with Git's own server on the loopback address.
package gittest

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// Repository is a work tree on the branch main, which a server may offer at URL.
type Repository struct {
	Dir, URL string
	Server   *httptest.Server
	Handler  http.Handler
	Requests atomic.Int64
	t        testing.TB
}

// New returns a repository without commits and without a server.
func New(t testing.TB) *Repository {
	t.Helper()
	r := &Repository{Dir: t.TempDir(), t: t}
	r.Git("init", "--initial-branch=main")
	return r
}

// Clone returns a clone without a server, made with the given flags of `git clone`.
func (r *Repository) Clone(flags ...string) *Repository {
	r.t.Helper()
	clone := &Repository{Dir: r.t.TempDir(), t: r.t}
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git(append([]string{"clone", "file://" + filepath.ToSlash(r.Dir), clone.Dir}, flags...)...)
	return clone
}

// Serve starts the server of a new repository, until the test ends.
func Serve(t testing.TB) *Repository {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	r := &Repository{Dir: filepath.Join(root, "team", "charts.git"), t: t}
	r.must(os.MkdirAll(r.Dir, 0o755))
	r.Git("init", "--initial-branch=main")
	r.Handler = &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.Requests.Add(1)
		r.Handler.ServeHTTP(w, request)
	}))
	t.Cleanup(r.Server.Close)
	r.URL = r.Server.URL + "/team/charts.git"
	return r
}

// Git runs git in the work tree, without the user's settings, and returns what it prints.
func (r *Repository) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes files, named by slash-separated paths.
func (r *Repository) Write(files map[string]string) {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.Dir, filepath.FromSlash(name))
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.must(os.WriteFile(path, []byte(text), 0o644))
	}
}

// Commit writes files, commits the work tree and returns the commit's hash.
func (r *Repository) Commit(files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

func (r *Repository) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
