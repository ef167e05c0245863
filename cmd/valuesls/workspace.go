package main

import (
	"os"
	"path/filepath"
	"slices"
)

// workspaceRoots returns the workspace folders for paths. They reach beyond the paths
// themselves, since a file's chart and the release that lists it often lie elsewhere.
func workspaceRoots(cwd string, paths []string) []string {
	var roots []string
	for _, path := range paths {
		root := workspaceRoot(cwd, path)
		if !slices.ContainsFunc(roots, func(other string) bool { return within(other, root) }) {
			roots = append(slices.DeleteFunc(roots, func(other string) bool { return within(root, other) }), root)
		}
	}
	return roots
}

// workspaceRoot returns the Git repository of path. Outside a repository, it returns the current folder if that
// holds path, and otherwise the folder that the nearest .valuesls.yaml and Chart.yaml mark.
func workspaceRoot(cwd, path string) string {
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir = filepath.Dir(path)
	}
	if top, ok := findUpwards(dir, ".git"); ok {
		return top
	}
	root := dir
	for _, marker := range []string{".valuesls.yaml", "Chart.yaml"} {
		if top, ok := findUpwards(root, marker); ok {
			root = top
		}
	}
	if within(cwd, root) && !isDiskOrHome(cwd) {
		return cwd
	}
	return root
}

// findUpwards returns the nearest folder, from dir upwards, that holds name.
func findUpwards(dir, name string) (string, bool) {
	for ; !isDiskOrHome(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir, true
		}
	}
	return "", false
}

// isDiskOrHome reports whether dir is the root of a disk or the home folder, which is searched only if it is named.
func isDiskOrHome(dir string) bool {
	home, _ := os.UserHomeDir()
	return dir == filepath.Dir(dir) || dir == home
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
