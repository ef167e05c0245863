package remote

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/internal/gittest"
)

// wantRevision checks that ref downloads a tree whose file "id" holds want, and returns its checkout.
func wantRevision(t *testing.T, c *Cache, ref release.GitRef, want string) release.Checkout {
	t.Helper()
	if _, err := c.FetchGit(t.Context(), ref); err != nil {
		t.Fatal(err)
	}
	checkout := c.Checkout(ref)
	if got, _ := os.ReadFile(filepath.Join(checkout.Dir, "id")); string(got) != want || !checkout.Downloaded {
		t.Errorf("%q gave %q in %+v, want %q", ref.Revision, got, checkout, want)
	}
	return checkout
}

func wantGitFailure(t *testing.T, c *Cache, ref release.GitRef, message string) {
	t.Helper()
	_, err := c.FetchGit(t.Context(), ref)
	if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%v: got error %v, want %q", ref, err, message)
	}
	if left := stored(c); len(left) > 0 || c.Checkout(ref).Downloaded {
		t.Errorf("%v: a failed download left %v", ref, left)
	}
}

func TestGitRevisions(t *testing.T) {
	repo := gittest.Serve(t)
	untagged := repo.Commit(files{"id": "untagged"})
	repo.Commit(files{"id": "1.0"})
	repo.Git("tag", "v1.0.0")
	repo.Commit(files{"id": "1.2"})
	repo.Git("tag", "--annotate", "--message=Release", "v1.2.0")
	repo.Commit(files{"id": "candidate"})
	repo.Git("tag", "v1.3.0-rc.1")
	repo.Git("branch", "1.x")
	repo.Git("branch", "feature/x")
	tip := repo.Commit(files{"id": "main"})
	for _, test := range []struct {
		revision, want string
		fixed          bool
	}{
		{"", "main", false}, {"HEAD", "main", false}, {"main", "main", false}, {"feature/x", "candidate", false},
		{"v1.0.0", "1.0", true}, {"refs/tags/v1.2.0", "1.2", true}, {"1.0.0", "1.0", false},
		{"1.x", "1.2", false}, {"refs/heads/1.x", "candidate", false}, {">=1.0.0 <1.1.0", "1.0", false}, {">=1.0.0-0", "candidate", false},
		{tip, "main", true}, {untagged, "untagged", true}, {untagged[:8], "untagged", true},
	} {
		if got := wantRevision(t, newCache(t), release.GitRef{URL: repo.URL, Revision: test.revision}, test.want); got.Fixed != test.fixed {
			t.Errorf("%q is fixed: %t", test.revision, got.Fixed)
		}
	}
	for _, byHash := range []string{"false", "true"} {
		repo.Git("config", "uploadpack.allowReachableSHA1InWant", byHash)
		wantRevision(t, newCache(t), release.GitRef{URL: repo.URL, Revision: untagged}, "untagged")
		for _, revision := range []string{"mian", "2.x", "refs/tags/main", strings.Repeat("1", 40)} {
			wantGitFailure(t, newCache(t), release.GitRef{URL: repo.URL, Revision: revision}, "no such branch, tag or commit")
		}
	}
}

func TestGitBranchIsUpdated(t *testing.T) {
	repo, c := gittest.Serve(t), newCache(t)
	ref := release.GitRef{URL: repo.URL, Revision: "main"}
	repo.Commit(files{"id": "first", "gone": ""})
	wantRevision(t, c, ref, "first")
	stamp := c.Stamp()
	if changed, err := c.FetchGit(t.Context(), ref); changed || err != nil || c.Stamp() != stamp {
		t.Errorf("an unchanged branch gave %t, %v", changed, err)
	}
	repo.Git("rm", "gone")
	repo.Commit(files{"id": "second"})
	if _, err := os.Stat(filepath.Join(wantRevision(t, c, ref, "second").Dir, "gone")); err == nil || c.Stamp() == stamp {
		t.Error("the old revision is still there")
	}
	repo.Server.Close()
	otherSpelling := release.GitRef{URL: strings.TrimSuffix(repo.URL, ".git") + "/", Revision: "main"}
	if _, err := c.FetchGit(t.Context(), ref); err == nil || !c.Checkout(otherSpelling).Downloaded {
		t.Errorf("a failed update gave %v, or lost the download", err)
	}
}

