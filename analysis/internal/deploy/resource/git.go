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

	// ref is zero unless the source can be downloaded, and download says where to.
	ref      release.GitRef
	download release.Checkout
}

// WithoutDownload returns the source for the case that its revision cannot be worked out, or that other repositories are laid over it.
func (g GitSource) WithoutDownload() GitSource {
	return GitSource{IsOther: g.IsOther, Checkout: g.Checkout, Absence: tool.MayBeElsewhere}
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
	ref := release.GitRef{URL: url, Revision: revision}
	git := r.relateToWorkTree(ref)
	if !git.IsOther && git.Absence == tool.Fails {
		return git // the work tree is that revision
	}
	if git.download = r.Checkout(ref); git.download.Dir != "" {
		git.ref = ref
	}
	if git.IsOther {
		return git.asOther()
	}
	return git
}

func (g GitSource) asOther() GitSource {
	g.IsOther, g.Absence = true, tool.MayBeElsewhere
	if g.download.Fixed {
		g.Absence = tool.Fails
	}
	return g
}

// SourceOfChart returns the source as it holds for a chart in it. One that may be this repository
// counts as another if the work tree lacks the chart.
func (r Reader) SourceOfChart(from GitSource, path string) GitSource {
	mayBeOther := !from.IsOther && from.Checkout == "" && !from.ref.IsZero()
	if mayBeOther && r.IsElsewhere(filepath.Join(r.Root, path), from.Absence) {
		return from.asOther()
	}
	return from
}

func (r Reader) relateToWorkTree(ref release.GitRef) GitSource {
	checkout := scan.ReadCheckout(r.Files, r.Root)
	// A path that is gone from the work tree may still be in a release's tag.
	followsWorkTree := slices.Contains([]string{"", "HEAD", "main", "master", checkout.Branch}, ref.ShortRevision())
	switch {
	case len(checkout.Remotes) > 0 && !slices.ContainsFunc(checkout.Remotes, func(remote string) bool { return isSameRepository(remote, scan.NormalURL(ref.URL)) }):
		return GitSource{IsOther: true}
	case !followsWorkTree:
		return UnknownGitSource
	case len(checkout.Remotes) == 0:
		return GitSource{Absence: tool.FailsIfMisspelt}
	}
	return GitSource{Absence: tool.Fails}
}

// RootOf returns the folder from which the paths of a source start.
func (r Reader) RootOf(from GitSource) string {
	if from.IsOther && from.download.Downloaded {
		return cmp.Or(from.Checkout, from.download.Dir)
	}
	return cmp.Or(from.Checkout, r.Root)
}

// isSameRepository leaves out the host, for which ssh has aliases and a cluster has names of its own.
func isSameRepository(a, b string) bool {
	_, pathA, _ := strings.Cut(a, "/")
	_, pathB, _ := strings.Cut(b, "/")
	return pathA == pathB
}

// SetGitChart gives a release the chart at a path of a Git source. The path is "" if it is unknown.
func (r Reader) SetGitChart(rel *release.Release, from GitSource, path string) {
	from = r.SourceOfChart(from, path)
	chart := release.ChartRef{Path: filepath.Join(r.RootOf(from), path)}
	if from.IsOther && path != "" {
		rel.Git, chart.Git, chart.Name = from.ref, from.ref, strings.TrimPrefix(path, "./")
	}
	holdsNoChart := r.Files.Exists(chart.Path) && !release.IsChart(r.Files, chart.Path)
	switch {
	case from.IsOther && rel.Git.IsZero():
		tool.NotFollowed(rel, rel.ID.Declared, OtherRepository)
	case from.IsOther && !from.download.Downloaded:
		chart.Path = ""
		rel.Chart = chart
	case path == "" || holdsNoChart:
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	default:
		r.SetChart(rel, chart, from.Absence)
	}
}

// LoadFromGit is like [tool.Reader.Load], for a file below [Reader.RootOf] the source.
func (r Reader) LoadFromGit(from GitSource, file tool.ValuesFile) (layer *release.Layer) {
	name := filepath.Base(file.Path)
	switch {
	case from.IsOther && from.ref.IsZero():
		return release.UnreadLayer(file.At, name, OtherRepository)
	case !from.IsOther:
		return r.Load(file)
	case from.download.Downloaded:
		layer = r.Load(file)
	default:
		layer = release.OpaqueLayer(file.At, name)
	}
	layer.Git = from.ref
	return layer
}

// ReportMissingFolder reports a folder that is certain to be missing from a Git source.
func (r Reader) ReportMissingFolder(at source.Span, from GitSource, path string) {
	if !from.IsOther && from.Absence == tool.Fails {
		r.RequirePath(at, "the folder", filepath.Join(r.Root, path))
	}
}
