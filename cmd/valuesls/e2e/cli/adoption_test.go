//go:build unix

package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/internal/testtools"
)

func (p *project) git(args ...string) string {
	p.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	return p.exec(0, "", testtools.Program(p, "git"), append(identity, args...)...).stdout
}

// publish commits files of the checkout to a new Git repository.
func publish(t *testing.T, names ...string) *project {
	p := newProject(t)
	p.dir = p.path("valuesls.git")
	for _, name := range names {
		data, err := fs.ReadFile(os.DirFS(harness.Root()), name)
		p.must(err)
		p.write(name, string(data))
	}
	p.git("init", "-q")
	p.git("add", ".")
	p.git("commit", "-qm", "Publish")
	return p
}

// withoutGo leaves on PATH only valuesls and what installing it needs, so that nothing is compiled.
func (p *project) withoutGo() {
	bin := p.TempDir()
	p.must(os.Symlink(harness.Binary, filepath.Join(bin, "valuesls")))
	for _, name := range []string{"git", "sh", "dirname", "mkdir", "ln", "sed", "uname", "basename"} {
		p.must(os.Symlink(testtools.Program(p, name), filepath.Join(bin, name)))
	}
	p.env = append(p.env, "PATH="+bin)
}

func TestHelmPlugin(t *testing.T) {
	for name, flags := range map[string][]string{"helm": nil, "helm4": {"--verify=false"}} {
		t.Run(name, func(t *testing.T) {
			helm := testtools.Program(t, name)
			url := "file://" + publish(t, "plugin.yaml", "scripts/helm-plugin.sh").dir
			p := newProject(t, web, files{"prod.yaml": badUnit})
			p.withoutGo()
			p.exec(0, "", helm, append([]string{"plugin", "install", url}, flags...)...)
			p.exec(0, "", helm, "valuesls", "check", "web").says("no problems")
			p.exec(1, "", helm, "valuesls", "check", "web", "-f", "prod.yaml").says("prod.yaml:1:9: error")
		})
	}
}