func TestGitAddresses(t *testing.T) {
	const https = "https://git.example.com/team/charts.git"
	for address, want := range map[string]string{
		"https://Git.Example.com/team/charts.git/":       https,
		"git@git.example.com:team/charts.git":            https,
		"git.example.com:team/charts.git":                https,
		"ssh://git@git.example.com:2222/team/charts.git": https,
		"git://git.example.com/team/charts.git":          https,
	} {
		if got, err := gitAddress(address); err != nil || got.String() != want {
			t.Errorf("%s gave %v, %v", address, got, err)
		}
	}
	repo := gittest.Serve(t)
	repo.Commit(files{"id": "local"})
	for _, address := range []string{repo.Dir, "file://" + repo.Dir, "file://localhost" + repo.Dir, "../charts", `C:\charts`, "ext::true", "--upload-pack=true", ""} {
		c, ref := newCache(t), release.GitRef{URL: address}
		if wantGitFailure(t, c, ref, "cannot download"); c.Checkout(ref).Dir != "" {
			t.Errorf("%s has a place in the cache", address)
		}
	}
}

func TestGitFailures(t *testing.T) {
	repo := gittest.Serve(t)
	wantGitFailure(t, newCache(t), release.GitRef{URL: repo.URL}, "empty")
	repo.Commit(files{"id": "private"})
	wantGitFailure(t, newCache(t), release.GitRef{URL: repo.Server.URL + "/other"}, "no such repository")

	address := serve(t, private(repo.Handler)) + "/team/charts.git"
	wantGitFailure(t, newCache(t), release.GitRef{URL: address}, "--source")
	wantGitFailure(t, newCache(t), release.GitRef{URL: strings.Replace(address, "://", "://me:s3cret-wrong@", 1)}, "--source")
	wantRevision(t, newCache(t), release.GitRef{URL: strings.Replace(address, "://", "://me:"+password+"@", 1)}, "private")

	page := func(status int) release.GitRef {
		return release.GitRef{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, "<html>s3cret</html>")
		}))}
	}
	wantGitFailure(t, newCache(t), page(http.StatusBadGateway), "answered 502")
	wantGitFailure(t, newCache(t), page(http.StatusOK), "does not answer as a Git server")
}

func TestGitLimits(t *testing.T) {
	noise := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	copies, variants := files{}, files{}
	for i := range 20 {
		copies[fmt.Sprint(i)], variants[fmt.Sprint(i)] = string(noise), string(noise)+fmt.Sprint(i)
	}
	for name, test := range map[string]struct {
		tree  files
		lower func(*limits)
	}{
		"download":           {files{"a": string(noise)}, func(l *limits) { l.pack = 50_000 }},
		"one file":           {files{"a": strings.Repeat("a", 2<<20)}, func(l *limits) { l.unpacked = 1 << 20 }},
		"copies of one file": {copies, func(l *limits) { l.unpacked = 1 << 20 }},
		"deltas":             {variants, func(l *limits) { l.unpacked = 1 << 20 }},
		"number of files":    {copies, func(l *limits) { l.files = 10 }},
	} {
		t.Run(name, func(t *testing.T) {
			repo, c := gittest.Serve(t), newCache(t)
			repo.Commit(test.tree)
			test.lower(&c.limits)
			wantGitFailure(t, c, release.GitRef{URL: repo.URL}, "larger than the limit")
		})
	}
}

func TestGitLinksStayInTheRepository(t *testing.T) {
	repo := gittest.Serve(t)
	for name, target := range map[string]string{"id": "real/id", "up": "../outside", "absolute": t.TempDir()} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
			t.Skip(err)
		}
	}
	repo.Commit(files{"real/id": "linked"})
	entries, _ := os.ReadDir(wantRevision(t, newCache(t), release.GitRef{URL: repo.URL}, "linked").Dir)
	if len(entries) != 2 {
		t.Errorf("the checkout holds %v", entries)
	}
}
