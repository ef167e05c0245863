package remote

import (
	"os"
	"path/filepath"
	"strings"
)

// Archives lists the charts that we or Helm 3 have downloaded.
func (c *Cache) Archives() (paths []string) {
	folders := []string{helmRepositoryCache()}
	if c.dir != "" {
		folders = append(folders, filesIn(filepath.Join(c.dir, "charts"), "")...)
	}
	for _, folder := range folders {
		paths = append(paths, filesIn(folder, ".tgz")...)
	}
	return paths
}

// HasCheckouts reports whether any Git revision has been downloaded.
func (c *Cache) HasCheckouts() bool { return len(filesIn(c.GitDir(), "")) > 0 }

func filesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a cache that was never written has no folders
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
