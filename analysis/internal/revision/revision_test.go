package revision

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/gittest"
)

type texts = map[string]string

// work is a work tree whose files the tests name by slash-separated paths.
type work struct {
	*gittest.Repository
	t *testing.T
}

func newWork(t *testing.T, files texts) work {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	w := work{gittest.New(t), t}
	if files != nil {
		w.Commit(files)
	}
	return w
}

func (w work) clone(flags ...string) work {
	w.t.Helper()
	return work{w.Clone(flags...), w.t}
}

func (w work) path(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

func (w work) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w work) open(name string) *Revision {
	w.t.Helper()
	r, err := Open(w.Dir, name)
	w.must(err)
	return r
}

// wantFiles compares all the regular files of a revision, but for those of Git itself.
func (w work) wantFiles(r *Revision, want texts) {
	w.t.Helper()
	got, files := texts{}, source.Over(r.FS())
	for path := range files.Walk(r.Top()) {
		if name := filepath.ToSlash(path[len(r.Top())+1:]); !strings.Contains("/"+name+"/", "/.git/") {
			data, err := files.ReadBytes(path, source.MaxFileSize)
			w.must(err)
			got[name] = string(data)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("files (-want +got):\n%s", diff)
	}
}

// wantChanges compares the changed paths, and returns the renames.
func (w work) wantChanges(r *Revision, want ...string) texts {
	w.t.Helper()
	changes, err := r.Changes()
	w.must(err)
	name := func(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, r.Top()+separator)) }
	var got []string
	for _, path := range changes.Paths {
		got = append(got, name(path))
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Errorf("changes (-want +got):\n%s", diff)
	}
	renamed := texts{}
	for path, former := range changes.Renamed {
		renamed[name(path)] = name(former)
	}
	return renamed
}

// wantShared says whether each path has the version that it has on the disk.
func (w work) wantShared(r *Revision, want bool, names ...string) {
	w.t.Helper()
	for _, name := range names {
		then, err := r.FS().Stat(w.path(name))
		w.must(err)
		if now, _ := disk.Stat(w.path(name)); (then.Version == now.Version) != want {
			w.t.Errorf("%s has the disk's version: got %t", name, !want)
		}
	}
}

func TestFilesAreAsTheyWere(t *testing.T) {
	for _, packed := range []bool{false, true} {
		files := texts{".gitignore": "*.tgz\n", "a/same.yaml": "same", "a/edited.yaml": "old", "b/gone.yaml": "gone", "a.b": "dot", "c/x": "x"}
		w := newWork(t, files)
		w.Commit(texts{"a/edited.yaml": "new", "later.yaml": "later"})
		if packed {
			w.Git("gc")
		}
		w.Write(texts{"new/untracked.yaml": "u", "a/charts/redis.tgz": "vendored", "a/charts/untracked": "v"})
		w.must(os.RemoveAll(w.path("b")))

		r := w.open("HEAD~")
		files["a/charts/redis.tgz"] = "vendored"
		w.wantFiles(r, files)
		w.wantChanges(r, "a/charts/untracked", "a/edited.yaml", "b/gone.yaml", "later.yaml", "new/untracked.yaml")
		w.wantShared(r, true, "a", "a/same.yaml", "c", "a/charts/redis.tgz", ".git", ".git/HEAD", "..")
		w.wantShared(r, false, ".", "b", "a/edited.yaml", "a/charts")
		for _, name := range []string{"new", "new/untracked.yaml", "later.yaml", "a/same.yaml/x", "nowhere"} {
			if _, err := r.FS().Stat(w.path(name)); !os.IsNotExist(err) {
				t.Errorf("%s: got %v, want it to be absent", name, err)
			}
		}
	}
}
