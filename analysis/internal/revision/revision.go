// Package revision reads the files of a Git revision, and tells how the work tree differs from it.
// It runs no program and writes nothing.
//
// Of go-git it uses only the readers of Git's formats. Its Repository refuses common extensions,
// overlooks the packs of `git maintenance`, and cannot find a merge base in a shallow clone.
package revision

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Revision is a commit of a repository with a work tree. It is safe for concurrent use, holds no
// open file, and follows later changes to the work tree.
type Revision struct {
	name   string
	top    string // as the caller spells it, whereas the paths of nodes hold no symbolic links
	commit plumbing.Hash
	root   node

	submodules sync.Map // by folder, the *repository of each one that was found
}

// Open resolves a revision in the repository that holds dir, which is absolute.
// The name "A...B" stands for the merge base of A and B.
func Open(dir, name string) (*Revision, error) {
	r := &Revision{name: name}
	repo, err := findRepository(dir)
	if err != nil {
		return nil, r.failure(err)
	}
	if err := repo.checkFormat(); err != nil {
		return nil, r.failure(err)
	}
	commit, err := repo.resolve(name)
	if err != nil {
		return nil, r.failure(err)
	}
	if _, err := repo.objects.tree(commit.TreeHash); err != nil {
		return nil, r.failure(err)
	}
	r.top, r.commit = spelling(repo.top, dir), commit.Hash
	r.root = node{path: repo.top, repo: repo, mode: filemode.Dir, hash: commit.TreeHash}
	return r, nil
}

func (r *Revision) failure(err error) error {
	return fmt.Errorf("cannot read the revision %q: %w", r.name, err)
}

// spelling returns the folder at or above dir that leads to top, or else top.
func spelling(top, dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Resolve(dir) == top {
			return dir
		}
	}
	return top
}

// Top returns the folder of the work tree, spelt as it was for [Open].
func (r *Revision) Top() string { return r.top }

// Commit returns the full hash.
func (r *Revision) Commit() string { return r.commit.String() }

// FS returns the files as they were. What no revision holds is as on the disk: all outside
// [Revision.Top], .git, and what Git ignores. What a sparse checkout leaves out is absent, as it
// would otherwise look deleted. A file or folder that is the same on the disk has the disk's version.
func (r *Revision) FS() source.FS { return files{r} }

// Head returns the commit that HEAD names in the repository that holds dir, or "". It reads no objects.
func Head(dir string) string {
	repo, err := findRepository(dir)
	if err != nil {
		return ""
	}
	if hash, ok := repo.reference("HEAD"); ok && repo.checkFormat() == nil {
		return hash.String()
	}
	return ""
}
