package revision

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// branchedWork has a merge, tags, and a branch that main has moved on from.
func branchedWork(t *testing.T) work {
	w := newWork(t, texts{"a": "first"})
	w.Git("tag", "light")
	w.Commit(texts{"a": "2"})
	w.Git("tag", "-a", "v1.0+x", "-m", "Release")
	w.Git("tag", "-a", "nested", "-m", "Again", "v1.0+x")
	w.Git("switch", "-c", "feature/x")
	w.Commit(texts{"b": "1"})
	w.Git("switch", "main")
	w.Commit(texts{"a": "3"})
	w.Git("merge", "feature/x")
	w.Git("branch", "merged")
	w.Git("switch", "feature/x")
	w.Commit(texts{"b": "2"})
	w.Git("switch", "main")
	w.Commit(texts{"a": "4"})
	return w
}

func TestNamesAgreeWithGit(t *testing.T) {
	origin := branchedWork(t)
	for name, w := range map[string]work{"loose": origin, "packed": origin.clone(), "alternates": origin.clone("--reference", origin.Dir)} {
		t.Run(name, func(t *testing.T) {
			first := w.Git("rev-parse", "light")
			w.Git("branch", first[:6], "HEAD^")
			names := []string{
				"HEAD", "@", "main", "heads/main", "refs/heads/main", "light", "v1.0+x", "nested", "v1.0+x^{}", "nested^{commit}~",
				"HEAD^", "HEAD~2", "HEAD^^2", "HEAD~1^2~", "HEAD^0", "@~0", first, first[:7], strings.ToUpper(first[:9]), first[:6],
			}
			feature := "feature/x"
			if w != origin {
				feature = "origin/feature/x"
				w.Git("fetch", "origin", "merged")
				names = append(names, "origin", "origin/main", "FETCH_HEAD")
			}
			for _, name := range append(names, feature) {
				lines := strings.Split(w.Git("rev-parse", name+"^{commit}"), "\n") // A warning may come first.
				if got, want := w.open(name).Commit(), lines[len(lines)-1]; got != want {
					t.Errorf("%s: got %s, want %s", name, got, want)
				}
			}
			for name, pair := range map[string][2]string{
				feature + "...": {feature, "HEAD"}, "..." + feature: {"HEAD", feature}, "HEAD~2..." + feature: {"HEAD~2", feature},
				"light...main": {"light", "main"}, "HEAD...": {"HEAD", "HEAD"},
			} {
				if got, want := w.open(name).Commit(), w.Git("merge-base", pair[0], pair[1]); got != want {
					t.Errorf("%s: got %s, want %s", name, got, want)
				}
			}
		})
	}
}

func wantRefusal(t *testing.T, dir, name string, parts ...string) {
	t.Helper()
	r, err := Open(dir, name)
	if err == nil {
		_, err = r.Changes()
	}
	for _, part := range append(parts, `"`+name+`"`) {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: got %v, want %q in the error", name, err, part)
		}
	}
}

func TestRefusals(t *testing.T) {
	w := branchedWork(t)
	w.Git("tag", "tree", "HEAD^{tree}")
	for name, want := range map[string]string{
		"nowhere": "no branch, tag or commit", "config": "no branch", strings.Repeat("0", 40): "no branch", "nowhere...": "no branch",
		"HEAD~99": "no such parent", "HEAD^2": "no such parent", "tree": "not a commit",
		"": "name a branch", "light..main": "A...B", "HEAD@{1}": "name a branch", "HEAD:a": "name a branch", "../HEAD": "name a branch",
	} {
		wantRefusal(t, w.Dir, name, want)
	}
	wantRefusal(t, w.clone().Dir, "merged", `did you mean "origin/merged"`)
	wantRefusal(t, t.TempDir(), "HEAD", "not in a Git repository")
	wantRefusal(t, newWork(t, nil).Dir, "HEAD", "no commits")

	w.Git("init", "--object-format=sha256", "sha256")
	wantRefusal(t, w.path("sha256"), "HEAD", "SHA-256")
	w.Git("config", "extensions.refstorage", "reftable")
	wantRefusal(t, w.Dir, "HEAD", "reftable")
}

func TestShallowClone(t *testing.T) {
	origin := branchedWork(t)
	w := origin.clone("--depth=1")
	w.Git("remote", "set-branches", "--add", "origin", "feature/x")
	w.Git("fetch", "--depth=1")
	w.wantChanges(w.open("origin/feature/x"), "a", "b")
	for _, name := range []string{"HEAD~", origin.Git("rev-parse", "light"), "origin/feature/x...", "origin/other"} {
		wantRefusal(t, w.Dir, name, "git fetch --unshallow", "fetch-depth: 0", "GIT_DEPTH")
	}
	w.Git("fetch", "--deepen=2")
	if got, want := w.open("origin/feature/x...").Commit(), origin.Git("rev-parse", "feature/x~"); got != want {
		t.Errorf("got the merge base %s, want %s", got, want)
	}
}

func TestPartialClone(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		w := branchedWork(t).clone("--filter=" + filter)
		w.wantChanges(w.open("HEAD"))
		wantRefusal(t, w.Dir, "light", "partial clone", "git diff --stat")
		w.Git("diff", "--stat", "light")
		w.wantFiles(w.open("light"), texts{"a": "first"})
	}
}

func TestHead(t *testing.T) {
	w := newWork(t, nil)
	want := func(dir, want string) {
		t.Helper()
		if got := Head(dir); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	want(t.TempDir(), "")
	want(w.Dir, "")
	first := w.Commit(texts{"a/b": "1"})
	want(w.path("a"), first)
	second := w.Commit(nil)
	w.Git("pack-refs", "--all")
	want(w.Dir, second)
	w.Git("switch", "--detach", first)
	want(w.Dir, first)
}

func TestLinkedWorkTree(t *testing.T) {
	main := branchedWork(t)
	main.Git("config", "extensions.worktreeConfig", "true")
	w := main.clone()
	w.Dir = filepath.Join(t.TempDir(), "linked")
	main.Git("worktree", "add", w.Dir, "feature/x")
	main.Write(texts{".git/info/exclude": "*.tgz"})
	w.Write(texts{"b": "edited", "c.tgz": "ignored"})
	r := w.open("HEAD")
	if want := w.Git("rev-parse", "HEAD"); r.Commit() != want || Head(w.Dir) != want {
		t.Errorf("got %s and %s, want %s", r.Commit(), Head(w.Dir), want)
	}
	w.wantFiles(r, texts{"a": "2", "b": "2", "c.tgz": "ignored"})
	w.wantChanges(w.open("main"), "a", "b")
}

func TestObjectsAreFoundAfterRepacking(t *testing.T) {
	w := branchedWork(t)
	w.Git("maintenance", "run", "--task=loose-objects") // Its packs have another name.
	w.Git("prune-packed")
	r := w.open("light")
	w.Commit(texts{"c": "1"})
	w.Git("gc", "--prune=now")
	w.wantFiles(r, texts{"a": "first"})
}

func TestDamagedObject(t *testing.T) {
	w := newWork(t, texts{"a": "1"})
	hash := w.Git("rev-parse", "HEAD:a")
	name := ".git/objects/" + hash[:2] + "/" + hash[2:]
	w.must(os.Remove(w.path(name)))
	w.Write(texts{name: "damaged", "a": "2"})
	wantRefusal(t, w.Dir, "HEAD", hash, "unreadable")
}
