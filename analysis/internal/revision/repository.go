package revision

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

const dotGit = ".git"

var disk source.Files

// repository is a work tree with its Git directory.
type repository struct {
	top string // without symbolic links
	// A linked work tree has a directory of its own for HEAD and the index, and has the rest in common with others.
	own, common string

	objects      *objects
	excludesFile func() string
	comparisons  sync.Map // by path, the last comparison of each file that had to be read

	mu        sync.Mutex
	lastIndex *index
}

// findRepository returns the innermost repository that holds dir.
func findRepository(dir string) (*repository, error) {
	for at := disk.Resolve(dir); ; at = filepath.Dir(at) {
		if repo := openRepository(at, filepath.Join(at, dotGit)); repo != nil {
			return repo, nil
		}
		if at == filepath.Dir(at) {
			return nil, fmt.Errorf("%s is not in a Git repository", dir)
		}
	}
}

// openRepository returns nil unless gitDir is a Git directory, or a file that names one.
func openRepository(top, gitDir string) *repository {
	own := cmp.Or(folderNamedIn(gitDir, "gitdir:"), gitDir)
	if !disk.Exists(filepath.Join(own, "HEAD")) {
		return nil
	}
	repo := &repository{top: top, own: own, common: cmp.Or(folderNamedIn(filepath.Join(own, "commondir"), ""), own)}
	repo.objects = newObjects(filepath.Join(repo.common, "objects"))
	repo.excludesFile = sync.OnceValue(repo.findExcludesFile)
	return repo
}

// folderNamedIn returns the folder that a file names after a prefix, or "" if there is no such file.
func folderNamedIn(file, prefix string) string {
	text, err := disk.Read(file)
	if err != nil {
		return ""
	}
	return absolute(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(string(text), prefix)))
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// name returns the path of a file in the work tree as Git writes it.
func (repo *repository) name(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(path[len(repo.top):]), "/")
}

// checkFormat refuses the extensions that change how objects or references are stored.
func (repo *repository) checkFormat() error {
	extensions := readSettings(filepath.Join(repo.common, "config")).Section("extensions")
	switch {
	case extensions.Option("objectFormat") == "sha256":
		return errors.New("the repository names its objects by SHA-256, and valuesls reads only SHA-1")
	case extensions.Option("refStorage") == "reftable":
		return errors.New("the repository keeps its references in a reftable, which valuesls does not read; `git refs migrate --ref-format=files` converts it")
	}
	return nil
}

// findExcludesFile returns the path of the user's own list of ignored files.
func (repo *repository) findExcludesFile() string {
	home, _ := os.UserHomeDir() // Without a home, there are no such files.
	folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	global := []string{filepath.Join(folder, "config"), filepath.Join(home, ".gitconfig")}
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		global = []string{file}
	}
	file := readSettings(append(global, filepath.Join(repo.common, "config"))...).Section("core").Option("excludesFile")
	if inHome, ok := strings.CutPrefix(file, "~/"); ok {
		return filepath.Join(home, inHome)
	}
	return absolute(repo.top, cmp.Or(file, filepath.Join(folder, "ignore")))
}

// readSettings reads Git's configuration from those of the files that exist. A later one outranks an earlier one.
func readSettings(files ...string) *config.Config {
	settings := config.New()
	for _, file := range files {
		if text, err := disk.Read(file); err == nil {
			_ = config.NewDecoder(bytes.NewReader(text)).Decode(settings) // What comes before an error still counts.
		}
	}
	return settings
}
