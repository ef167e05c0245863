// Package editors tests the clients under editors/ in real editors, against the built binary.
package editors

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/internal/gittest"
	"github.com/valuesls/valuesls/internal/testtools"
)

var screenshot = flag.String("screenshot", "", "retake the README's screenshot into this file")

func TestMain(m *testing.M) { harness.Main(m) }

func inEditors(name string) string { return filepath.Join(harness.Root(), "editors", name) }

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, out)
	}
	return string(out)
}

// workspace returns a copy of a folder under testdata. The chart of "authoring" also gets a packed
// subchart, a claim and three releases that share a file, and is committed.
func workspace(t *testing.T, name string) string {
	if name != "authoring" {
		return harness.Copy(t, name)
	}
	repository := gittest.New(t)
	if err := os.CopyFS(repository.Dir, os.DirFS(harness.Copy(t, name))); err != nil {
		t.Fatal(err)
	}
	subcharts := filepath.Join(repository.Dir, "store", "charts")
	run(t, subcharts, nil, "tar", "-czf", "database-1.0.0.tgz", "database")
	if err := os.RemoveAll(filepath.Join(subcharts, "database")); err != nil {
		t.Fatal(err)
	}
	repository.Commit(map[string]string{
		"envs/common.yaml": "storage: 5Gi\nauth:\n  password: s3cr3t-pw\ndb:\n  service: {port: 5433}\n",
		".valuesls.yaml": `releases:
  - {name: east, chart: ./store, values: [envs/common.yaml]}
  - {name: north, chart: ./store, values: [envs/common.yaml]}
  - {name: west, chart: ./store, values: [envs/common.yaml]}
`,
		"store/templates/claim.yaml": `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.storage | default "1Gi" }}
`,
	})
	return repository.Dir
}

func TestNeovim(t *testing.T) {
	nvim := testtools.Program(t, "nvim")
	scripts := map[string]string{"demo.lua": "demo", "editing.lua": "lsp", "commands.lua": "lsp", "links.lua": "lsp", "releases.lua": "authoring"}
	for script, folder := range scripts {
		t.Run(script, func(t *testing.T) {
			home := t.TempDir()
			env := []string{"VALUESLS_BINARY=" + harness.Binary}
			for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
				env = append(env, "XDG_"+kind+"_HOME="+home)
			}
			out := run(t, workspace(t, folder), env, nvim, "--clean", "--headless", "-n", "-l", inEditors("neovim/test/"+script))
			if !strings.Contains(out, "\nPASS\n") {
				t.Errorf("the script did not reach its end:\n%s", out)
			}
		})
	}
}

// inVSCode packages the extension with the binary under test, and runs a script that drives VS Code with it.
func inVSCode(t *testing.T, workspace string, script ...string) {
	node, vsix := testtools.Program(t, "node"), filepath.Join(t.TempDir(), "valuesls.vsix")
	env := []string{
		"CODE_SERVER=" + testtools.Program(t, "code-server"),
		"CHROMIUM=" + testtools.Program(t, "chromium"),
		"VSIX=" + vsix,
		"WORKSPACE=" + workspace,
	}
	target := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	run(t, inEditors(""), nil, testtools.Program(t, "make"), "modules")
	run(t, inEditors("vscode"), nil, node, "scripts/package.mjs", target, harness.Binary, vsix)
	run(t, inEditors("vscode"), env, node, script...)
}

func TestVSCode(t *testing.T) {
	inVSCode(t, harness.Copy(t, "lsp"), "test/extension.test.mjs")
}

func TestVSCodeWithTwoFolders(t *testing.T) {
	inVSCode(t, workspace(t, "authoring"), "test/releases.test.mjs")
}

// TestScreenshot keeps the script working. Its picture is kept only with -screenshot.
func TestScreenshot(t *testing.T) {
	picture, workspace := *screenshot, filepath.Join(t.TempDir(), "demo")
	if picture == "" {
		picture = filepath.Join(t.TempDir(), "screenshot.png")
	}
	if err := os.Rename(harness.Copy(t, "demo"), workspace); err != nil {
		t.Fatal(err)
	}
	inVSCode(t, workspace, "test/screenshot.mjs", picture)
	if png, err := os.ReadFile(picture); err != nil || !strings.HasPrefix(string(png), "\x89PNG") {
		t.Errorf("no picture was taken: %v", err)
	}
}
