package subject

import (
	"os"
	"sync"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// perFile keeps something that is derived from a saved file until the file changes.
type perFile[T any] struct {
	mu      sync.Mutex
	entries map[string]derived[T]
}

type derived[T any] struct {
	size     int64
	modified time.Time
	value    T
}

// get returns the zero value for a file that cannot be read.
func (c *perFile[T]) get(path string, derive func(text []byte) T) (value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		delete(c.entries, path)
		return value
	}
	if entry, ok := c.entries[path]; ok && entry.size == info.Size() && entry.modified.Equal(info.ModTime()) {
		return entry.value
	}
	if text, err := (source.Files{}).Read(path); err == nil {
		value = derive(text)
	}
	if c.entries == nil {
		c.entries = map[string]derived[T]{}
	}
	c.entries[path] = derived[T]{info.Size(), info.ModTime(), value}
	return value
}
