//go:build unix

package revision

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

func (w work) link(name, target string) {
	w.t.Helper()
	w.must(os.RemoveAll(w.path(name)))
	w.must(os.Symlink(target, w.path(name)))
}

func (w work) setTime(when time.Time, names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.must(os.Chtimes(w.path(name), when, when))
	}
}

func (w work) wantText(r *Revision, path, want string) {
	w.t.Helper()
	if got, err := source.Over(r.FS()).Read(path); string(got) != want || (err != nil) != (want == "") {
		w.t.Errorf("%s: got %q (%v), want %q", path, got, err, want)
	}
}

func TestSymbolicLinks(t *testing.T) {
	outside := newWork(t, texts{"x": "outside"})
	w := newWork(t, texts{"one/x": "1", "two/x": "2", ".gitignore": "ignored"})
	for name, target := range map[string]string{
		"folder": "one", "two/up": "../folder/x", "out": outside.Dir, "absolute": w.path("one"), "loop": "loop", "broken": "nowhere", "ignored": "one",
	} {
		w.link(name, target)
	}
	w.Commit(nil)
	w.link("folder", "two")
	w.link("added", "one")
	w.link("two/x", "../one/x")
	w.Write(texts{"one/x": "edited"})
	outside.link("in", w.Dir)

	r := w.open("HEAD")
	for name, want := range map[string]string{
		"folder/x": "1", "two/up": "1", "two/x": "2", "out/x": "outside", "out/in/one/x": "1", "absolute/x": "1", "ignored/x": "1",
		"loop": "", "broken": "", "added/x": "",
	} {
		w.wantText(r, w.path(name), want)
	}
	if got, err := r.FS().EvalSymlinks(w.path("two/up")); got != disk.Resolve(w.path("one/x")) {
		t.Errorf("two/up leads to %s (%v)", got, err)
	}
	w.wantChanges(r, "added", "folder", "one/x", "two/x")
}

func TestTopIsSpeltAsGiven(t *testing.T) {
	w := newWork(t, texts{"sub/x": "1"})
	w.Write(texts{"sub/x": "2"})
	links := newWork(t, nil)
	links.link("top", w.Dir)
	links.link("sub", w.path("sub"))
	for dir, top := range map[string]string{links.path("top/sub"): links.path("top"), links.path("sub"): disk.Resolve(w.Dir)} {
		r, err := Open(dir, "HEAD")
		w.must(err)
		if r.Top() != top {
			t.Errorf("got the top %s, want %s", r.Top(), top)
		}
		w.wantChanges(r, "sub/x")
		w.wantText(r, filepath.Join(dir, "x"), "1")
		w.wantText(r, source.Over(r.FS()).Resolve(filepath.Join(dir, "x")), "1")
	}
}

func TestLinksCheckedOutAsFiles(t *testing.T) {
	origin := newWork(t, texts{"a": "1"})
	origin.link("b", "a")
	origin.Commit(nil)
	w := origin.clone("--config=core.symlinks=false")
	w.wantChanges(w.open("HEAD"))
	w.wantShared(w.open("HEAD"), true, ".", "b")
}

func TestEditsThatKeepSizeAndTime(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	w := newWork(t, nil)
	w.Write(texts{"a": "1"})
	w.setTime(past, "a")
	w.Commit(nil)
	r := w.open("HEAD")
	w.wantChanges(r)
	w.Write(texts{"a": "2"})
	w.setTime(past, "a")
	w.wantChanges(r, "a")

	// An edit in the tick in which the index was written leaves every time as it was.
	info, err := os.Lstat(w.path("a"))
	w.must(err)
	file, index := stampOf(info), r.root.repo.index()
	entry := index.entries["a"]
	entry.CreatedAt = time.Unix(0, file.changed)
	if !index.isStaged(entry, file) {
		t.Error("the index does not vouch for an older file")
	}
	if index.written.modified = file.modified; index.isStaged(entry, file) {
		t.Error("the index vouches for a file that is as new as itself")
	}
}

func TestCRLFCheckouts(t *testing.T) {
	for flag, attributes := range map[string]string{"--config=core.autocrlf=true": "", "--quiet": "*.yaml text eol=crlf"} {
		origin := newWork(t, texts{".gitattributes": attributes, "same.yaml": "a: 1\n", "edited.yaml": "b: 1\n", "old.yaml": "c: 1\n"})
		w := origin.clone(flag)
		w.Write(texts{"edited.yaml": "b: 2\r\n", "same.yaml": "a: 1\r\n"})
		w.must(os.Rename(w.path("old.yaml"), w.path("new.yaml")))
		r := w.open("HEAD")
		if renamed := w.wantChanges(r, "edited.yaml", "new.yaml", "old.yaml"); renamed["new.yaml"] != "old.yaml" {
			t.Errorf("got the renames %v", renamed)
		}
		w.wantShared(r, true, "same.yaml")
		w.wantText(r, w.path("edited.yaml"), "b: 1\r\n")
	}

	w := newWork(t, texts{"run.sh": "true\n"})
	w.Commit(texts{"run.sh": "true\r\n"})
	w.wantChanges(w.open("HEAD^"), "run.sh")
	w.wantFiles(w.open("HEAD^"), texts{"run.sh": "true\n"})
}

