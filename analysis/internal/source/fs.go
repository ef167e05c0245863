package source

import (
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
)

// FS is a tree of saved files, such as the disk or a Git revision. Paths are
// absolute and clean. The error for a missing file matches [fs.ErrNotExist].
type FS interface {
	// Stat describes a file, following symbolic links.
	Stat(path string) (Info, error)
	// ReadDir lists a folder in the order of the names.
	ReadDir(path string) ([]Entry, error)
	ReadFile(path string) ([]byte, error)
	// EvalSymlinks returns the path that an existing file has without symbolic links.
	EvalSymlinks(path string) (string, error)
}

// Info describes a file well enough to notice a change without reading it.
type Info struct {
	Type fs.FileMode // the type bits alone, which are zero for a regular file
	Size int64
	// Version changes whenever the content does.
	Version uint64
}

// Entry is a name in a folder.
type Entry struct {
	Name string
	Type fs.FileMode // of the entry itself, which may be a symbolic link
}

// disk is the [FS] of the operating system.
type disk struct{}

var versionSeed = maphash.MakeSeed()

func (disk) Stat(path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return InfoOf(info), nil
}

// InfoOf describes a file on the disk.
func InfoOf(info fs.FileInfo) Info {
	version := maphash.Comparable(versionSeed, [2]int64{info.Size(), info.ModTime().UnixNano()})
	return Info{Type: info.Mode().Type(), Size: info.Size(), Version: version}
}

func (disk) ReadDir(path string) ([]Entry, error) {
	found, err := os.ReadDir(path)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), Type: entry.Type()}
	}
	return entries, err
}

func (disk) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

func (disk) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }
