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
	earlier := s.workspace.at(rev)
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

// Targets keeps those of [Snapshot.Targets] that the change can reach, and adds the changed files of their charts.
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
