// Package scan walks a workspace as git sees it.
package scan

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// maxEntries ends the walk of a folder that is no project, such as a home folder.
const maxEntries = 500_000

var skippedFolders = []string{".git", "node_modules", ".terraform", ".terragrunt-cache"}

// Files lists the files below root. It leaves out what git ignores, tools'
// caches, the templates of charts, and links to folders or out of the
// repository. It reports false if there were too many to list.
func Files(root string) (files []string, complete bool) {
	w := walker{boundary: source.Boundary{root}}
	var rules []rule
	if repository := Repository(root); repository != "" {
		w.boundary = source.Boundary{repository}
		rules = inherited(repository, root)
	}
	w.walk(root, rules)
	return w.files, w.seen <= maxEntries
}

// Repository returns the root of the git repository that holds dir, or "".
func Repository(dir string) string {
	for dir := range Upwards(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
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
	files    []string
	seen     int
}

func (w *walker) walk(dir string, rules []rule) {
	entries, _ := os.ReadDir(dir) // What cannot be listed cannot be checked either.
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if holds(".gitignore") {
		rules = slices.Concat(rules, readRules(dir, ".gitignore"))
	}
	for _, e := range entries {
		if w.seen++; w.seen > maxEntries {
			return
		}
		path := filepath.Join(dir, e.Name())
		switch {
		case ignored(rules, path, e.IsDir()):
		case e.IsDir():
			if !slices.Contains(skippedFolders, e.Name()) && (e.Name() != "templates" || !holds("Chart.yaml")) {
				w.walk(path, rules)
			}
		case e.Type().IsRegular() || w.linksToFile(path):
			w.files = append(w.files, path)
		}
	}
}

func (w *walker) linksToFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && w.boundary.Allows(source.Files{}, path)
}

// rule is a line of a .gitignore.
type rule struct {
	dir, glob                 string
	anchored, negated, folder bool
}

// inherited returns the rules that the folders above dir have for it.
func inherited(repository, dir string) []rule {
	var rules []rule
	for above := range Upwards(dir) {
		if above != dir && source.Under(repository, above) {
			rules = append(readRules(above, ".gitignore"), rules...)
		}
	}
	return append(readRules(repository, filepath.Join(".git", "info", "exclude")), rules...)
}

// Braces mean nothing to git.
var braceEscaper = strings.NewReplacer("{", `\{`, "}", `\}`)

func readRules(dir, name string) []rule {
	text, _ := source.Files{}.Read(filepath.Join(dir, name)) // Without the file, nothing is ignored.
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		r := rule{dir: dir}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folder = strings.CutSuffix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // It matches what the folder holds, and not the folder.
		}
		r.anchored, r.glob = strings.Contains(line, "/"), braceEscaper.Replace(strings.TrimPrefix(line, "/"))
		if doublestar.ValidatePattern(r.glob) {
			rules = append(rules, r)
		}
	}
	return rules
}

func ignored(rules []rule, path string, isDir bool) bool {
	base := filepath.Base(path)
	for _, r := range slices.Backward(rules) {
		name := base
		if r.anchored {
			name = strings.TrimPrefix(filepath.ToSlash(path[len(r.dir):]), "/")
		}
		if (isDir || !r.folder) && doublestar.MatchUnvalidated(r.glob, name) {
			return !r.negated
		}
	}
	return false
}
