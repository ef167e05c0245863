package revision

import (
	"math"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// FrozenFS is a quicker [Revision.FS] for a work tree that stays as it was when its changes were
// listed. It leaves all that they do not touch to workTree, which may know the answers already.
func (r *Revision) FrozenFS(workTree source.Files, changes Changes) source.FS {
	f := frozen{FS: r.FS(), workTree: workTree, touched: map[string]bool{}}
	if slices.ContainsFunc(changes.Paths, workTree.IsLink) || slices.ContainsFunc(changes.Paths, source.Over(f.FS).IsLink) {
		return f.FS // Any path may have led elsewhere.
	}
	for _, path := range changes.Paths {
		for path = workTree.Resolve(path); !f.touched[path]; path = filepath.Dir(path) {
			f.touched[path] = true
		}
	}
	return f
}

type frozen struct {
	source.FS
	workTree source.Files
	// touched holds the changed files and the folders above them, without symbolic links.
	touched map[string]bool
}

func (f frozen) isUntouched(path string) bool {
	return f.workTree.Exists(path) && !f.touched[f.workTree.Resolve(path)]
}

func (f frozen) Stat(path string) (source.Info, error) {
	if f.isUntouched(path) {
		return f.workTree.Stat(path)
	}
	return f.FS.Stat(path)
}

func (f frozen) ReadDir(path string) ([]source.Entry, error) {
	if f.isUntouched(path) {
		return f.workTree.ReadDir(path)
	}
	return f.FS.ReadDir(path)
}

func (f frozen) ReadFile(path string) ([]byte, error) {
	if f.isUntouched(path) {
		return f.workTree.ReadBytes(path, math.MaxInt64)
	}
	return f.FS.ReadFile(path)
}

func (f frozen) EvalSymlinks(path string) (string, error) {
	if f.isUntouched(path) {
		return f.workTree.Resolve(path), nil
	}
	return f.FS.EvalSymlinks(path)
}
