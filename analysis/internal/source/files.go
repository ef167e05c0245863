package source

import (
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"path/filepath"
	"slices"
)

// MaxFileSize is the largest file that is read. Helm refuses larger ones in a chart.
const MaxFileSize = 5 << 20

// Files is an immutable view of an [FS] with unsaved buffers laid over it. All of
// the analysis reads through it. The zero value is the disk without buffers.
type Files struct {
	saved   FS // nil for the disk
	buffers map[string]buffer
}

type buffer struct {
	text    []byte
	version uint64
}

// Over returns the view of saved without buffers.
func Over(saved FS) Files { return Files{saved: saved} }

func (f Files) fs() FS {
	if f.saved == nil {
		return disk{}
	}
	return f.saved
}

// Saved returns the view without its buffers.
func (f Files) Saved() Files { return Files{saved: f.saved} }

// With returns a view in which path holds text. A nil text goes back to the saved file.
func (f Files) With(path string, text []byte) Files {
	buffers := make(map[string]buffer, len(f.buffers)+1)
	maps.Copy(buffers, f.buffers)
	if text == nil {
		delete(buffers, path)
	} else {
		buffers[path] = buffer{text, maphash.Bytes(versionSeed, text)}
	}
	return Files{f.saved, buffers}
}

// Buffer returns the unsaved text of path, if there is one.
func (f Files) Buffer(path string) ([]byte, bool) {
	b, ok := f.buffers[path]
	return b.text, ok
}

// Buffers lists the paths that have unsaved text, in order.
func (f Files) Buffers() []string { return slices.Sorted(maps.Keys(f.buffers)) }

// Stat describes a file, following symbolic links.
func (f Files) Stat(path string) (Info, error) {
	if b, ok := f.buffers[path]; ok {
		return Info{Size: int64(len(b.text)), Version: b.version}, nil
	}
	return f.fs().Stat(path)
}

// Exists reports whether there is a file or folder at path.
func (f Files) Exists(path string) bool {
	_, err := f.Stat(path)
	return err == nil
}

// IsDir reports whether there is a folder at path.
func (f Files) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.Type.IsDir()
}

// ReadDir lists a folder in the order of the names, with the files that exist only as buffers.
func (f Files) ReadDir(dir string) ([]Entry, error) {
	entries, err := f.fs().ReadDir(dir)
	for path := range f.buffers {
		if filepath.Dir(path) != dir {
			continue
		}
		err = nil // the folder of a new file may not exist yet
		name := filepath.Base(path)
		i, listed := findEntry(entries, name)
		if !listed {
			entries = slices.Insert(entries, i, Entry{Name: name})
		}
	}
	return entries, err
}

// Walk yields the regular files at or below root, in order. It follows no link below root.
func (f Files) Walk(root string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if info, err := f.Stat(root); err == nil {
			f.walk(root, Entry{Type: info.Type}, yield)
		}
	}
}

func (f Files) walk(path string, entry Entry, yield func(string) bool) bool {
	if !entry.Type.IsDir() {
		return !entry.Type.IsRegular() || yield(path)
	}
	entries, _ := f.ReadDir(path) // what cannot be listed cannot be read either
	for _, inner := range entries {
		if !f.walk(filepath.Join(path, inner.Name), inner, yield) {
			return false
		}
	}
	return true
}

// Resolve follows the symbolic links in as much of path as exists.
func (f Files) Resolve(path string) string {
	if resolved, err := f.fs().EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(f.Resolve(dir), filepath.Base(path))
	}
	return path
}

// IsLink reports whether path is a symbolic link to something that exists.
func (f Files) IsLink(path string) bool {
	return f.Resolve(path) != filepath.Join(f.Resolve(filepath.Dir(path)), filepath.Base(path))
}

// Read returns the text of path as UTF-8. A byte order mark stays in it.
// The caller must not change the result.
func (f Files) Read(path string) ([]byte, error) {
	data, err := f.ReadBytes(path, MaxFileSize)
	return decode(data), err
}

// ReadBytes returns the bytes of a file that is no larger than limit.
func (f Files) ReadBytes(path string, limit int64) ([]byte, error) {
	info, err := f.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Type.IsRegular():
		// Opening a pipe or a device would block.
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size > limit:
		return nil, &TooLargeError{path, limit}
	}
	if b, ok := f.buffers[path]; ok {
		return b.text, nil
	}
	return f.fs().ReadFile(path)
}

// TooLargeError reports a file above a limit.
type TooLargeError struct {
	Path  string
	Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is larger than the limit of %d MiB", filepath.Base(e.Path), e.Limit>>20)
}
