package analysis

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
)

// Snapshot is a workspace with its buffers frozen. It is safe for concurrent use.
type Snapshot struct {
	workspace *Workspace
	files     source.Files
	examined  sync.Map // by a release's identity
	bulks     sync.Map // by path
}

// Location is a range of bytes in a file. Two kinds of path are not on disk, and
// only [Snapshot.Text] reads them: "--set" and "--set-string", which hold those
// options one to a line, and members of an archive, as in "/x/db-1.0.tgz!/db/values.yaml".
type Location struct {
	Path       string
	Start, End int
}

func locationOf(p source.Span) Location { return Location{p.File, p.Start, p.End} }

func locate(path string, r source.Range) Location { return Location{path, r.Start, r.End} }

// Text returns a file's text as UTF-8, with any byte order mark. The caller must not change it.
func (s *Snapshot) Text(path string) ([]byte, error) {
	if _, unsaved := s.files.Buffer(path); !unsaved {
		if text, ok := s.workspace.loader.Finder.Virtual(path); ok {
			return text, nil
		}
		if text, ok := s.workspace.loader.Store.Member(s.files, path); ok {
			return text, nil
		}
	}
	return s.files.Read(path)
}

// Charts lists the folders of the charts in the workspace.
func (s *Snapshot) Charts() []string {
	s.workspace.scan()
	return s.workspace.loader.Finder.Charts(s.files)
}

// Targets lists the files at or below paths that are worth checking, honouring
// .gitignore, and the layers that the options name. Files of one chart come
// together, as checking them in that order loads each chart once.
func (s *Snapshot) Targets(paths []string) ([]string, error) {
	s.workspace.scan()
	targets, err := s.workspace.loader.Finder.Targets(s.files, paths)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		folder := filepath.Dir(target)
		if filepath.Base(target) == "values.yaml" && isChart(folder) && slices.ContainsFunc(paths, func(p string) bool { return source.Under(p, folder) }) {
			targets = append(targets, s.templatesWithNumbers(folder)...)
		}
	}
	chartOf := make(map[string]string, len(targets))
	for _, target := range targets {
		if chartOf[target] = chartOfTemplate(target); chartOf[target] != "" {
			continue
		}
		if found := s.find(target).Releases; len(found) > 0 {
			chartOf[target] = chartKey(found[0])
		}
	}
	slices.SortFunc(targets, func(a, b string) int { return cmp.Or(cmp.Compare(chartOf[a], chartOf[b]), cmp.Compare(a, b)) })
	return slices.Compact(targets), nil
}

func chartKey(r *model.Release) string {
	return r.Chart.Path + r.Chart.Repo + r.Chart.Name + r.Chart.Version
}

// numberUse matches the lines of a template that fragile-number could report.
var numberUse = regexp.MustCompile(`\b(eq|ne|lt|le|gt|ge) [^}]*[ (]-?\d|\b(eq|ne|lt|le|gt|ge) -?\d|printf "[^"]*%[\d.]*[dfox]`)

func (s *Snapshot) templatesWithNumbers(chart string) (files []string) {
	_ = filepath.WalkDir(filepath.Join(chart, "templates"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if text, err := s.files.Read(path); err == nil && numberUse.Match(text) {
				files = append(files, path)
			}
		}
		return nil
	})
	return files
}

func isChart(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}

// chartOfTemplate returns the chart in whose templates/ a file lies, or "".
func chartOfTemplate(path string) string {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" && isChart(filepath.Dir(folder)) {
			return filepath.Dir(folder)
		}
	}
	return ""
}

// with returns the snapshot in which edits are made, by file.
func (s *Snapshot) with(edits map[string][]source.Edit) (*Snapshot, error) {
	edited := &Snapshot{workspace: s.workspace, files: s.files}
	for path, changes := range edits {
		text, err := s.Text(path)
		if err == nil {
			text, err = source.Apply(text, changes)
		}
		if err != nil {
			return nil, err
		}
		edited.files = edited.files.With(path, text)
	}
	return edited, nil
}

func (s *Snapshot) find(path string) deploy.Result {
	s.workspace.scan()
	return s.workspace.loader.Finder.For(s.files, path)
}

func (s *Snapshot) load(path string, found deploy.Result, release *model.Release) *subject.Subject {
	return s.workspace.loader.Load(subject.Request{Files: s.files, Path: path, Release: release, Settings: found.Config})
}
