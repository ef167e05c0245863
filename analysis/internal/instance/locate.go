package instance

import (
	"errors"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type notDownloadedError struct{ ref remote.Ref }

func (e *notDownloadedError) Error() string { return e.ref.String() + " is not downloaded" }

// NotDownloaded returns the release's chart if it is a remote one that is neither in the workspace nor in a cache.
func (in *Instance) NotDownloaded() (remote.Ref, bool) {
	if err, ok := errors.AsType[*notDownloadedError](in.LoadErr); ok {
		return err.ref, true
	}
	return remote.Ref{}, false
}

// GitRefs returns the revisions of other Git repositories that the release needs, each with its place in the cache.
func (in *Instance) GitRefs() iter.Seq2[release.GitRef, release.Checkout] {
	return func(yield func(release.GitRef, release.Checkout) bool) {
		for _, ref := range in.Release.GitRefs() {
			if !yield(ref, in.loader.Downloads.Checkout(ref)) {
				return
			}
		}
	}
}

// IsDownloaded reports whether a file belongs to a downloaded Git repository.
func (s *Snapshot) IsDownloaded(path string) bool {
	dir := s.loader.Downloads.GitDir()
	return dir != "" && source.Under(dir, path)
}

// RefOf returns where a dependency is downloaded from.
func RefOf(d charts.Dependency) remote.Ref {
	return remote.Ref{Repo: d.Repository, Name: d.Name, Version: d.Version}
}

// locator finds charts and their dependencies without a download.
type locator struct {
	*Loader
	files    source.Files
	boundary source.Boundary
	sources  config.Sources
	values   values.Map // whose templates may read the chart's files
}

// load returns the chart that ref names, or nil if it names none.
func (l locator) load(ref release.ChartRef, freshness Freshness) (*charts.Chart, error) {
	if ref.IsZero() {
		return nil, nil
	}
	path := ref.Path
	if path == "" && !ref.Git.IsZero() {
		return nil, &notDownloadedError{remote.Ref{Repo: ref.Git.URL, Name: ref.Name, Version: ref.Git.ShortRevision()}}
	}
	if path == "" {
		wanted := remote.Ref{Repo: ref.Repo, Name: ref.Name, Version: ref.Version}
		if path = l.remoteChart(wanted); path == "" {
			return nil, &notDownloadedError{wanted}
		}
	}
	chart, err := l.Charts.Load(charts.Request{
		Path: path, Files: l.files, Boundary: l.boundary, Values: l.values, AllowStale: freshness == AllowStale, Disk: l.settings.Disk,
		Locate: func(d charts.Dependency) string { return l.dependency(d, path) },
	})
	if err != nil {
		return nil, unloadable(path, err)
	}
	return chart, nil
}

// dependency finds a dependency of the chart at top, or returns "".
func (l locator) dependency(d charts.Dependency, top string) string {
	folder, local := strings.CutPrefix(d.Repository, "file://")
	if !local {
		if found := l.remoteChart(RefOf(d)); found != top {
			return found
		}
		return ""
	}
	folder = release.Resolve(filepath.Dir(d.Declarer), filepath.FromSlash(folder))
	if charts.Packed(d.Declarer) || !l.boundary.Allows(l.files, folder) || l.identify(folder).Name != d.Name {
		return ""
	}
	return folder
}

// remoteChart looks for a remote chart where the user says that it is, in the caches, and then in the workspace.
func (l locator) remoteChart(ref remote.Ref) string {
	if folder, ok := l.sources.Locate(ref.Repo + "/" + ref.Name); ok && release.IsChart(l.files, folder) {
		return folder
	}
	if archive, _ := l.Downloads.Chart(ref); archive != "" {
		return archive
	}
	wanted := charts.Dependency{Name: ref.Name, Version: ref.Version}
	for _, folder := range l.Finder.Charts(l.files) {
		if !strings.HasPrefix(filepath.Base(folder), ref.Name) {
			continue
		}
		// A wrapper often has the name of the chart that it wraps.
		if id := l.identify(folder); wanted.Accepts(id) && !id.Wraps() && l.publishesTo(folder, ref.Repo) {
			return folder
		}
	}
	return ""
}

// publishesTo reports whether a Helm repository belongs to the owner of the Git repository that holds a
// folder, as https://team.github.io/charts does to github.com/team/charts. A chart's name alone proves nothing.
func (l locator) publishesTo(folder, repository string) bool {
	checkout := scan.ReadCheckout(l.files, scan.Repository(l.files, folder))
	words := strings.FieldsFunc(strings.ToLower(repository), func(r rune) bool { return strings.ContainsRune("/.:@", r) })
	return slices.ContainsFunc(checkout.Remotes, func(remote string) bool {
		owner := path.Base(path.Dir(remote))
		return slices.Contains(words, owner) || slices.Contains(words, owner+"charts")
	})
}

func (l locator) identify(folder string) charts.Identity {
	return fromFile(l.identities, l.files, filepath.Join(folder, "Chart.yaml"), charts.Peek)
}
