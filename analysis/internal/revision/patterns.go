package revision

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source/gitignore"
)

// foldersAbove lists the folders of the work tree that hold path, from the top.
func (repo *repository) foldersAbove(path string) []string {
	var dirs []string
	for len(path) > len(repo.top) {
		path = filepath.Dir(path)
		dirs = append(dirs, path)
	}
	slices.Reverse(dirs)
	return dirs
}

// ignoredIn returns a test of whether Git ignores an untracked entry of dir.
func (repo *repository) ignoredIn(dir string) func(path string, isDir bool) bool {
	rules := gitignore.Parse(repo.top, textOf(repo.excludesFile())+"\n"+textOf(filepath.Join(repo.common, "info", "exclude")))
	for _, folder := range append(repo.foldersAbove(dir), dir) {
		if folder != repo.top && rules.Match(folder, true) {
			return func(string, bool) bool { return true }
		}
		rules = append(rules, gitignore.Read(disk, folder, ".gitignore")...)
	}
	return rules.Match
}

// hasFilter reports whether Git's attributes name a filter for a file.
func (repo *repository) hasFilter(path string) bool {
	var rules gitignore.Rules
	for _, dir := range repo.foldersAbove(path) {
		rules = append(rules, filterRules(dir, filepath.Join(dir, ".gitattributes"))...)
	}
	return append(rules, filterRules(repo.top, filepath.Join(repo.common, "info", "attributes"))...).Match(path, false)
}

// filterRules returns the patterns that set a filter, and negated those that unset it. They match as those of a .gitignore do.
func filterRules(dir, file string) (rules gitignore.Rules) {
	for line := range strings.Lines(textOf(file)) {
		fields := strings.Fields(line)
		for _, attribute := range fields[min(1, len(fields)):] {
			switch {
			case strings.HasPrefix(attribute, "filter="):
				rules = append(rules, gitignore.Parse(dir, fields[0])...)
			case attribute == "-filter" || attribute == "!filter":
				rules = append(rules, gitignore.Parse(dir, "!"+fields[0])...)
			}
		}
	}
	return rules
}

// textOf returns the text of a file that need not exist.
func textOf(file string) string {
	text, _ := disk.Read(file)
	return string(text)
}
