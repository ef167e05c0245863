package revision

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// lines returns twenty lines, of which the first ones are edited.
func lines(key string, edited int) string {
	var b strings.Builder
	for i := range 20 {
		fmt.Fprintf(&b, "%s%d: %t\n", key, i, i < edited)
	}
	return b.String()
}

func TestRenames(t *testing.T) {
	w := newWork(t, texts{
		"old/moved": lines("m", 0), "old/edited": lines("e", 0), "old/rewritten": lines("r", 0), "old/empty": "",
		"old/dev/values.yaml": "a: 1", "old/prod/values.yaml": "a: 1", "old/a-dev.yaml": lines("t", 0), "old/b-prod.yaml": lines("t", 0),
	})
	w.must(os.RemoveAll(w.path("old")))
	w.Write(texts{
		"new/other": lines("m", 0), "new/moved": lines("m", 3), "new/edited": lines("e", 8), "new/rewritten": lines("r", 12), "new/empty": "",
		"new/dev/values.yaml": "a: 1", "new/prod/values.yaml": "a: 1", "new/y-prod.yaml": lines("t", 1), "new/z-dev.yaml": lines("t", 1),
	})
	changes, err := w.open("HEAD").Changes()
	w.must(err)
	want := texts{}
	for now, former := range map[string]string{
		"other": "moved", "edited": "edited", "dev/values.yaml": "dev/values.yaml", "prod/values.yaml": "prod/values.yaml",
		"y-prod.yaml": "b-prod.yaml", "z-dev.yaml": "a-dev.yaml",
	} {
		want[w.path("new/"+now)] = w.path("old/" + former)
	}
	if diff := cmp.Diff(want, changes.Renamed); diff != "" {
		t.Error(diff)
	}
}

func TestIgnoredFiles(t *testing.T) {
	w := newWork(t, texts{"out/tracked": "1"})
	w.Write(texts{
		".gitignore": "out/\n*.gen\n!keep.gen\n", "sub/.gitignore": "/local", ".git/info/exclude": "excluded", ".git/mine": "personal",
		"out/tracked": "2", "out/.gitignore": "!a", "out/a": "", "out/deep/a": "", "a.gen": "", "keep.gen": "",
		"sub/local": "", "sub/deep/local": "", "excluded": "", "personal": "",
	})
	w.Git("config", "core.excludesFile", w.path(".git/mine"))
	r := w.open("HEAD")
	w.wantChanges(r, ".gitignore", "keep.gen", "out/tracked", "sub/.gitignore", "sub/deep/local")
	w.wantFiles(r, texts{"out/tracked": "1", "out/.gitignore": "!a", "out/a": "", "out/deep/a": "", "a.gen": "", "sub/local": "", "excluded": "", "personal": ""})
}

// One Revision lives through random edits. Files become folders, and folders files.
func TestAgreesWithGitAsTheWorkTreeChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	files := texts{"a/a": "0", "a/b/c": "1", "b": "0", "c/a/a": "1", "c/b": "0"}
	w := newWork(t, files)
	r := w.open("HEAD")
	for range 25 {
		var parts []string
		for range 1 + random.IntN(3) {
			parts = append(parts, string(rune('a'+random.IntN(3))))
			if info, err := os.Stat(w.path(strings.Join(parts, "/"))); err == nil && !info.IsDir() {
				w.must(os.Remove(w.path(strings.Join(parts, "/"))))
			}
		}
		name := strings.Join(parts, "/")
		w.must(os.RemoveAll(w.path(name)))
		if random.IntN(4) > 0 {
			w.Write(texts{name: fmt.Sprint(random.IntN(2))})
		}
		before, err := r.Changes()
		w.must(err)
		w.wantFiles(r, files)

		w.Git("add", "--all")
		w.wantChanges(r, strings.Fields(w.Git("diff", "--name-only", "--no-renames", r.Commit()))...)
		if after, _ := r.Changes(); !slices.Equal(before.Paths, after.Paths) {
			t.Fatalf("staging turned %q into %q", before.Paths, after.Paths)
		}
	}
}

func TestReadsInParallelAndWritesNothing(t *testing.T) {
	files := texts{"a/b": "1", "c": "1", "d": "1"}
	w := newWork(t, files).clone()
	w.Write(texts{"a/b": "2", "c": "1", "e": "1"})
	stamps := func() map[string]stamp {
		all := map[string]stamp{}
		w.must(filepath.Walk(w.Dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				all[path] = stampOf(info)
			}
			return err
		}))
		return all
	}
	before, r := stamps(), w.open("HEAD")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			w.wantFiles(r, files)
			w.wantChanges(r, "a/b", "e")
		})
	}
	group.Wait()
	if diff := cmp.Diff(before, stamps(), cmp.AllowUnexported(stamp{})); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkRevision measures the revision VALUESLS_REVISION of the clone in VALUESLS_CLONE.
func BenchmarkRevision(b *testing.B) {
	dir, name := os.Getenv("VALUESLS_CLONE"), os.Getenv("VALUESLS_REVISION")
	if dir == "" {
		b.Skip("VALUESLS_CLONE is not set")
	}
	b.Run("Head", func(b *testing.B) {
		for b.Loop() {
			Head(dir)
		}
	})
	for label, use := range map[string]func(*Revision) error{
		"Open":    func(*Revision) error { return nil },
		"Changes": func(r *Revision) error { _, err := r.Changes(); return err },
		"StatAll": func(r *Revision) error {
			for path := range source.Over(r.FS()).Walk(dir) {
				if _, err := r.FS().Stat(path); err != nil {
					return err
				}
			}
			return nil
		},
	} {
		b.Run(label, func(b *testing.B) {
			for b.Loop() {
				r, err := Open(dir, name)
				if err == nil {
					err = use(r)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
