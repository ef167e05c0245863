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

// groupsFile is where the API groups of an archive's CRDs are noted, or "" for an archive of Helm's.
func (c *Cache) groupsFile(archive string) string {
	if c.dir == "" || filepath.Dir(filepath.Dir(archive)) != filepath.Join(c.dir, "charts") {
		return ""
	}
	return strings.TrimSuffix(archive, ".tgz") + ".groups"
}

// Groups returns the API groups of the CRDs in an archive, if they were noted after it was downloaded.
func (c *Cache) Groups(archive string) (groups []string, known bool) {
	path := c.groupsFile(archive)
	packed, packedErr := os.Stat(archive)
	noted, notedErr := os.Stat(path)
	if packedErr != nil || notedErr != nil || noted.ModTime().Before(packed.ModTime()) {
		return nil, false
	}
	text, err := os.ReadFile(path)
	return strings.Fields(string(text)), err == nil
}

// NoteGroups records the API groups for each of our archives that has no note, which spares a check unpacking them all.
func (c *Cache) NoteGroups(groupsIn func(archive string) []string) {
	for _, archive := range c.Archives() {
		if _, known := c.Groups(archive); !known && c.groupsFile(archive) != "" {
			// Without the note a check is only slower.
			_ = writeAtomically(c.groupsFile(archive), []byte(strings.Join(groupsIn(archive), "\n")))
		}
	}
}
