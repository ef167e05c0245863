package tempfiles

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func put(t *testing.T, store func(string, []byte) (string, error), name, text string) string {
	t.Helper()
	path, err := store(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != text {
		t.Fatalf("%s holds %q, want %q", path, got, text)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestFilesAreReadOnlyAndNeverChange(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	d := New()
	first, second := put(t, d.Put, "sub/values.yaml", "a: 1"), put(t, d.Put, "sub/values.yaml", "a: 2")
	if first == second || put(t, d.Put, "sub/values.yaml", "a: 1") != first {
		t.Error("a path must depend on the content, and on nothing else")
	}
	if info, _ := os.Stat(first); info.Mode()&0o222 != 0 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if !d.Contains(first) || d.Contains(filepath.Dir(d.root)) {
		t.Error("Contains must know the folder's files from others")
	}
}

func TestNamesCannotLeaveTheFolder(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	for _, name := range []string{"../a.yaml", "sub/../../a.yaml", "/a.yaml", ""} {
		if path, err := New().Put(name, nil); err == nil {
			t.Errorf("%q was written to %s", name, path)
		}
	}
}

func TestPrivateAndUnusedFilesGo(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	d := New()
	private, old, recent := put(t, d.PutPrivate, "a", "1"), put(t, d.Put, "b", "2"), put(t, d.Put, "c", "3")
	if err := os.Chtimes(filepath.Dir(old), time.Time{}, time.Now().Add(-2*maxAge)); err != nil {
		t.Fatal(err)
	}
	d.Close()
	put(t, New().Put, "d", "4")
	if exists(private) || exists(old) || !exists(recent) {
		t.Errorf("left: private %t, old %t, recent %t", exists(private), exists(old), exists(recent))
	}
}
