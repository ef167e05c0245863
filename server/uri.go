package server

import (
	"path/filepath"
	"runtime"
	"strings"

	"go.lsp.dev/uri"
)

// pathOf returns the path that a URI names. It refuses what is not the user's file,
// such as an untitled buffer, a version from git, or a copy on the shelf.
func (s *session) pathOf(u uri.URI) (string, bool) {
	platform := uri.PlatformPOSIX
	if runtime.GOOS == "windows" {
		platform = uri.PlatformWindows
	}
	path := filepath.Clean(filePath(u, platform))
	return path, filepath.IsAbs(path) && !s.shelf.Holds(path)
}

// filePath returns the one path for all spellings of a file URI, or "" for another URI.
func filePath(u uri.URI, platform uri.Platform) string {
	const scheme = "file:"
	// The parser takes anything without a scheme for a file.
	if len(u) < len(scheme) || !strings.EqualFold(string(u[:len(scheme)]), scheme) {
		return ""
	}
	rest := string(u[len(scheme):])
	if path, ok := strings.CutPrefix(rest, "//localhost/"); ok {
		rest = "///" + path
	}
	parsed, err := uri.Parse(scheme + rest)
	if err != nil {
		return ""
	}
	return uri.FsPathFor(parsed, platform, false)
}
