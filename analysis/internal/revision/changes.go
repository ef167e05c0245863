package revision

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Changes is how the work tree differs from a revision. Paths are absolute, and lie below [Revision.Top].
type Changes struct {
	// Paths lists the files and links that were added, changed or deleted, in order. Untracked ones
	// count and ignored ones do not. A rename is there with both of its paths.
	Paths []string
	// Renamed gives the former path of each file that was moved, with or without edits.
	Renamed map[string]string
}

// Changes compares the work tree, as it is now, with the revision.
func (r *Revision) Changes() (Changes, error) {
	c := collector{Revision: r}
	if err := c.folder(r.root, true); err != nil {
		return Changes{}, r.failure(err)
	}
	spelt := func(path string) string { return filepath.Join(r.top, path[len(r.root.path):]) }
	changes := Changes{Renamed: map[string]string{}}
	for _, path := range c.paths {
		changes.Paths = append(changes.Paths, spelt(path))
	}
	slices.Sort(changes.Paths)
	changes.Paths = slices.Compact(changes.Paths)
	for path, former := range renames(c.deleted, c.added) {
		changes.Renamed[spelt(path)] = spelt(former)
	}
	return changes, nil
}

// collector walks a revision and the disk side by side.
type collector struct {
	*Revision
	paths []string
	// The regular files among the paths that may have been renamed.
	added   []string
	deleted []node
}

func (c *collector) folder(dir node, isOnDisk bool) error {
	tree, err := dir.repo.objects.tree(dir.hash)
	if err != nil {
		return err
	}
	var onDisk []source.Entry
	if isOnDisk {
		onDisk, _ = disk.ReadDir(dir.path) // What cannot be listed cannot be checked either.
	}
	kept := make(map[string]bool, len(tree))
	for _, entry := range tree {
		n := c.committed(dir, entry)
		now, exists := findOnDisk(onDisk, entry.Name)
		kept[entry.Name] = exists && now.Type.IsDir() == n.isDir()
		switch {
		case !exists && n.isLeftOut():
		case n.isDir():
			err = c.folder(n, kept[entry.Name])
		default:
			err = c.file(n, kept[entry.Name])
		}
		if err != nil {
			return err
		}
	}
	uncommitted := c.uncommittedIn(dir)
	for _, entry := range onDisk {
		if kept[entry.Name] {
			continue
		}
		n, ok := uncommitted(entry)
		if !ok {
			c.add(filepath.Join(dir.path, entry.Name), entry.Type)
		} else if n.isDir() {
			if err := c.folder(n, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *collector) add(path string, kind fs.FileMode) {
	c.paths = append(c.paths, path)
	if kind.IsRegular() {
		c.added = append(c.added, path)
	}
}

// file notes a committed file or link if it has changed.
func (c *collector) file(n node, exists bool) error {
	if exists && n.isUnchanged() {
		return nil
	}
	c.paths = append(c.paths, n.path)
	if !exists && n.mode != filemode.Symlink {
		c.deleted = append(c.deleted, n)
	}
	// A partial clone is refused here, before the file would be taken for a broken one.
	_, err := n.repo.objects.size(n.hash)
	return err
}

func (n node) isUnchanged() bool {
	if n.mode == filemode.Symlink {
		before, err := n.target()
		now, _ := os.Readlink(n.path) // It may be a file now.
		return err == nil && now == before
	}
	relation, _ := n.compare()
	return relation == same
}
