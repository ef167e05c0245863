package analysis

import (
	"context"
	"errors"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/review"
	"github.com/valuesls/valuesls/analysis/internal/revision"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Comparison is a snapshot beside a Git revision. It is safe for concurrent use.
type Comparison struct {
	before, after *Snapshot
	changes       revision.Changes
	review        *review.Review
}

// Since compares the snapshot, with its untracked files, with a revision of the Git repository that holds dir.
// It runs no program, and writes nothing. Its error says why the revision cannot be read.
func (s *Snapshot) Since(dir, name string) (*Comparison, error) {
	rev, err := revision.Open(dir, name)
	if err != nil {
		return nil, err
	}
	changes, err := rev.Changes()
	if err != nil {
		return nil, err
	}
	files := source.Over(rev.FS())
	if s.workspace.isFrozen {
		files, _ = source.Over(rev.FrozenFS(s.workspace.saved, changes)).Memoized()
	}
	earlier := s.workspace.at(files)
	for _, path := range s.checked.Files.Buffers() {
		if source.Under(rev.Top(), path) {
			changes.Paths = append(changes.Paths, path)
		} else {
			text, _ := s.checked.Files.Buffer(path)
			earlier.Set(path, text) // A pipe can be read only once.
		}
	}
	return compare(earlier.Snapshot(), s, changes), nil
}

func compare(before, after *Snapshot, changes revision.Changes) *Comparison {
	before.workspace.scan()
	return &Comparison{before, after, changes, review.New(review.NewSide(before.checked), review.NewSide(after.checked), changes)}
}

// Candidates is like [Snapshot.Targets] for the later side, and leaves out files that the change plainly cannot reach.
func (c *Comparison) Candidates(ctx context.Context, paths []string) ([]string, error) {
	return c.candidatesOn(ctx, c.after, paths)
}

func (c *Comparison) candidatesOn(ctx context.Context, side *Snapshot, paths []string) ([]string, error) {
	isWorkspaceFolder := func(path string) bool { return side.workspace.loader.Finder.HoldsFolder(side.checked.Files, path) }
	if slices.ContainsFunc(paths, func(path string) bool { return !isWorkspaceFolder(path) }) {
		// A file that is named brings few others along, and a folder elsewhere has yet to be scanned on both sides.
		c.before.workspace.loader.Finder.AddRoots(c.before.checked.Files, paths)
		return side.Targets(paths)
	}
	if len(c.changes.Paths) == 0 {
		return nil, nil // This saves rendering each app of apps.
	}
	isCandidate, err := c.review.Candidates(ctx)
	switch {
	case err != nil:
		return nil, err
	case isCandidate == nil:
		return side.Targets(paths)
	}
	return side.targetsAmong(paths, isCandidate)
}

// Targets keeps those of [Comparison.Candidates] that the change can reach, and adds the changed files of their charts.
func (c *Comparison) Targets(ctx context.Context, targets []string) ([]string, error) {
	return c.review.Targets(ctx, targets)
}

// Check is like [Snapshot.Check] for the releases that the change reaches. It leaves out the findings
// that the revision has too, wherever they stood, and adds what the upgrade from it would break.
func (c *Comparison) Check(ctx context.Context, path string) (*Report, error) {
	result, err := c.review.Check(ctx, path)
	if err != nil {
		return nil, err
	}
	report := reportOf(result.FileResult, result.New)
	report.Old = result.Old
	return report, nil
}

// Fetch is like [Workspace.Fetch] for the releases that the change reaches in these files, on both
// sides. It returns the comparison that has the downloads, of which the receiver knows nothing.
func (c *Comparison) Fetch(ctx context.Context, paths []string, progress func(what string)) (next *Comparison, arrived int, err error) {
	for _, side := range []*Snapshot{c.after, c.before} {
		files := paths
		if side == c.before {
			files = c.earlierFiles(paths)
		}
		if len(files) > 0 {
			n, failure := side.workspace.Fetch(ctx, files, progress)
			arrived, err = arrived+n, errors.Join(err, failure)
		}
	}
	c.before.workspace.Refresh()
	c.after.workspace.Refresh()
	return compare(c.before.workspace.Snapshot(), c.after.workspace.Snapshot(), c.changes), arrived, err
}

// Snapshot returns the later side.
func (c *Comparison) Snapshot() *Snapshot { return c.after }

// earlierFiles returns the names that paths have at the revision, without those that it lacks.
func (c *Comparison) earlierFiles(paths []string) (files []string) {
	for _, path := range paths {
		if was, isRenamed := c.changes.Renamed[path]; isRenamed {
			path = was
		}
		files = append(files, path)
	}
	return slices.DeleteFunc(files, func(path string) bool {
		_, err := c.before.Text(path)
		return err != nil
	})
}
