package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// rule is a line of a .gitignore.
type rule struct {
	dir, glob                 string
	anchored, negated, folder bool
}

// inherited returns the rules that the folders above dir have for it.
func inherited(files source.Files, repository, dir string) []rule {
	var rules []rule
	for above := range Upwards(dir) {
		if above != dir && source.Under(repository, above) {
			rules = append(readRules(files, above, ".gitignore"), rules...)
		}
	}
	return append(readRules(files, repository, filepath.Join(".git", "info", "exclude")), rules...)
}

// Braces mean nothing to git.
var braceEscaper = strings.NewReplacer("{", `\{`, "}", `\}`)

func readRules(files source.Files, dir, name string) []rule {
	text, _ := files.Read(filepath.Join(dir, name)) // Without the file, nothing is ignored.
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

// IsIgnored reports whether Git ignores a path below root, or a folder that holds it. The path need not exist.
func IsIgnored(files source.Files, root, path string) bool {
	for at := range Upwards(path) {
		if at == root || !source.Under(root, at) {
			break
		}
		rules := inherited(files, root, at)
		// What is missing may be a file or a folder.
		if ignored(rules, at, true) || (at == path && ignored(rules, at, false)) {
			return true
		}
	}
	return false
}

// SourceIgnore is the file that keeps paths of a repository out of what Flux applies.
const SourceIgnore = ".sourceignore"

// IgnoredByFlux returns a test of whether an entry of dir never reaches Flux, as Git or a .sourceignore below root leaves it out.
func IgnoredByFlux(files source.Files, root, dir string) func(source.Entry) bool {
	var ofGit, ofFlux []rule
	for above := range Upwards(dir) {
		if source.Under(root, above) {
			ofGit, ofFlux = append(readRules(files, above, ".gitignore"), ofGit...), append(readRules(files, above, SourceIgnore), ofFlux...)
		}
	}
	return func(e source.Entry) bool {
		path := filepath.Join(dir, e.Name)
		// Git keeps a file that is added in spite of a pattern, so only its folders are left out.
		return ignored(ofFlux, path, e.Type.IsDir()) || (e.Type.IsDir() && ignored(ofGit, path, true))
	}
}
