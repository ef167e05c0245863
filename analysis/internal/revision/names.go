package revision

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	namePattern = lazyregexp.New(`^([^~^:\s]+)((?:\^\{(?:commit)?\}|[~^]\d{0,9})*)$`)
	stepPattern = lazyregexp.New(`\^\{\w*\}|([~^])(\d*)`)
	hashPattern = lazyregexp.New(`^[0-9a-fA-F]{4,40}$`)

	errSyntax = errors.New("name a branch, a tag or a commit, optionally followed by ~N or ^N, or write A...B for a merge base")
)

// resolve returns the commit that a name stands for.
func (repo *repository) resolve(name string) (*object.Commit, error) {
	left, right, isMergeBase := strings.Cut(name, "...")
	if !isMergeBase {
		return repo.resolveOne(name)
	}
	a, err := repo.resolveOne(cmp.Or(left, "HEAD"))
	if err != nil {
		return nil, err
	}
	b, err := repo.resolveOne(cmp.Or(right, "HEAD"))
	if err != nil {
		return nil, err
	}
	return repo.mergeBase(a, b)
}

func (repo *repository) resolveOne(name string) (*object.Commit, error) {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil || strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return nil, errSyntax
	}
	commit, err := repo.named(parts[1])
	if err != nil {
		return nil, err
	}
	for _, step := range stepPattern.FindAllStringSubmatch(parts[2], -1) {
		n, _ := strconv.Atoi(cmp.Or(step[2], "1")) // The pattern admits only numbers.
		switch {
		case step[1] == "^" && n > 0:
			commit, err = repo.parent(commit, n)
		case step[1] == "~":
			for ; n > 0 && err == nil; n-- {
				commit, err = repo.parent(commit, 1)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return commit, nil
}

// named returns the commit of a reference or a hash. As in Git, a reference outranks a short hash.
func (repo *repository) named(name string) (*object.Commit, error) {
	if name == "@" {
		name = "HEAD"
	}
	for _, rule := range plumbing.RefRevParseRules {
		if hash, ok := repo.reference(fmt.Sprintf(rule, name)); ok {
			return repo.objects.commit(hash)
		}
	}
	if hashPattern.MatchString(name) {
		commits, err := repo.commitsWithPrefix(strings.ToLower(name))
		switch {
		case err != nil:
			return nil, err
		case len(commits) == 1:
			return commits[0], nil
		case len(commits) > 1:
			return nil, fmt.Errorf("%d commits start with %s; give more digits", len(commits), name)
		}
	}
	if _, hasCommits := repo.reference("HEAD"); !hasCommits {
		return nil, errors.New("the repository has no commits yet on this branch")
	}
	if _, isRemote := repo.reference("refs/remotes/origin/" + name); isRemote {
		return nil, fmt.Errorf("there is no local branch %q; did you mean %q?", name, "origin/"+name)
	}
	return nil, repo.lacks(fmt.Sprintf("there is no branch, tag or commit %q", name))
}

func (repo *repository) commitsWithPrefix(prefix string) ([]*object.Commit, error) {
	hashes, err := repo.objects.withPrefix(prefix)
	var commits []*object.Commit
	for _, hash := range hashes {
		if commit, err := repo.objects.commit(hash); err == nil {
			commits = append(commits, commit)
		}
	}
	return commits, err
}

// reference returns the hash that a reference leads to, given its full name.
func (repo *repository) reference(name string) (plumbing.Hash, bool) {
	const maxSymbolic = 5 // as in Git
	store := dotgit.New(dotgit.NewRepositoryFilesystem(osfs.New(repo.own), osfs.New(repo.common)))
	for range maxSymbolic {
		ref, err := store.Ref(plumbing.ReferenceName(name))
		if err != nil {
			break
		}
		if ref.Type() == plumbing.HashReference {
			return ref.Hash(), !ref.Hash().IsZero()
		}
		name = ref.Target().String()
	}
	return plumbing.ZeroHash, false
}

// parent returns a commit's nth parent, counting from 1.
func (repo *repository) parent(commit *object.Commit, n int) (*object.Commit, error) {
	if n > len(commit.ParentHashes) {
		return nil, fmt.Errorf("the commit %.7s has no such parent", commit.Hash)
	}
	parent, err := repo.objects.commit(commit.ParentHashes[n-1])
	if errors.Is(err, errMissingObject) {
		return nil, repo.lacks(fmt.Sprintf("the history ends at the commit %.7s", commit.Hash))
	}
	return parent, err
}

// lacks returns the error for something that is not in the repository, with the way to get it.
func (repo *repository) lacks(what string) error {
	if !disk.Exists(filepath.Join(repo.common, "shallow")) {
		return errors.New(what)
	}
	return fmt.Errorf("%s, and this clone is shallow; run `git fetch --unshallow` and fetch the branch, "+
		"or set `fetch-depth: 0` in GitHub Actions or `GIT_DEPTH: 0` in GitLab CI", what)
}

// mergeBase returns the newest commit that both a and b descend from.
func (repo *repository) mergeBase(a, b *object.Commit) (*object.Commit, error) {
	const fromA, fromB, belowBase = 1, 2, 4
	marks := map[plumbing.Hash]int{}
	var queue, bases []*object.Commit // The queue has the newest last.
	visit := func(commit *object.Commit, mark int) {
		marks[commit.Hash] |= mark
		i, _ := slices.BinarySearchFunc(queue, commit, func(x, y *object.Commit) int { return x.Committer.When.Compare(y.Committer.When) })
		queue = slices.Insert(queue, i, commit)
	}
	mayBeBase := func(commit *object.Commit) bool { return marks[commit.Hash]&belowBase == 0 }
	visit(a, fromA)
	visit(b, fromB)
	for slices.ContainsFunc(queue, mayBeBase) {
		commit := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		mark := marks[commit.Hash]
		if mark == fromA|fromB {
			bases, mark = append(bases, commit), mark|belowBase
		}
		for _, hash := range commit.ParentHashes {
			if marks[hash]&mark == mark {
				continue
			}
			parent, err := repo.objects.commit(hash)
			if errors.Is(err, errMissingObject) {
				continue // A shallow clone ends here.
			}
			if err != nil {
				return nil, err
			}
			visit(parent, mark)
		}
	}
	if i := slices.IndexFunc(bases, mayBeBase); i >= 0 {
		return bases[i], nil
	}
	return nil, repo.lacks(fmt.Sprintf("the commits %.7s and %.7s have no common ancestor", a.Hash, b.Hash))
}
