package revision

import (
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// submodule returns the folder of a submodule as at its recorded commit, or without its files if that is not at hand.
func (r *Revision) submodule(link node) node {
	folder := node{path: link.path, repo: link.repo, mode: filemode.Dir}
	if entries, err := disk.ReadDir(link.path); (err == nil && len(entries) == 0) || link.isLeftOut() {
		return folder // It is not checked out, and its files would look deleted.
	}
	repo := r.repositoryAt(link.path, filepath.Join(link.path, dotGit))
	if repo == nil {
		repo = r.repositoryAt(link.path, keptGitDir(link))
	}
	if repo != nil {
		folder.repo = repo
		if commit, err := repo.objects.commit(link.hash); err == nil {
			folder.hash = commit.TreeHash
		}
	}
	return folder
}

// keptGitDir returns where Git keeps a submodule that was removed. That goes by its name, which is its path unless the user chose one.
func keptGitDir(link node) string {
	modules := filepath.Join(link.repo.own, "modules")
	for _, module := range readSettings(filepath.Join(link.repo.common, "config")).Section("submodule").Subsections {
		dir := filepath.Join(modules, module.Name)
		if _, err := newObjects(filepath.Join(dir, "objects")).size(link.hash); err == nil {
			return dir
		}
	}
	return filepath.Join(modules, link.name())
}

// repositoryAt returns the repository of a folder inside the work tree, or nil.
func (r *Revision) repositoryAt(top, gitDir string) *repository {
	if known, ok := r.submodules.Load(top); ok {
		return known.(*repository)
	}
	repo := openRepository(top, gitDir)
	if repo != nil {
		r.submodules.Store(top, repo)
	}
	return repo
}
