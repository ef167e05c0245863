package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// Under reports whether path is dir or lies below it, going by the names alone.
func Under(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// UnderAny is [Under] for one of several folders.
func UnderAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Under(dir, path) })
}

// Boundary lists the folders that a repository's files may refer to. It keeps
// an untrusted chart or release from bringing other files into a message.
type Boundary []string

// Allows reports whether path lies within the boundary once symbolic links are followed.
func (b Boundary) Allows(files Files, path string) bool {
	path = files.Resolve(path)
	return slices.ContainsFunc(b, func(dir string) bool { return Under(files.Resolve(dir), path) })
}
