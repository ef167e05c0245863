// Package gitignore matches paths against the patterns of a .gitignore.
package gitignore

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Rules are lines of .gitignore files. A later one outranks an earlier one.
type Rules []rule

type rule struct {
	dir, glob                 string
	anchored, negated, folder bool
}

// Read returns the rules that a file in dir has for the paths below dir.
func Read(files source.Files, dir, name string) Rules {
	text, _ := files.Read(filepath.Join(dir, name)) // Without the file, nothing is ignored.
	return Parse(dir, string(text))
}

// Braces mean nothing to git.
var braceEscaper = strings.NewReplacer("{", `\{`, "}", `\}`)

// Parse returns the rules that text has for the paths below dir.
func Parse(dir, text string) Rules {
	var rules Rules
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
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

// Match reports whether the rules name path itself. They may still ignore a folder that holds it.
func (rules Rules) Match(path string, isDir bool) bool {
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
