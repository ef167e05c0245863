package analysis_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// memoryFS is a [source.FS] that shows a tree of files at a folder which is not on disk.
type memoryFS struct {
	root  string
	files fstest.MapFS
}

func (m memoryFS) name(path string) string {
	name, _ := filepath.Rel(m.root, path)
	if strings.HasPrefix(name, "..") {
		return "outside"
	}
	return filepath.ToSlash(name)
}

func (m memoryFS) Stat(path string) (source.Info, error) {
	info, err := m.files.Stat(m.name(path))
	if err != nil {
		return source.Info{}, err
	}
	return source.Info{Type: info.Mode().Type(), Size: info.Size()}, nil
}

func (m memoryFS) ReadDir(path string) (entries []source.Entry, err error) {
	found, err := m.files.ReadDir(m.name(path))
	for _, entry := range found {
		entries = append(entries, source.Entry{Name: entry.Name(), Type: entry.Type()})
	}
	return entries, err
}

func (m memoryFS) ReadFile(path string) ([]byte, error) { return m.files.ReadFile(m.name(path)) }

func (m memoryFS) EvalSymlinks(path string) (string, error) {
	_, err := m.Stat(path)
	return path, err
}

// A repository that exists only behind the interface gives the findings that it gives on disk.
func TestEveryFileIsReadThroughOneInterface(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		".valuesls.yaml":  "rules:\n  unread-key: error\n",
		"env/prod.yaml":   "replicas: 3\nbackup:\n  limits:\n    cpu: 4\nnotebook:\n  cpu: 250m\n",
		"infra/main.tf":   "resource \"helm_release\" \"shop\" {\n  chart = \"../shop\"\n  values = [file(\"../env/prod.yaml\"), local.more]\n}\n",
		"infra/locals.tf": "locals {\n  more = \"service: {port: 80800}\"\n}\n",
	}, analysis.Options{})
	m := memoryFS{filepath.Join(t.TempDir(), "absent"), fstest.MapFS{}}
	disk := os.DirFS(p.root)
	err := fs.WalkDir(disk, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			m.files[name] = &fstest.MapFile{}
			m.files[name].Data, err = fs.ReadFile(disk, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	inMemory, err := analysis.OpenOver(source.Over(m), []string{m.root}, analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer inMemory.Close()

	want, got := checkAll(t, p.Snapshot(), p.root), checkAll(t, inMemory.Snapshot(), m.root)
	if got != want || strings.Count(got, " error ") != 4 {
		t.Errorf("got\n%s\nwant these, with four errors:\n%s", got, want)
	}
}

func checkAll(t *testing.T, s *analysis.Snapshot, root string) (findings string) {
	t.Helper()
	targets, err := s.Targets([]string{root})
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		report, err := s.Check(t.Context(), target)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range report.Diagnostics {
			findings += strings.TrimPrefix(d.Path, root) + " " + d.Severity.String() + " " + d.Message + "\n"
		}
	}
	return findings
}
