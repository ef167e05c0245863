package analysis_test

import (
	"os"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/internal/gittest"
)

// commitWith commits the project with other texts in some files, and leaves the work tree as it is. An empty text stands for no file.
func (p *project) commitWith(earlier map[string]string) {
	p.t.Helper()
	now := map[string]string{}
	for name := range earlier {
		text, _ := os.ReadFile(p.path(name)) // The change may delete it.
		now[name] = string(text)
	}
	p.replace(earlier)
	repository := gittest.New(p.t)
	repository.Dir = p.root
	repository.Git("init")
	repository.Commit(nil)
	p.replace(now)
	p.revision = "HEAD"
}

func (p *project) replace(files map[string]string) {
	p.t.Helper()
	for name, text := range files {
		if text != "" {
			p.write(name, text)
		} else if err := os.RemoveAll(p.path(name)); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p *project) comparison() *analysis.Comparison {
	p.t.Helper()
	c, err := p.Snapshot().Since(p.root, p.revision)
	if err != nil {
		p.t.Fatal(err)
	}
	return c
}
