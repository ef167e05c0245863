package source

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxFileSize is the largest file that is read. Helm refuses larger ones in a chart.
const MaxFileSize = 5 << 20

// Files is an immutable view of the disk with unsaved buffers laid over it.
// Paths are absolute and clean. The zero value is the bare disk.
type Files struct {
	buffers map[string][]byte
}

// With returns a view in which path holds text. A nil text goes back to the disk.
func (f Files) With(path string, text []byte) Files {
	buffers := make(map[string][]byte, len(f.buffers)+1)
	maps.Copy(buffers, f.buffers)
	if text == nil {
		delete(buffers, path)
	} else {
		buffers[path] = text
	}
	return Files{buffers}
}

// Buffer returns the unsaved text of path, if there is one.
func (f Files) Buffer(path string) ([]byte, bool) {
	text, ok := f.buffers[path]
	return text, ok
}

// Buffers lists the paths that have unsaved text, in order.
func (f Files) Buffers() []string { return slices.Sorted(maps.Keys(f.buffers)) }

// Read returns the text of path as UTF-8. A byte order mark stays in it.
// The caller must not change the result.
func (f Files) Read(path string) ([]byte, error) {
	data, err := f.ReadRaw(path)
	return Decode(data), err
}

// ReadRaw is like [Files.Read], but leaves the encoding alone.
func (f Files) ReadRaw(path string) ([]byte, error) {
	if text, ok := f.buffers[path]; ok {
		if len(text) > MaxFileSize {
			return nil, &TooLargeError{path}
		}
		return text, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		// Opening a pipe or a device would block.
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxFileSize:
		return nil, &TooLargeError{path}
	}
	return os.ReadFile(path)
}

// TooLargeError reports a file above [MaxFileSize].
type TooLargeError struct{ Path string }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is larger than the limit of %d MiB", filepath.Base(e.Path), MaxFileSize>>20)
}

// Under reports whether path is dir or lies below it, going by the names alone.
func Under(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Boundary lists the folders that a repository's files may refer to. It keeps
// an untrusted chart or release from bringing other files into a message.
type Boundary []string

// Allows reports whether path lies within the boundary once symbolic links are followed.
func (b Boundary) Allows(path string) bool {
	path = resolve(path)
	return slices.ContainsFunc(b, func(dir string) bool { return Under(resolve(dir), path) })
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}
