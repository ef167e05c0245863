package main

import (
	"os"
	"path/filepath"
	"slices"
)

// rootsOf returns the workspace folders for paths. They reach beyond the paths
// themselves, since a file's chart and the release that lists it often lie elsewhere.
func rootsOf(cwd string, paths []string) []string {
	var roots []string
	for _, path := range paths {
		root := rootOf(cwd, path)
		if !slices.ContainsFunc(roots, func(other string) bool { return within(other, root) }) {
			roots = append(slices.DeleteFunc(roots, func(other string) bool { return within(root, other) }), root)
		}
	}
	return roots
}

func rootOf(cwd, path string) string {
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir = filepath.Dir(path)
	}
	if top, ok := above(dir, ".git"); ok {
		return top
	}
	root := dir
	for _, marker := range []string{".valuesls.yaml", "Chart.yaml"} {
		if top, ok := above(root, marker); ok {
			root = top
		}
	}
	if within(cwd, root) && !tooWide(cwd) {
		return cwd
	}
	return root
}

// above returns the nearest folder, from dir upwards, that holds name.
func above(dir, name string) (string, bool) {
	for ; !tooWide(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir, true
		}
	}
	return "", false
}

// tooWide reports whether dir is a whole disk or home, which is searched only if it is named.
func tooWide(dir string) bool {
	home, _ := os.UserHomeDir()
	return dir == filepath.Dir(dir) || dir == home
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
