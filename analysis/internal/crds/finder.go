// Package crds finds the CRD that judges a custom resource, and the APIs that a repository adds to its clusters.
// It looks at nothing until a release needs it, and runs no template.
//
//   - release.go has the order in which a release looks for a CRD.
//   - finder.go lists the files of the workspace, survey.go those of the cache, and file.go reads the CRDs in one.
//   - installed.go says which of them the repository installs.
package crds

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Finder holds what the releases of a workspace share. It is safe for concurrent use.
type Finder struct {
	workspace *deploy.Finder
	downloads *remote.Cache
	disk      *diskcache.Cache

	files  sync.Map // of *file, by path
	loaded *cache.Table[loadKey, []*kube.CRD]

	listing sync.Mutex
	listed  *[]*file // the workspace's files with CRDs; nil until a release has asked
	changes uint64   // counts the scans that found them changed
	current atomic.Pointer[survey]
}

// NewFinder returns a finder for the charts of a workspace and a cache.
func NewFinder(workspace *deploy.Finder, downloads *remote.Cache, disk *diskcache.Cache) *Finder {
	return &Finder{workspace: workspace, downloads: downloads, disk: disk, loaded: cache.NewTable[loadKey, []*kube.CRD]()}
}

// Rescan looks again at the workspace's files with CRDs, if any release has needed them.
// It returns a number that changes whenever they do.
func (f *Finder) Rescan(saved source.Files) uint64 {
	f.listing.Lock()
	defer f.listing.Unlock()
	if f.listed != nil {
		if now := f.listWorkspace(saved); !slices.Equal(now, *f.listed) {
			f.listed = &now
			f.changes++
		}
	}
	return f.changes
}

func (f *Finder) inWorkspace(saved source.Files) []*file {
	f.listing.Lock()
	defer f.listing.Unlock()
	if f.listed == nil {
		f.listed = new(f.listWorkspace(saved))
	}
	return *f.listed
}

func (f *Finder) listWorkspace(saved source.Files) []*file {
	paths := slices.Concat(f.workspace.CRDFiles(saved), newestOfEach(f.workspace.Archives(saved)))
	for _, chart := range f.workspace.Charts(saved) {
		entries, _ := saved.ReadDir(chart) // unlike a path, an entry tells a folder from a link out of the workspace
		for _, entry := range entries {
			switch folder := filepath.Join(chart, entry.Name); {
			case entry.Type.IsDir() && entry.Name == "templates":
				paths = slices.AppendSeq(paths, saved.Walk(folder))
			case entry.Type.IsDir() && entry.Name == "charts": // Git often ignores the archives there
				paths = append(paths, archivesIn(saved, folder)...)
			}
		}
	}
	slices.Sort(paths)
	return f.index(saved, slices.Compact(paths))
}

func archivesIn(files source.Files, folder string) (paths []string) {
	entries, _ := files.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type.IsRegular() && isArchive(entry.Name) {
			paths = append(paths, filepath.Join(folder, entry.Name))
		}
	}
	return paths
}

var archiveName = lazyregexp.New(`^(.*?)(v?\d+\.\d+\.\d+.*)\.tgz$`)

// newestOfEach keeps one archive for each chart in each folder, where there may be hundreds of versions.
func newestOfEach(archives []string) []string {
	paths, versions := map[string]string{}, map[string]*semver.Version{}
	for _, path := range archives {
		chart, version := path, &semver.Version{}
		if parts := archiveName.FindStringSubmatch(filepath.Base(path)); parts != nil {
			if parsed, err := semver.NewVersion(parts[2]); err == nil {
				chart, version = filepath.Join(filepath.Dir(path), parts[1]), parsed
			}
		}
		if versions[chart] == nil || version.GreaterThan(versions[chart]) {
			paths[chart], versions[chart] = path, version
		}
	}
	return slices.Sorted(maps.Values(paths))
}
