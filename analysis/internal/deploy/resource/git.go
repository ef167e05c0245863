package resource

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// OtherRepository is why a chart or a values file of another Git repository is not read.
var OtherRepository = &values.Cause{Name: "file in another Git repository", Cure: "name a checkout of it with --source URL=PATH, or under sources in .valuesls.yaml"}

// GitSource says how a Git source relates to the repository of the file that names it.
type GitSource struct {
	// IsOther reports that the Git remotes show it to be another repository.
	IsOther bool
	// Checkout is the folder that the user has given for it, or "".
	Checkout string
	// Absence says what it means if a path of the source is not in this repository.
	Absence tool.Absence
}

// UnknownGitSource is one whose URL cannot be worked out.
var UnknownGitSource = GitSource{Absence: tool.MayBeElsewhere}

// GitSource describes the source with a URL, which is "" if unknown, and a revision, which is "" for the default branch.
func (r Reader) GitSource(url, revision string) GitSource {
	if url == "" {
		return UnknownGitSource
	}
	if dir, ok := r.LocalSource(url); ok {
		return GitSource{Checkout: dir, Absence: tool.MayBeElsewhere} // the folder may hold another revision
	}
	checkout := scan.ReadCheckout(r.Files, r.Root)
	// A path that is gone from the work tree may still be in a release's tag.
	followsWorkTree := slices.Contains([]string{"", "HEAD", "main", "master", checkout.Branch}, revision)
	switch {
	case len(checkout.Remotes) > 0 && !slices.ContainsFunc(checkout.Remotes, func(remote string) bool { return isSameRepository(remote, scan.NormalURL(url)) }):
		return GitSource{IsOther: true}
	case !followsWorkTree:
		return UnknownGitSource
	case len(checkout.Remotes) == 0:
		return GitSource{Absence: tool.FailsIfMisspelt}
	}
	return GitSource{Absence: tool.Fails}
}

// RootOf returns the folder from which the paths of a source start.
func (r Reader) RootOf(from GitSource) string { return cmp.Or(from.Checkout, r.Root) }

// isSameRepository leaves out the host, for which ssh has aliases and a cluster has names of its own.
func isSameRepository(a, b string) bool {
	_, pathA, _ := strings.Cut(a, "/")
	_, pathB, _ := strings.Cut(b, "/")
	return pathA == pathB
}

// SetGitChart gives a release the chart at a path of a Git source. The path is "" if it is unknown.
func (r Reader) SetGitChart(rel *release.Release, from GitSource, path string) {
	dir := filepath.Join(r.RootOf(from), path)
	holdsNoChart := r.Files.Exists(dir) && !release.IsChart(r.Files, dir)
	switch {
	case from.IsOther:
		tool.NotFollowed(rel, rel.ID.Declared, OtherRepository)
	case path == "" || holdsNoChart:
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	default:
		r.SetChart(rel, release.ChartRef{Path: dir}, from.Absence)
	}
}

// ReportMissingFolder reports a folder that is certain to be missing from a Git source.
func (r Reader) ReportMissingFolder(at source.Span, from GitSource, path string) {
	if !from.IsOther && from.Absence == tool.Fails {
		r.RequirePath(at, "the folder", filepath.Join(r.Root, path))
	}
}
