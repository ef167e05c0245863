// Package diskcache keeps what is derived from charts between runs. Whatever goes wrong with it costs only time.
//
// A template may hold a password, so each entry is encrypted with a hash of the text that it is derived from.
// Only who has that text can read it, and a torn or corrupt entry fails to decrypt.
//
//   - diskcache.go reads and writes entries, key.go names and encrypts them, and trim.go bounds their size.
//   - codec.go turns values into bytes and back.
package diskcache

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/valuesls/valuesls/internal/cachedir"
	"github.com/valuesls/valuesls/internal/panics"
)

// Cache is a folder of entries. It is safe for concurrent use, also by several processes. A nil Cache keeps nothing.
//
//	derived/<bucket>/<name>
type Cache struct {
	dir   string
	build []byte

	mu      sync.Mutex // orders the start of a write with Close
	closed  bool
	writing sync.WaitGroup
}

// Open returns the cache in [cachedir.Path], without touching it. A test gets one only if it sets VALUESLS_CACHE.
func Open() *Cache {
	if testing.Testing() && os.Getenv("VALUESLS_CACHE") == "" {
		return nil
	}
	dir := cachedir.Path()
	build, err := thisBuild()
	if dir == "" || err != nil {
		return nil
	}
	return &Cache{dir: filepath.Join(dir, "derived"), build: build}
}

// Close waits for the writes under way, and starts no more.
func (c *Cache) Close() {
	if c == nil {
		return
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.writing.Wait()
}

// Load has code read the entry, and reports whether there is one. If not, code may have filled in a part.
func (e *Entry) Load(code func(*Codec)) bool {
	if e == nil {
		return false
	}
	path := e.path()
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > bucketSize {
		return false
	}
	sealed, _ := os.ReadFile(path) // what cannot be read fails to decrypt
	data, err := e.cipher().Open(sealed[:0], nil, sealed, nil)
	if err != nil || run(&Codec{Reading: true, data: data}, code) != nil {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // the least recently used go first
	return true
}

// Store has code write the entry. It does so in the background, so what code reads must never change.
func (e *Entry) Store(code func(*Codec)) {
	if e == nil {
		return
	}
	c := e.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.writing.Go(func() {
		codec := &Codec{}
		if run(codec, code) == nil {
			_ = write(e.path(), e.cipher().Seal(nil, nil, codec.data, nil))
		}
	})
}

func run(c *Codec, code func(*Codec)) error {
	err := panics.Catch(func() error {
		code(c)
		return nil
	})
	return cmp.Or(err, c.err)
}

// write replaces a file atomically.
func write(path string, data []byte) error {
	bucket := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(bucket, 0o700), makeRoom(bucket, len(data))); err != nil {
		return err
	}
	file, err := os.CreateTemp(bucket, ".partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
