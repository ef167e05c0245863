package analysis

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/timelimit"
)

// Snapshot is a workspace with its buffers frozen. It is safe for concurrent use.
type Snapshot struct {
	workspace *Workspace
	checked   *check.Snapshot
	fixer     *fix.Fixer
}

func (w *Workspace) snapshotOf(files source.Files) *Snapshot {
	checked := w.driver.Snapshot(w.loader.Snapshot(files))
	return &Snapshot{w, checked, fix.NewFixer(checked)}
}

// Location is a range of bytes in a file. Two kinds of path are not on disk, and
// only [Snapshot.Text] reads them: "--set" and its kin, which hold those
// options one to a line, and members of an archive, as in "/x/db-1.0.tgz!/db/values.yaml".
type Location struct {
	Path       string
	Start, End int
}

func locationOf(span source.Span) Location { return locate(span.File, span.Range) }

func locate(path string, r source.Range) Location { return Location{path, r.Start, r.End} }

// isIn reports whether the location starts within a span, or at either end of it.
func (l Location) isIn(span source.Span) bool {
	return span.File == l.Path && !span.Empty() && span.Contains(l.Start)
}

// Text returns a file's text as UTF-8, with any byte order mark. The caller must not change it.
func (s *Snapshot) Text(path string) ([]byte, error) { return s.checked.Text(path) }

// Charts lists the folders of the charts in the workspace.
func (s *Snapshot) Charts() []string {
	s.workspace.scan()
	return s.workspace.loader.Finder.Charts(s.checked.Files)
}

func (s *Snapshot) links(path string) *instance.Links {
	s.workspace.scan()
	return s.workspace.followed.narrow(s.checked.Links(path))
}

// childrenGrace is how long the search for children may go on after its context has ended. That is
// enough for those that an earlier snapshot has found, and not for linking a large workspace's files.
const childrenGrace = 100 * time.Millisecond

// linksWithChildren is like links, and adds the releases that an app of apps renders, unless ctx ends first.
func (s *Snapshot) linksWithChildren(ctx context.Context, path string) *instance.Links {
	s.workspace.scan()
	links, _ := timelimit.Await(ctx, childrenGrace, func() *instance.Links {
		links, _ := s.checked.Nested.Links(ctx, path) // A check reports why there are none.
		return links
	})
	if links == nil {
		return s.links(path)
	}
	return s.workspace.followed.narrow(links)
}

// instances loads the releases that a file declares or feeds, one by one.
func (s *Snapshot) instances(links *instance.Links) iter.Seq[*instance.Instance] {
	return func(yield func(*instance.Instance) bool) {
		for _, r := range links.Releases {
			if !yield(s.checked.Load(links, r, instance.AllowStale)) {
				return
			}
		}
	}
}

// innermostFirst returns links with each child before its parent. The child's chart knows more of a value that is passed on.
func innermostFirst(links *instance.Links) *instance.Links {
	depth := func(r *release.Release) (n int) {
		for ; r.Parent != nil; r = r.Parent {
			n++
		}
		return n
	}
	sorted := *links
	sorted.Releases = slices.SortedStableFunc(slices.Values(links.Releases), func(a, b *release.Release) int { return depth(b) - depth(a) })
	return &sorted
}
