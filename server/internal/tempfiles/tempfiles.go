// Package tempfiles keeps read-only files for texts that have no file an editor could open:
// members of an archive, the pages of rules, and previews.
package tempfiles

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/valuesls/valuesls/internal/cachedir"
)

// maxAge is how long a file stays after its last use.
const maxAge = 7 * 24 * time.Hour

// Dir is a folder of read-only files, which several servers may share.
type Dir struct {
	root    string // "" if the user has no cache folder
	private string // this server's own sub-folder
	pruned  sync.Once
}

// New returns the folder for temporary files in the user's cache folder. It writes nothing yet.
func New() *Dir {
	d := &Dir{private: "session-" + rand.Text()[:10]}
	if cache := cachedir.Path(); cache != "" {
		d.root = filepath.Join(cache, "view")
	}
	return d
}

// Root returns the path of the folder, or "" if there is none.
func (d *Dir) Root() string { return d.root }

// Contains reports whether path lies in the folder.
func (d *Dir) Contains(path string) bool {
	relative, err := filepath.Rel(d.root, path)
	return d.root != "" && err == nil && filepath.IsLocal(relative)
}

// Put returns the path of a file that holds text and whose path ends in name.
func (d *Dir) Put(name string, text []byte) (string, error) { return d.put("", name, text) }

// PutPrivate is like [Dir.Put] for a text that may hold secrets. The file lasts until [Dir.Close].
func (d *Dir) PutPrivate(name string, text []byte) (string, error) {
	return d.put(d.private, name, text)
}

// Close removes the private files.
func (d *Dir) Close() {
	if d.root != "" {
		_ = os.RemoveAll(filepath.Join(d.root, d.private)) // anything left is pruned later
	}
}

// put names the folder by the content, so a file never changes under an editor that shows it.
// VS Code ignores permissions, so its extension matches that name in files.readonlyInclude.
func (d *Dir) put(parent, name string, text []byte) (string, error) {
	if d.root == "" {
		return "", errors.New("there is no cache folder: set VALUESLS_CACHE")
	}
	if name = filepath.FromSlash(name); !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("%q is not a usable file name", name)
	}
	d.pruned.Do(d.prune)
	sum := sha256.Sum256(text)
	folder := filepath.Join(d.root, parent, hex.EncodeToString(sum[:6]))
	path := filepath.Join(folder, name)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(text)) {
		_ = os.Chtimes(folder, time.Time{}, time.Now()) // only delays pruning
		return path, nil
	}
	return path, write(path, text)
}

func write(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial := path + "." + rand.Text()[:10]
	defer os.Remove(partial)
	if err := os.WriteFile(partial, text, 0o400); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// prune removes the files that no server has used for maxAge.
func (d *Dir) prune() {
	entries, _ := os.ReadDir(d.root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
			_ = os.RemoveAll(filepath.Join(d.root, entry.Name()))
		}
	}
}
