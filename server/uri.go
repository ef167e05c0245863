package server

import (
	"path/filepath"
	"runtime"
	"strings"

	"go.lsp.dev/uri"
)

// pathOf returns the path that a URI names. It refuses what is not the user's file,
// such as an untitled buffer, a version from git, or one of the server's temporary files.
func (s *session) pathOf(u uri.URI) (string, bool) {
	platform := uri.PlatformPOSIX
	if runtime.GOOS == "windows" {
		platform = uri.PlatformWindows
	}
	path := filepath.Clean(filePath(u, platform))
	return path, filepath.IsAbs(path) && !s.tempFiles.Contains(path)
}

// filePath returns the one path for all spellings of a file URI, or "" for another URI.
func filePath(u uri.URI, platform uri.Platform) string {
	const scheme = "file:"
	// The parser treats anything without a scheme as a file, so the scheme is checked here.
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
