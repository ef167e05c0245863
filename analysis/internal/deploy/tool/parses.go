package tool

import (
	"bytes"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// parseBytesPerByte estimates the memory of a parse from the length of its text.
const parseBytesPerByte = 16

// Parses keeps the latest parse of the files in use. It is safe for concurrent use.
type Parses struct {
	// replacing makes one step of finding an entry outdated and putting the next in its place.
	replacing sync.Mutex
	latest    *cache.Table[parseKey, *parseEntry]
	// origin is the set that this one is forked from, or nil.
	origin *Parses
}

// parseKey has the type of the result, as the settings file is parsed both as YAML and as settings.
type parseKey struct {
	path   string
	result reflect.Type
}

type parseEntry struct {
	text   []byte
	result func() any // parses once, however many requests a keystroke starts
	// finished holds the result once there is one, so that the next parse need not wait for it.
	finished atomic.Value
}

// NewParses returns an empty set of parses.
func NewParses() *Parses { return &Parses{latest: cache.NewTable[parseKey, *parseEntry]()} }

// Fork returns a set for another version of the same files. It shares the YAML of those that are the same in both.
func (c *Parses) Fork() *Parses {
	fork := NewParses()
	fork.origin = c
	return fork
}

// YAML returns the parse of a YAML file.
func (c *Parses) YAML(path string, text []byte) *yamldoc.File {
	if c.origin != nil {
		if entry, found := c.origin.latest.Get(parseKey{path, reflect.TypeFor[yamldoc.File]()}); found && bytes.Equal(entry.text, text) {
			return entry.result().(*yamldoc.File)
		}
	}
	return Parsed(c, path, text, func(previous *yamldoc.File) *yamldoc.File { return parseYAML(previous, path, text) })
}

func parseYAML(previous *yamldoc.File, path string, text []byte) *yamldoc.File {
	file := yamldoc.Reparse(previous, text)
	for _, d := range file.Documents {
		setFile(d.Root, path)
	}
	return file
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
func Parsed[T any](c *Parses, path string, text []byte, parse func(previous *T) *T) *T {
	key := parseKey{path, reflect.TypeFor[T]()}
	c.replacing.Lock()
	entry, found := c.latest.Get(key)
	if !found || !bytes.Equal(entry.text, text) {
		var previous *T
		if found {
			previous, _ = entry.finished.Load().(*T)
		}
		entry = &parseEntry{text: text}
		entry.result = sync.OnceValue(func() any {
			result := parse(previous)
			entry.finished.Store(result)
			return result
		})
		c.latest.Put(key, entry, len(text)*parseBytesPerByte)
	}
	c.replacing.Unlock()
	return entry.result().(*T)
}
