package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMemoizedViewFollowsTheDiskOnceItForgets(t *testing.T) {
	dir := t.TempDir()
	files, forget := Files{}.Memoized()
	path := filepath.Join(dir, "values.yaml")
	if files.Exists(path) {
		t.Fatal("the file exists before it is written")
	}
	write(t, dir, "values.yaml", "a: 1")
	inner, forgetInner := files.Memoized()
	forgetInner()
	if files.Exists(path) || inner.Exists(path) {
		t.Error("the view has asked the disk again")
	}
	forget()
	if text, err := inner.Read(path); string(text) != "a: 1" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestMemoizedViewResolvesLinksAsTheDiskDoes(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "real"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "real/a.yaml", "")
	for link, target := range map[string]string{"linked": "real", "real/b.yaml": "a.yaml", "real/broken.yaml": "none"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	files, forget := Files{}.Memoized()
	defer forget()
	for _, folder := range []string{"", "real", "linked"} {
		if _, err := files.ReadDir(filepath.Join(dir, folder)); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"a.yaml", "b.yaml", "broken.yaml", "missing.yaml"} {
			path := filepath.Join(dir, folder, name)
			if got, want := files.Resolve(path), (Files{}).Resolve(path); got != want {
				t.Errorf("%s resolves to %s, want %s", path, got, want)
			}
		}
	}
}
