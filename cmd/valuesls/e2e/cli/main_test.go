// Package cli_test runs the built binary as a user or a script would.
package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// files maps slash-separated paths to their text.
type files map[string]string

// web is a chart in the folder web.
var web = files{
	"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"web/values.yaml": `# How many pods to run.
replicas: 1
memory: 64Mi
env: {}
`,
	"web/templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: web:1
          resources:
            limits:
              memory: {{ .Values.memory }}
          env:
          {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ toYaml $value }}
          {{- end }}
`,
}

// Overrides of web: an error with a safe fix, the same after the fix, and an error whose fix is a guess.
const (
	bareNumber   = "env:\n  PORT: 8080 # http\n"
	quotedNumber = "env:\n  PORT: \"8080\" # http\n"
	badUnit      = "memory: 512MB\n"
)

// A project is a folder, with a cache and Helm home of its own.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T, trees ...files) *project {
	home := t.TempDir()
	p := &project{T: t, dir: t.TempDir()}
	for _, name := range []string{"VALUESLS_CACHE", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG", "PRE_COMMIT_HOME"} {
		p.env = append(p.env, name+"="+filepath.Join(home, name))
	}
	all := files{}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	for name, text := range all {
		p.write(name, text)
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p *project) wantFile(name, want string) {
	p.Helper()
	if got, err := os.ReadFile(p.path(name)); string(got) != want {
		p.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), p.env...)
	return cmd
}

type result struct {
	*testing.T
	stdout, stderr string
}

// run runs valuesls and checks its exit status.
func (p *project) run(status int, args ...string) result {
	p.Helper()
	return p.exec(status, "", harness.Binary, args...)
}

func (p *project) exec(status int, stdin, program string, args ...string) result {
	p.Helper()
	var stdout, stderr strings.Builder
	cmd := p.command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%s: got %v, want exit status %d\n%s%s", cmd, err, status, &stdout, &stderr)
	}
	return result{p.T, stdout.String(), stderr.String()}
}

// says checks that each part is on standard output or error.
func (r result) says(parts ...string) result {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(r.stdout+r.stderr, part) {
			r.Errorf("%q is not in:\n%s%s", part, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) omits(parts ...string) result {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(r.stdout+r.stderr, part) {
			r.Errorf("%q is in:\n%s%s", part, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) prints(want string) {
	r.Helper()
	if r.stdout != want {
		r.Errorf("printed %q, want %q", r.stdout, want)
	}
}

// finds checks the errors and warnings of a JSON report, each written "path:line:column severity".
func (r result) finds(want ...string) {
	r.Helper()
	var report struct {
		Diagnostics []struct {
			Path, Severity string
			Start          struct{ Line, Column int }
		}
	}
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		r.Fatal(err)
	}
	var got []string
	for _, d := range report.Diagnostics {
		if d.Severity == "error" || d.Severity == "warning" {
			got = append(got, fmt.Sprintf("%s:%d:%d %s", d.Path, d.Start.Line, d.Start.Column, d.Severity))
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("found %q, want %q, in:\n%s", got, want, r.stdout)
	}
}
