// Package harness gives end-to-end tests the built binary, the checkout and outside programs.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Binary is the path of the valuesls under test. [Main] sets it.
var Binary string

// Main runs a package's tests against the binary that VALUESLS_BINARY names, or else a new build.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "valuesls-test")
	if err == nil {
		err = prepare(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func prepare(dir string) error {
	if Binary = os.Getenv("VALUESLS_BINARY"); Binary == "" {
		Binary = filepath.Join(dir, "valuesls")
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", Binary, "./cmd/valuesls")
		build.Dir = Root()
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building valuesls: %w\n%s", err, out)
		}
	}
	return os.Setenv("VALUESLS_CACHE", filepath.Join(dir, "cache"))
}

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "..")
}

// Copy copies a folder under testdata into a new folder and returns that.
func Copy(t testing.TB, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(Root(), "testdata", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}
