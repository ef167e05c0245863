// Package scan walks a workspace as git sees it.
package scan

import (
	"iter"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/source/gitignore"
)

// maxEntries ends the walk of a folder that is no project, such as a home folder.
const maxEntries = 500_000

var skippedFolders = []string{".git", "node_modules", ".terraform", ".terragrunt-cache"}

// Files lists the files below root. It leaves out what git ignores, tools'
// caches, the templates of charts, and links to folders or out of the
// repository. It reports false if there were too many to list.
func Files(files source.Files, root string) (paths []string, complete bool) {
	w := walker{files: files, boundary: source.Boundary{root}}
	var rules gitignore.Rules
	if repository := Repository(files, root); repository != "" {
		w.boundary = source.Boundary{repository}
		rules = inherited(files, repository, root)
	}
	w.walk(root, rules)
	return w.paths, w.seen <= maxEntries
}

// Repository returns the root of the git repository that holds dir, or "".
func Repository(files source.Files, dir string) string {
	for dir := range Upwards(dir) {
		if files.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return ""
}

// Upwards yields dir and each folder above it.
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && filepath.Dir(at) != at; {
			at = filepath.Dir(at)
		}
	}
}

type walker struct {
	boundary source.Boundary
	files    source.Files
	paths    []string
	seen     int
}

func (w *walker) walk(dir string, rules gitignore.Rules) {
	entries, _ := w.files.ReadDir(dir) // What cannot be listed cannot be checked either.
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e source.Entry) bool { return e.Name == name })
	}
	if holds(".gitignore") {
		rules = slices.Concat(rules, gitignore.Read(w.files, dir, ".gitignore"))
	}
	for _, e := range entries {
		if w.seen++; w.seen > maxEntries {
			return
		}
		path := filepath.Join(dir, e.Name)
		switch {
		case rules.Match(path, e.Type.IsDir()):
		case e.Type.IsDir():
			isChartTemplates := e.Name == "templates" && holds("Chart.yaml")
			if !isChartTemplates && !slices.Contains(skippedFolders, e.Name) {
				w.walk(path, rules)
			}
		case e.Type.IsRegular() || w.linksToFile(path):
			w.paths = append(w.paths, path)
		}
	}
}

func (w *walker) linksToFile(path string) bool {
	info, err := w.files.Stat(path)
	return err == nil && info.Type.IsRegular() && w.boundary.Allows(w.files, path)
}
