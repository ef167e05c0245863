package textfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func create(t *testing.T, data string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "values.yaml")
	if err := os.WriteFile(path, []byte(data), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("the file holds %q, want %q", got, want)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestReplaceKeepsTheEncoding(t *testing.T) {
	for _, c := range []struct{ data, before, after, want string }{
		{"\xffa\r\n", "\xffa\r\n", "\xffé\r\n", "\xffé\r\n"},
		{"\ufeffa", "\ufeffa", "\ufeffé", "\ufeffé"},
		{"\xff\xfea\x00", "\ufeffa", "\ufeffé", "\xff\xfe\xe9\x00"},
		{"\xfe\xff\x00a", "\ufeffa", "\ufeff😀", "\xfe\xff\xd8\x3d\xde\x00"},
	} {
		path := create(t, c.data, 0o644)
		if err := Replace(path, []byte(c.before), []byte(c.after)); err != nil {
			t.Error(err)
		}
		wantOnly(t, path, c.want)
	}
}

func TestReplaceKeepsModeAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path, link := create(t, "a", 0o750), filepath.Join(t.TempDir(), "link.yaml")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	if err := Replace(link, []byte("a"), []byte("b")); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "b")
	if after, _ := os.Stat(path); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
	if target, _ := os.Readlink(link); target != path {
		t.Errorf("the link leads to %q", target)
	}
}

func TestReplaceRefuses(t *testing.T) {
	for _, c := range []struct {
		data, before string
		mode         os.FileMode
		want         string
	}{
		{"saved meanwhile", "a", 0o644, "changed"},
		{"a", "a", 0o444, "read-only"},
		{"\xff\xfe\x00\xd8a\x00", string(Decode([]byte("\xff\xfe\x00\xd8a\x00"))), 0o644, "not valid UTF-16"},
	} {
		path := create(t, c.data, c.mode)
		if err := Replace(path, []byte(c.before), []byte("b")); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		wantOnly(t, path, c.data)
	}
}
