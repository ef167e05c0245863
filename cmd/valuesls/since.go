package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
)

// refuseEmptySince keeps a variable that a pipeline has not set from passing for a revision, or for no flag.
func refuseEmptySince(cmd *cobra.Command, _ []string) error {
	if since := cmd.Flags().Lookup("since"); since.Changed && since.Value.String() == "" {
		return errors.New("--since needs a Git revision, such as HEAD or origin/main")
	}
	return nil
}

// findReachedTargets reads the Git revision, and finds the targets that the changes since then can reach.
// If there are targets already, it chooses among those.
func (inv *invocation) findReachedTargets(ctx context.Context) error {
	dir, err := inv.repositoryOfPaths()
	if err != nil {
		return err
	}
	if inv.comparison, err = inv.snapshot.Since(dir, inv.revision); err != nil {
		return err
	}
	if inv.targets == nil {
		if inv.targets, err = inv.comparison.Candidates(ctx, inv.paths); err != nil {
			return err
		}
	}
	inv.targets, err = inv.comparison.Targets(ctx, inv.targets)
	return err
}

// repositoryOfPaths returns the one Git repository that the arguments lie in. A file outside it would pass for unchanged.
func (inv *invocation) repositoryOfPaths() (string, error) {
	dir := inv.cwd
	if len(inv.paths) > 0 {
		dir = inv.paths[0]
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	top, found := findUpwards(dir, ".git")
	if !found {
		return dir, nil // Reading the revision says what is wrong.
	}
	if i := slices.IndexFunc(inv.paths, func(path string) bool { return !within(top, path) }); i >= 0 {
		return "", fmt.Errorf("--since compares one Git repository, and %s lies outside %s", inv.displayPath(inv.paths[i]), top)
	}
	return top, nil
}
