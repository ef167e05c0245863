// Package testtools finds the outside programs that tests drive, which make tools installs.
package testtools

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of one. Without it the test is skipped, or fails under CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	switch {
	case err != nil && os.Getenv("CI") != "":
		t.Fatalf("CI needs %s on PATH: run make tools", name)
	case err != nil:
		t.Skipf("%s is not on PATH: run make tools", name)
	}
	return path
}
