package revision

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// maxLinks is how many symbolic links one path may pass, as in Linux.
const maxLinks = 40

const separator = string(filepath.Separator)

var versionSeed = maphash.MakeSeed()

// files is the [source.FS] of a revision.
type files struct{ *Revision }

// find returns the node at path, following the symbolic links of the revision.
func (f files) find(path string) (node, error) {
	at := path
	for range maxLinks {
		n, next, err := f.descend(at)
		if err == nil && next == "" && f.isAbsent(n) {
			err = fs.ErrNotExist
		}
		if err != nil {
			return node{}, &fs.PathError{Op: "open", Path: path, Err: err}
		}
		if next == "" {
			return n, nil
		}
		at = next
	}
	return node{}, &fs.PathError{Op: "open", Path: path, Err: errors.New("too many levels of symbolic links")}
}

// descend returns the node at path, or the path to go on with if it meets a symbolic link.
func (f files) descend(path string) (n node, next string, err error) {
	rest, isInside := f.relative(path)
	if !isInside {
		return node{path: path}, "", nil
	}
	for n = f.root; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		switch {
		case n.isFromDisk():
			n.path = filepath.Join(n.path, name)
		case !n.isDir():
			return node{}, "", fs.ErrNotExist
		default:
			if n, err = f.child(n, name); err != nil {
				return node{}, "", err
			}
		}
		if target, err := linkTarget(n); err != nil || target != "" {
			return node{}, filepath.Join(absolute(filepath.Dir(n.path), target), rest), err
		}
	}
	return n, "", nil
}

// linkTarget returns "" for what is no link. An ignored link counts too, as it may lead to a committed file.
func linkTarget(n node) (string, error) {
	if n.isFromDisk() {
		target, _ := os.Readlink(n.path)
		return target, nil
	}
	if n.entry().Type == fs.ModeSymlink {
		return n.target()
	}
	return "", nil
}

// relative returns the part of path below the top, by whichever links it gets there.
func (f files) relative(path string) (rest string, isInside bool) {
	top := f.root.path
	switch {
	case source.Under(f.top, path):
		top = f.top
	case !source.Under(top, path):
		if path = disk.Resolve(path); !source.Under(top, path) {
			return "", false
		}
	}
	return strings.TrimPrefix(path[len(top):], separator), true
}

func (f files) Stat(path string) (source.Info, error) {
	n, err := f.find(path)
	switch {
	case err != nil:
		return source.Info{}, err
	case n.isFromDisk():
		return disk.Stat(n.path)
	case n.isDir():
		return f.statDir(n)
	}
	relation, info := n.compare()
	if relation == same {
		return source.InfoOf(info), nil
	}
	size, err := n.repo.objects.size(n.hash)
	if err != nil {
		return source.Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return source.Info{Size: size, Version: maphash.Bytes(versionSeed, append(n.hash[:], byte(relation)))}, nil
}

func (f files) statDir(dir node) (source.Info, error) {
	// Should the folder change between these two calls, the version is one that the disk has left behind.
	info, err := disk.Stat(dir.path)
	onDisk, _ := disk.ReadDir(dir.path) // It may be gone.
	isOnDisk := err == nil && info.Type.IsDir()
	entries, err := f.list(dir, onDisk)
	if err != nil || (isOnDisk && slices.Equal(entries, onDisk)) {
		return info, err
	}
	var listing maphash.Hash
	listing.SetSeed(versionSeed)
	for _, entry := range entries {
		maphash.WriteComparable(&listing, entry)
	}
	return source.Info{Type: fs.ModeDir, Version: listing.Sum64()}, nil
}

func (f files) ReadDir(path string) ([]source.Entry, error) {
	n, err := f.find(path)
	switch {
	case err != nil:
		return nil, err
	case n.isFromDisk():
		return disk.ReadDir(n.path)
	case !n.isDir():
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a directory")}
	}
	onDisk, _ := disk.ReadDir(n.path) // It may be gone.
	return f.list(n, onDisk)
}

func (f files) ReadFile(path string) ([]byte, error) {
	n, err := f.find(path)
	switch {
	case err != nil:
		return nil, err
	case n.isFromDisk():
		return os.ReadFile(n.path)
	case n.isDir():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is a directory")}
	}
	return n.content()
}

func (f files) EvalSymlinks(path string) (string, error) {
	n, err := f.find(path)
	if err == nil && n.isFromDisk() {
		return filepath.EvalSymlinks(n.path)
	}
	return n.path, err
}
