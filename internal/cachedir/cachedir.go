// Package cachedir finds the folder that holds the downloads, the derived data and the server's read-only files.
package cachedir

import (
	"os"
	"path/filepath"
)

// Path returns the top folder of all that valuesls caches, or "" if the user has none.
func Path() string {
	dir := os.Getenv("VALUESLS_CACHE")
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "valuesls")
	}
	if abs, err := filepath.Abs(dir); dir != "" && err == nil {
		return abs
	}
	return ""
}
