package revision

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// node is a file, link or folder as the revision has it.
type node struct {
	path string
	repo *repository // nil for what no revision holds, which is as on the disk
	mode filemode.FileMode
	hash plumbing.Hash // zero for a folder that was not committed, which may still hold ignored files
}

func (n node) isFromDisk() bool { return n.repo == nil }

func (n node) isDir() bool { return n.mode == filemode.Dir }

func (n node) name() string { return n.repo.name(n.path) }

func (n node) entry() source.Entry {
	entry := source.Entry{Name: filepath.Base(n.path)}
	switch n.mode {
	case filemode.Dir:
		entry.Type = fs.ModeDir
	case filemode.Symlink:
		entry.Type = fs.ModeSymlink
	}
	return entry
}

// isLeftOut reports whether a sparse checkout keeps n off the disk.
func (n node) isLeftOut() bool {
	if !n.repo.index().leavesOut(n.name()) {
		return false
	}
	_, err := os.Lstat(n.path)
	return err != nil
}

func findEntry(entries []object.TreeEntry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e object.TreeEntry, name string) int { return strings.Compare(e.Name, name) })
}

// child returns an entry of a folder, or [fs.ErrNotExist].
func (r *Revision) child(dir node, name string) (node, error) {
	entries, err := dir.repo.objects.tree(dir.hash)
	if err != nil {
		return node{}, err
	}
	if i, ok := findEntry(entries, name); ok {
		return r.committed(dir, entries[i]), nil
	}
	info, err := os.Lstat(filepath.Join(dir.path, name))
	if err != nil {
		return node{}, fs.ErrNotExist
	}
	if n, ok := r.uncommittedIn(dir)(source.Entry{Name: name, Type: info.Mode().Type()}); ok {
		return n, nil
	}
	return node{}, fs.ErrNotExist
}

// committed returns the node for an entry of a folder's tree.
func (r *Revision) committed(dir node, entry object.TreeEntry) node {
	n := node{path: filepath.Join(dir.path, entry.Name), repo: dir.repo, mode: entry.Mode, hash: entry.Hash}
	switch entry.Mode {
	case filemode.Submodule:
		return r.submodule(n)
	case filemode.Symlink:
		// Where core.symlinks is off, Git checks out a link as a file that holds its target.
		if relation, _ := n.compare(); relation == same {
			n.mode = filemode.Regular
		}
	}
	return n
}

// uncommittedIn returns a function that gives the node for an entry on the disk that a folder's tree lacks.
// It reports false for a file that was added since.
func (r *Revision) uncommittedIn(dir node) func(source.Entry) (node, bool) {
	ignored := sync.OnceValue(func() func(string, bool) bool { return dir.repo.ignoredIn(dir.path) })
	return func(entry source.Entry) (node, bool) {
		path := filepath.Join(dir.path, entry.Name)
		// Git has no notion of a pipe or a socket.
		canBeTracked := entry.Name != dotGit && entry.Type&^(fs.ModeDir|fs.ModeSymlink) == 0
		if !canBeTracked || (ignored()(path, entry.Type.IsDir()) && !dir.repo.index().tracks(dir.repo.name(path))) {
			return node{path: path}, true
		}
		if !entry.Type.IsDir() {
			return node{}, false
		}
		folder := node{path: path, repo: dir.repo, mode: filemode.Dir}
		if inner := r.repositoryAt(path, filepath.Join(path, dotGit)); inner != nil {
			folder.repo = inner
		}
		return folder, true
	}
}

// isAbsent reports whether the revision lacks n, though a tree or the disk names it.
func (r *Revision) isAbsent(n node) bool {
	switch {
	case n.isFromDisk():
		return false
	case n.hash.IsZero():
		return r.holdsOnlyAdded(n)
	}
	return n.isLeftOut()
}

// holdsOnlyAdded reports whether a folder that was not committed owes its existence to files that were added since.
// One that is empty, or that holds an ignored file such as charts/redis.tgz, does not.
func (r *Revision) holdsOnlyAdded(dir node) bool {
	entries, err := disk.ReadDir(dir.path)
	uncommitted := r.uncommittedIn(dir)
	isOlder := func(entry source.Entry) bool {
		n, ok := uncommitted(entry)
		return ok && entry.Name != dotGit && !r.isAbsent(n)
	}
	return err != nil || (len(entries) > 0 && !slices.ContainsFunc(entries, isOlder))
}

// list returns the entries that a folder had, given those on the disk.
func (r *Revision) list(dir node, onDisk []source.Entry) ([]source.Entry, error) {
	tree, err := dir.repo.objects.tree(dir.hash)
	if err != nil {
		return nil, err
	}
	entries := make([]source.Entry, 0, len(tree))
	for _, entry := range tree {
		n := r.committed(dir, entry)
		_, isOnDisk := findOnDisk(onDisk, entry.Name)
		if (isOnDisk && !n.hash.IsZero()) || !r.isAbsent(n) {
			entries = append(entries, n.entry())
		}
	}
	uncommitted := r.uncommittedIn(dir)
	for _, entry := range onDisk {
		if _, isCommitted := findEntry(tree, entry.Name); isCommitted {
			continue
		}
		if n, ok := uncommitted(entry); ok && !r.isAbsent(n) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func findOnDisk(entries []source.Entry, name string) (source.Entry, bool) {
	i, ok := slices.BinarySearchFunc(entries, name, func(e source.Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return source.Entry{}, false
	}
	return entries[i], true
}

// target returns where a committed link leads.
func (n node) target() (string, error) {
	data, err := n.repo.objects.blob(n.hash)
	return filepath.FromSlash(string(data)), err
}
