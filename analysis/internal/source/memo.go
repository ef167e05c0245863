package source

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Memoized returns a view that asks the saved files each question only once, until forget is called. From then on
// it follows them again, so that a result which keeps the view does not go stale. It is for one pass over many files.
func (f Files) Memoized() (_ Files, forget func()) {
	if m, ok := f.saved.(*memo); ok && m.answers.Load() != nil {
		return f, func() {}
	}
	m := &memo{inner: f.fs()}
	m.answers.Store(&answers{})
	return Files{m, f.buffers}, func() { m.answers.Store(nil) }
}

// memo is the [FS] of a memoized view.
type memo struct {
	inner   FS
	answers atomic.Pointer[answers] // nil once they are forgotten
}

// answers holds an [answer] by path for each method of [FS].
type answers struct {
	infos, entries, texts, targets sync.Map
	// small holds the small files that have been read. Most are read only once, so a text is kept from the second time on.
	small sync.Map
}

// maxKeptText keeps archives and the like out of memory.
const maxKeptText = 64 << 10

type answer[T any] struct {
	value T
	err   error
}

func recall[T any](known *sync.Map, path string, ask func(string) (T, error)) (T, error) {
	if a, ok := known.Load(path); ok {
		return a.(answer[T]).value, a.(answer[T]).err
	}
	value, err := ask(path)
	known.Store(path, answer[T]{value, err})
	return value, err
}

func (m *memo) Stat(path string) (Info, error) {
	if a := m.answers.Load(); a != nil {
		return recall(&a.infos, path, m.inner.Stat)
	}
	return m.inner.Stat(path)
}

func (m *memo) ReadDir(path string) ([]Entry, error) {
	if a := m.answers.Load(); a != nil {
		entries, err := recall(&a.entries, path, m.inner.ReadDir)
		return slices.Clone(entries), err
	}
	return m.inner.ReadDir(path)
}

func (m *memo) ReadFile(path string) ([]byte, error) {
	a := m.answers.Load()
	if a == nil {
		return m.inner.ReadFile(path)
	}
	if _, isWorthKeeping := a.small.Load(path); isWorthKeeping {
		return recall(&a.texts, path, m.inner.ReadFile)
	}
	data, err := m.inner.ReadFile(path)
	if len(data) <= maxKeptText {
		a.small.Store(path, true)
	}
	return data, err
}

func (m *memo) EvalSymlinks(path string) (string, error) {
	a := m.answers.Load()
	if a == nil {
		return m.inner.EvalSymlinks(path)
	}
	return recall(&a.targets, path, func(string) (string, error) {
		if !a.isListedAsNoLink(path) {
			return m.inner.EvalSymlinks(path)
		}
		dir, err := m.EvalSymlinks(filepath.Dir(path))
		return filepath.Join(dir, filepath.Base(path)), err
	})
}

// isListedAsNoLink reports whether the folder of path has been listed, and holds it as a plain file or folder.
func (a *answers) isListedAsNoLink(path string) bool {
	listing, isListed := a.entries.Load(filepath.Dir(path))
	if !isListed {
		return false
	}
	entries := listing.(answer[[]Entry]).value
	i, found := findEntry(entries, filepath.Base(path))
	return found && entries[i].Type&^fs.ModeDir == 0
}

// findEntry returns the position that a name has, or would have, in the listing of a folder.
func findEntry(entries []Entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}
