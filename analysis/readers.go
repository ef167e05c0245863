package analysis

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Reader is one of the releases that a file declares or feeds.
type Reader struct {
	// ID stays the same while the release keeps its name, namespace, instance and declaring file.
	ID       string
	Name     string // unique among the file's readers
	Chart    string // its name, as far as that is known without loading it
	Declared string // the file that declares it, if any
}

// Readers lists the releases of a file by name, without checking them. Only an app of apps needs a render.
func (s *Snapshot) Readers(ctx context.Context, path string) (readers []Reader) {
	all := s.linksWithChildren(ctx, path).Releases
	ids, bearers := readerIDs(all), map[string]int{}
	releases, names := check.NameEach(slices.DeleteFunc(slices.Clone(all), (*release.Release).IsBareChart))
	for i, r := range releases {
		reader := Reader{ID: ids[r], Name: names[i], Chart: chartName(r), Declared: r.ID.Declared.File}
		if isNameless := r.Name == "" && r.Instance == "" && reader.Declared == ""; isNameless {
			reader.Name = reader.Chart
		}
		if bearers[reader.Name]++; bearers[reader.Name] > 1 {
			reader.Name += fmt.Sprintf(" (%d)", bearers[reader.Name])
		}
		readers = append(readers, reader)
	}
	slices.SortStableFunc(readers, func(a, b Reader) int { return cmp.Compare(a.Name, b.Name) })
	return readers
}

// MayHoldValues reports whether a file has no chart, and is not plainly something other than values, as a manifest is.
func (s *Snapshot) MayHoldValues(ctx context.Context, path string) bool {
	links := s.linksWithChildren(ctx, path)
	if text, err := s.Text(path); err == nil && len(links.Releases) == 0 && len(bytes.TrimSpace(text)) == 0 {
		// A new file is judged by its name, as its author wants completion from the first key on.
		return s.workspace.loader.Snapshot(s.checked.Files.With(path, []byte("key: value\n"))).Links(path).MayHoldValues
	}
	isUnlinked := func(r *release.Release) bool { return r.Guessed && r.Chart.IsZero() }
	return links.MayHoldValues || (len(links.Releases) == 1 && isUnlinked(links.Releases[0]))
}

// Follow returns a snapshot in which a file has only the [Reader] of this ID and its children, or nil if it has no such
// reader. That narrows [Snapshot.Explain], [Snapshot.Complete], [Snapshot.Outline] and [Snapshot.Preview], and is meant for nothing else.
func (s *Snapshot) Follow(ctx context.Context, path, id string) *Snapshot {
	followed := followedReader{path, id}
	// The file's own links come first, as they need no render.
	if len(followed.narrow(s.links(path)).Releases) == 0 && len(followed.narrow(s.linksWithChildren(ctx, path)).Releases) == 0 {
		return nil
	}
	w := s.workspace
	narrowed := &Workspace{loader: w.loader, driver: w.driver, pool: w.pool, saved: w.saved, followed: followed}
	return &Snapshot{narrowed, s.checked, s.fixer}
}

// HasValuesAt reports whether at.Start lies among the values of one of its file's releases.
func (s *Snapshot) HasValuesAt(ctx context.Context, at Location) bool {
	links := s.links(at.Path)
	if s.mayFeedChildren(links) {
		links = s.linksWithChildren(ctx, at.Path)
	}
	return slices.ContainsFunc(links.Releases, func(r *release.Release) bool {
		_, hasCursor := cursorIn(r, at)
		return hasCursor || nodeAt(r, at) != nil
	})
}

// followedReader is the one release of a file that a snapshot shows. The zero value shows all.
type followedReader struct{ path, id string }

func (f followedReader) narrow(links *instance.Links) *instance.Links {
	if f.id == "" || f.path != links.Path {
		return links
	}
	narrowed, ids, kept := *links, readerIDs(links.Releases), map[release.ID]bool{}
	narrowed.Releases = nil
	for _, r := range links.Releases { // Parents come first.
		if ids[r] == f.id || (r.Parent != nil && kept[r.Parent.ID]) {
			kept[r.ID] = true
			narrowed.Releases = append(narrowed.Releases, r)
		}
	}
	return &narrowed
}

// readerIDs leaves out offsets, which edits move. Releases that are alike in all else are told apart by their order.
func readerIDs(releases []*release.Release) map[*release.Release]string {
	ids, alike := make(map[*release.Release]string, len(releases)), map[string]int{}
	for _, r := range releases {
		var identity string
		for p := r; p != nil; p = p.Parent {
			identity += fmt.Sprintf("%q %q %q %q %q", p.ID.Declared.File, p.Namespace, p.Name, p.Instance, chartName(p))
		}
		alike[identity]++
		sum := sha256.Sum256(fmt.Append(nil, identity, alike[identity]))
		ids[r] = fmt.Sprintf("%x", sum[:8])
	}
	return ids
}

func chartName(r *release.Release) string {
	if r.Chart.Name == "" && r.Chart.Path != "" {
		return filepath.Base(r.Chart.Path)
	}
	return cmp.Or(r.Chart.Name, r.ChartName)
}
