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

// A change is the fixing of one file.
type change struct {
	path          string
	before, after []byte
	cleared       int  // diagnostics
	sensitive     bool // one of them is on a line that holds a secret
}

// A saveFunc makes a change last, or says why it cannot.
type saveFunc func(path string, before, after []byte) error

// maxRounds bounds the passes over the files. A fix in one layer can uncover a mistake in another.
const maxRounds = 8

// fixAll fixes the targets until nothing changes, and returns what was saved, also on an error.
func (j *job) fixAll(ctx context.Context, unsafe bool, save saveFunc) ([]*change, error) {
	f := fixer{job: j, unsafe: unsafe, save: save, skip: aliases(j.targets)}
	for range maxRounds {
		if changed, err := f.round(ctx); err != nil || !changed {
			return f.changes, err
		}
	}
	return f.changes, nil
}

// aliases finds the paths that lead to the same file as an earlier one.
func aliases(paths []string) map[string]bool {
	seen, repeated := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		if file, err := filepath.EvalSymlinks(path); err == nil {
			repeated[path], seen[file] = seen[file], true
		}
	}
	return repeated
}

type fixer struct {
	*job
	unsafe  bool
	save    saveFunc
	changes []*change
	skip    map[string]bool
}

// round plans every file at once, then saves them one by one. Once a file has
// changed, the later plans are made again, since they may share its release.
func (f *fixer) round(ctx context.Context) (changed bool, err error) {
	plans, errs := make([]*change, len(f.targets)), make([]error, len(f.targets))
	if err := f.each(ctx, "Fixing", func(i int, path string) { plans[i], errs[i] = f.plan(ctx, path) }); err != nil {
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
			f.fail("%s was not fixed: %v", f.name(path), cause(err))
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
	if err != nil || len(before) == 0 || f.skip[path] || f.piped[path] != nil || !filepath.IsAbs(path) {
		return nil, nil //nolint:nilerr // The closing check reports an unreadable file.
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

// record lets later analysis see a change, and merges it with an earlier one of the same file.
func (f *fixer) record(c *change) {
	f.set(c.path, c.after)
	i := slices.IndexFunc(f.changes, func(earlier *change) bool { return earlier.path == c.path })
	if i < 0 {
		f.changes = append(f.changes, c)
		return
	}
	earlier := f.changes[i]
	earlier.after, earlier.cleared, earlier.sensitive = c.after, earlier.cleared+c.cleared, earlier.sensitive || c.sensitive
}