func TestFilters(t *testing.T) {
	w := newWork(t, nil)
	w.Git("config", "filter.crypt.clean", "tr a-z n-za-m")
	w.Git("config", "filter.crypt.smudge", "tr a-z n-za-m")
	w.Commit(texts{".gitattributes": "secret/** filter=crypt diff=crypt\nplain -filter", "secret/same": "same", "secret/edited": "old", "secret/plain": "old"})
	w.Write(texts{"secret/edited": "newer", "secret/plain": "newer"})
	w.setTime(time.Now().Add(-time.Hour), ".git/index") // Now every file is racy.
	r := w.open("HEAD")
	w.wantChanges(r, "secret/edited", "secret/plain")
	w.wantShared(r, true, "secret/same")
	w.wantText(r, w.path("secret/plain"), "old")
	for _, args := range [][]string{{"status"}, {"add", "."}, {"rm", "--force", "secret/edited"}} {
		w.Git(args...)
		if _, err := r.FS().ReadFile(w.path("secret/edited")); err == nil || !strings.Contains(err.Error(), "filter") {
			t.Errorf("after git %s: got %v, want an error about the filter", args[0], err)
		}
	}
}

func TestSparseCheckout(t *testing.T) {
	for _, flags := range [][]string{{"--cone", "in"}, {"--cone", "--sparse-index", "in"}, {"--no-cone", "/in/", "/top"}} {
		origin := newWork(t, texts{"top": "1", "in/a": "1", "in/b": "1", "out/deep/a": "1", "out/b": "1"})
		origin.Git("rm", "out/b")
		origin.Commit(texts{"in/a": "2", "out/deep/a": "2"})
		w := origin.clone()
		w.Git(append([]string{"sparse-checkout", "set"}, flags...)...)
		w.must(os.Remove(w.path("in/b")))
		r := w.open("HEAD^")
		w.wantChanges(r, "in/a", "in/b")
		w.wantFiles(r, texts{"top": "1", "in/a": "1", "in/b": "1"})
		w.wantShared(r, true, ".")
		w.wantText(r, w.path("out/deep/a"), "")
	}
}

func TestIndexFormats(t *testing.T) {
	for _, flag := range []string{"--index-version=4", "--force-untracked-cache", "--fsmonitor"} {
		files := texts{".gitattributes": "*.enc filter=crypt", "dir/same.enc": "same", "dir/edited": "1", ".gitignore": "*.tgz"}
		w := newWork(t, nil)
		w.Git("config", "filter.crypt.clean", "tr a-z n-za-m") // Only the index shows such a file to be unchanged.
		w.Commit(files)
		w.Write(texts{"dir/edited": "2", "forced.tgz": "1", "intended": "1"})
		w.Git("add", "--force", "forced.tgz")
		w.Git("add", "--intent-to-add", "intended")
		w.Git("update-index", flag)
		w.wantChanges(w.open("HEAD"), "dir/edited", "forced.tgz", "intended")
		w.wantFiles(w.open("HEAD"), files)
	}

	w := newWork(t, texts{"a": "1", "b": "1"})
	w.Write(texts{"b": "2"})
	w.Git("update-index", "--split-index")
	w.wantChanges(w.open("HEAD"), "b")
	w.Write(texts{".git/index": "damaged"})
	w.wantChanges(w.open("HEAD"), "b")
}

func TestSubmodule(t *testing.T) {
	library := newWork(t, texts{"a": "1", "same": "1", ".gitignore": "*.tgz"})
	w := newWork(t, texts{"top": "1"})
	w.Git("-c", "protocol.file.allow=always", "submodule", "add", "--name", "library", "file://"+library.Dir, "vendor/lib")
	w.Commit(nil)
	outer := texts{"top": "1", ".gitmodules": textOf(w.path(".gitmodules"))}
	whole := texts{"vendor/lib/a": "1", "vendor/lib/same": "1", "vendor/lib/.gitignore": "*.tgz"}
	maps.Copy(whole, outer)
	all := []string{"vendor/lib/.gitignore", "vendor/lib/a", "vendor/lib/same"}

	library.Commit(texts{"a": "2"})
	w.Git("-C", "vendor/lib", "pull")
	w.Commit(nil)
	w.wantFiles(w.open("HEAD^"), whole)
	w.wantChanges(w.open("HEAD^"), "vendor/lib/a")
	w.wantShared(w.open("HEAD^"), true, "vendor", "vendor/lib", "vendor/lib/same")
	w.wantFiles(w.open("HEAD~2"), texts{"top": "1"})
	w.wantChanges(w.open("HEAD~2"), append([]string{".gitmodules"}, all...)...)

	notCheckedOut := w.clone()
	notCheckedOut.wantChanges(notCheckedOut.open("HEAD^"))
	notCheckedOut.wantShared(notCheckedOut.open("HEAD^"), true, "vendor", "vendor/lib")

	shallow := w.clone()
	shallow.Git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--depth=1")
	shallow.wantFiles(shallow.open("HEAD^"), outer)
	shallow.wantChanges(shallow.open("HEAD^"), all...)

	w.Git("rm", "vendor/lib")
	w.wantFiles(w.open("HEAD^"), whole)
	w.wantChanges(w.open("HEAD^"), append([]string{".gitmodules"}, all...)...)
}
