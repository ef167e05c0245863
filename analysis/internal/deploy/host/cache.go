package host

import (
	"bytes"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// cacheBudget bounds the text whose parses are kept. A tree takes about ten times its text.
const cacheBudget = 3 << 20

// Cache keeps the latest parse of the files in use. It is safe for concurrent use, and nil keeps nothing.
type Cache struct {
	parsing singleflight.Group

	mu      sync.Mutex
	entries *simplelru.LRU[string, cached]
	size    int
}

type cached struct {
	text   []byte
	parsed any
}

func (c cached) size() int { return len(c.text) + 256 }

// NewCache returns an empty cache.
func NewCache() *Cache {
	entries, _ := simplelru.NewLRU[string, cached](math.MaxInt, nil) // It fails only for a size below one.
	return &Cache{entries: entries}
}

// YAML returns the parse of a YAML file.
func (c *Cache) YAML(path string, text []byte) *yamldoc.File {
	return Parsed(c, path, text, func(previous *yamldoc.File) *yamldoc.File {
		file := yamldoc.Reparse(previous, text)
		for _, d := range file.Documents {
			setFile(d.Root, path)
		}
		return file
	})
}

// setFile tells the nodes of a fresh parse which file they lie in.
func setFile(n *values.Node, path string) {
	// A node that is shared with the previous parse has its file, and may be in use.
	if n.File == "" {
		n.File = path
	}
	if n.Origin != nil && n.Origin.File == "" {
		setFile(n.Origin, path)
	}
	for _, child := range n.Children {
		setFile(child, path)
	}
	for _, replaced := range n.Replaced {
		setFile(replaced, path)
	}
}

// Parsed returns the kept parse of text, or else calls parse with the file's previous one, which may be nil.
func Parsed[T any](c *Cache, path string, text []byte, parse func(previous *T) *T) *T {
	if c == nil {
		return parse(nil)
	}
	c.mu.Lock()
	entry, _ := c.entries.Get(path)
	c.mu.Unlock()
	previous, _ := entry.parsed.(*T)
	if previous != nil && bytes.Equal(entry.text, text) {
		return previous
	}
	// A keystroke starts several requests on one buffer at once.
	parsed, _, _ := c.parsing.Do(fmt.Sprintf("%s %T %p %d", path, previous, text, len(text)), func() (any, error) {
		parsed := parse(previous)
		c.keep(path, cached{text, parsed})
		return parsed, nil
	})
	return parsed.(*T)
}

func (c *Cache) keep(path string, entry cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.entries.Peek(path); ok {
		c.size -= old.size()
	}
	c.entries.Add(path, entry)
	for c.size += entry.size(); c.size > cacheBudget && c.entries.Len() > 1; {
		_, oldest, _ := c.entries.RemoveOldest()
		c.size -= oldest.size()
	}
}
