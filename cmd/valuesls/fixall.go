package main

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/textfile"
)

// A change is the text of one file before and after its fixes.
type change struct {
	path          string
	before, after []byte
	cleared       int  // how many diagnostics it fixes
	sensitive     bool // one of them is on a line that holds a secret
}

// A saveFunc stores the fixed text of a file.
type saveFunc func(path string, before, after []byte) error

// maxRounds bounds the passes over the files. A fix in one layer can uncover a mistake in another.
const maxRounds = 8

// fixAll fixes the targets until nothing changes, and returns what was saved, also on an error.
func (inv *invocation) fixAll(ctx context.Context, unsafe bool, save saveFunc) ([]*change, error) {
	f := fixer{invocation: inv, unsafe: unsafe, save: save, skip: duplicatePaths(inv.targets)}
	for range maxRounds {
		if changed, err := f.round(ctx); err != nil || !changed {
			return f.changes, err
		}
	}
	return f.changes, nil
}

// duplicatePaths finds the paths that lead, through symbolic links, to the same file as an earlier one.
func duplicatePaths(paths []string) map[string]bool {
	seen, repeated := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		if file, err := filepath.EvalSymlinks(path); err == nil {
			repeated[path], seen[file] = seen[file], true
		}
	}
	return repeated
}

type fixer struct {
	*invocation
	unsafe  bool
	save    saveFunc
	changes []*change
	skip    map[string]bool // duplicates, and files that could not be fixed
}

// round plans every file at once, then saves them one by one. Once a file has
// changed, the later plans are made again, since they may share its release.
func (f *fixer) round(ctx context.Context) (changed bool, err error) {
	plans, errs := make([]*change, len(f.targets)), make([]error, len(f.targets))
	if err := f.forEach(ctx, "Fixing", f.targets, func(i int, path string) { plans[i], errs[i] = f.plan(ctx, path) }); err != nil {
		return false, err
	}
	for i, path := range f.targets {
		plan, err := plans[i], errs[i]
		if plan != nil && changed {
			plan, err = f.plan(ctx, path)
		}
		if ctx.Err() != nil {
			return changed, ctx.Err()
		}
		if plan != nil {
			err = f.save(path, plan.before, plan.after)
		}
		if err != nil {
			f.skip[path] = true
			f.fail("%s was not fixed: %v", f.displayPath(path), withoutPath(err))
		} else if plan != nil {
			f.record(plan)
			changed = true
		}
	}
	return changed, nil
}

// plan returns the fixed text of a file, or nil if there is nothing to do.
func (f *fixer) plan(ctx context.Context, path string) (*change, error) {
	before, err := f.snapshot.Text(path)
	hasText := err == nil && len(before) > 0 // The check that follows reports an unreadable file.
	if !hasText || !f.mayRewrite(path) || f.snapshot.IsUnrelated(path) {
		return nil, nil
	}
	edits, cleared, err := f.snapshot.FixAll(ctx, path, f.unsafe)
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	if now, err := f.snapshot.Text(path); err != nil || !bytes.Equal(now, before) {
		return nil, textfile.ErrChanged
	}
	var replacements []udiff.Edit
	for _, e := range edits {
		replacements = append(replacements, udiff.Edit{Start: e.Start, End: e.End, New: e.Text})
	}
	after, err := udiff.ApplyBytes(before, replacements)
	if err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	sensitive := slices.ContainsFunc(cleared, func(d analysis.Diagnostic) bool { return d.Sensitive })
	return &change{path, before, after, len(cleared), sensitive}, nil
}

// mayRewrite excludes skipped files and the targets that are not files: pipes, and flags such as "--set".
func (f *fixer) mayRewrite(path string) bool {
	return !f.skip[path] && f.piped[path] == nil && filepath.IsAbs(path)
}

// record lets later analysis see a change, and merges it with an earlier one of the same file.
func (f *fixer) record(c *change) {
	f.setText(c.path, c.after)
	i := slices.IndexFunc(f.changes, func(earlier *change) bool { return earlier.path == c.path })
	if i < 0 {
		f.changes = append(f.changes, c)
		return
	}
	earlier := f.changes[i]
	earlier.after = c.after
	earlier.cleared += c.cleared
	earlier.sensitive = earlier.sensitive || c.sensitive
}
