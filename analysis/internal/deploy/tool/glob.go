package tool

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// List returns what a folder of the workspace holds, and records that the links depend on that.
func (r *Reader) List(dir string) []source.Entry {
	if !r.Boundary.Allows(r.Files, dir) {
		return nil
	}
	r.DependOn(dir)
	entries, _ := r.Files.ReadDir(dir) // What cannot be listed matches nothing.
	return entries
}

// Glob is like [filepath.Glob] within the workspace, for a pattern that starts at dir.
func (r *Reader) Glob(dir, pattern string) (paths []string) {
	first, rest, hasRest := strings.Cut(filepath.ToSlash(filepath.Clean(pattern)), "/")
	if !IsPattern(first) {
		paths = []string{filepath.Join(dir, first)}
	} else {
		for _, e := range r.List(dir) {
			if matches, _ := filepath.Match(first, e.Name); matches {
				paths = append(paths, filepath.Join(dir, e.Name))
			}
		}
	}
	var found []string
	for _, path := range paths {
		if hasRest {
			found = append(found, r.Glob(path, rest)...)
		} else if r.DependOn(path); r.Boundary.Allows(r.Files, path) && r.Files.Exists(path) {
			found = append(found, path)
		}
	}
	return found
}

// IsPattern reports whether a path has a wildcard.
func IsPattern(path string) bool { return strings.ContainsAny(path, "*?[") }
