// Package shelf keeps read-only files for texts that have no file an editor could open:
// members of an archive, the pages of rules, and previews.
package shelf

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
)

// unused is how long a file stays after its last use.
const unused = 7 * 24 * time.Hour

// Shelf is a folder of read-only files, which several servers may share.
type Shelf struct {
	dir     string // "" if the user has no cache folder
	private string // this server's own sub-folder
	pruned  sync.Once
}

// New returns the shelf in the user's cache folder. It writes nothing yet.
func New() *Shelf {
	s := &Shelf{private: "session-" + rand.Text()[:10]}
	cache := os.Getenv("VALUESLS_CACHE")
	if cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return s
		}
		cache = filepath.Join(base, "valuesls")
	}
	s.dir, _ = filepath.Abs(filepath.Join(cache, "view"))
	return s
}

// Holds reports whether path is on the shelf.
func (s *Shelf) Holds(path string) bool {
	relative, err := filepath.Rel(s.dir, path)
	return s.dir != "" && err == nil && filepath.IsLocal(relative)
}

// Put returns the path of a file that holds text and whose path ends in name.
func (s *Shelf) Put(name string, text []byte) (string, error) { return s.put("", name, text) }

// PutPrivate is like [Shelf.Put] for a text that may hold secrets. The file lasts until [Shelf.Close].
func (s *Shelf) PutPrivate(name string, text []byte) (string, error) {
	return s.put(s.private, name, text)
}

// Close removes the private files.
func (s *Shelf) Close() {
	if s.dir != "" {
		_ = os.RemoveAll(filepath.Join(s.dir, s.private)) // what stays is pruned later
	}
}

// put names the folder by the content, so a file never changes under an editor that shows it.
func (s *Shelf) put(parent, name string, text []byte) (string, error) {
	if s.dir == "" {
		return "", errors.New("there is no cache folder: set VALUESLS_CACHE")
	}
	if name = filepath.FromSlash(name); !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("%q is not a usable file name", name)
	}
	s.pruned.Do(s.prune)
	sum := sha256.Sum256(text)
	folder := filepath.Join(s.dir, parent, hex.EncodeToString(sum[:6]))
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
	draft := path + "." + rand.Text()[:10]
	defer os.Remove(draft)
	if err := os.WriteFile(draft, text, 0o400); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func (s *Shelf) prune() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unused {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
		}
	}
}
