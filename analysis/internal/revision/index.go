package revision

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
)

// stamp is what tells, without reading a file, that it has not changed. Times are in nanoseconds.
type stamp struct {
	size, modified int64
	changed        int64 // of the inode, which no copy can preserve; zero where the system has no such time
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// index is Git's index, by the names that Git gives files.
type index struct {
	written stamp
	entries map[string]*gitindex.Entry
	// checkedOut has each tracked file and folder. It is false where a sparse checkout holds none of it.
	checkedOut map[string]bool
}

// index returns the index as it is now. Without a readable one it is empty, and files are compared by their content.
func (repo *repository) index() *index {
	path := filepath.Join(repo.own, "index")
	info, err := os.Stat(path)
	if err != nil {
		return &index{}
	}
	repo.mu.Lock()
	defer repo.mu.Unlock()
	if written := stampOf(info); repo.lastIndex == nil || repo.lastIndex.written != written {
		repo.lastIndex = newIndex(written, readEntries(path))
	}
	return repo.lastIndex
}

func readEntries(path string) []*gitindex.Entry {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var decoded gitindex.Index
	err = gitindex.NewDecoder(file).Decode(&decoded)
	// go-git objects to a sparse or split index and to index.skipHash, but only after it has read the entries.
	// A split index keeps most of them in another file, which is not read.
	if err != nil && !errors.Is(err, gitindex.ErrUnknownExtension) && !errors.Is(err, gitindex.ErrInvalidChecksum) {
		return nil
	}
	return decoded.Entries
}

func newIndex(written stamp, entries []*gitindex.Entry) *index {
	x := &index{written, make(map[string]*gitindex.Entry, len(entries)), make(map[string]bool, len(entries))}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name, "/") // A sparse index lists folders too.
		x.entries[name] = entry
		for ; name != path.Dir(name) && !x.checkedOut[name]; name = path.Dir(name) {
			x.checkedOut[name] = !entry.SkipWorktree
		}
	}
	return x
}

// tracks reports whether a file, or any file in a folder, is tracked. No pattern ignores such a file.
func (x *index) tracks(name string) bool {
	_, ok := x.checkedOut[name]
	return ok
}

// leavesOut reports whether a sparse checkout leaves out a file or folder.
func (x *index) leavesOut(name string) bool {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if held, isTracked := x.checkedOut[name]; isTracked {
			return !held
		}
	}
	return false
}

// seemsStaged reports whether a file has the size and the time at which Git last saw it.
func seemsStaged(entry *gitindex.Entry, file stamp) bool {
	isMerged := entry != nil && entry.Stage == 0 && !entry.IntentToAdd
	return isMerged && entry.Size == uint32(file.size) && entry.ModifiedAt.UnixNano() == file.modified
}

// isStaged reports whether a file surely has the content of its entry.
func (x *index) isStaged(entry *gitindex.Entry, file stamp) bool {
	if !seemsStaged(entry, file) {
		return false
	}
	// A file that is no older than the index may have changed again within the same tick of the clock.
	isRacy := file.modified >= x.written.modified
	hasSameInodeTime := file.changed == 0 || entry.CreatedAt.UnixNano() == file.changed
	return !isRacy && hasSameInodeTime
}
