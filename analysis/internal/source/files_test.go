package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBuffersCoverTheDisk(t *testing.T) {
	path := write(t, t.TempDir(), "values.yaml", "saved")
	unsaved := Files{}.With(path, []byte("unsaved"))
	for want, files := range map[string]Files{"unsaved": unsaved, "saved": unsaved.With(path, nil), "": unsaved.With(path, []byte{})} {
		if got, err := files.Read(path); err != nil || string(got) != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	if text, ok := unsaved.Buffer(path); !ok || string(text) != "unsaved" || !slices.Equal(unsaved.Buffers(), []string{path}) {
		t.Errorf("got %q in %v", text, unsaved.Buffers())
	}
}

func TestReadDecodesUTF16(t *testing.T) {
	for _, raw := range []string{"\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9", "\ufeffé"} {
		path := write(t, t.TempDir(), "values.yaml", raw)
		text, err := Files{}.Read(path)
		if data, _ := (Files{}).ReadBytes(path, MaxFileSize); err != nil || string(text) != "\ufeffé" || string(data) != raw {
			t.Errorf("%q reads as %q, %v", raw, text, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	dir, huge := t.TempDir(), make([]byte, MaxFileSize+1)
	path := write(t, dir, "huge.yaml", string(huge))
	for _, files := range []Files{{}, Files{}.With(path, huge)} {
		_, err := files.Read(path)
		if large := new(*TooLargeError); !errors.As(err, large) || err.Error() != "huge.yaml is larger than the limit of 5 MiB" {
			t.Errorf("got %v", err)
		}
	}
	if _, err := (Files{}).Read(dir); err == nil {
		t.Error("a folder was read")
	}
	if _, err := (Files{}).Read(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestBoundary(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "repo")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(parent, filepath.Join(dir, "up")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	for name, want := range map[string]bool{
		".": true, "new/file": true, "up/repo/file": true, "..": false, "../repo2": false, "up/file": false, "up/new/file": false,
	} {
		if got := (Boundary{dir}).Allows(Files{}, filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
