// Package crds finds the CRD that judges a custom resource, and the APIs that a repository adds to its clusters.
// It looks at nothing until a release needs it, and runs no template.
//
//   - release.go has the order in which a release looks for a CRD.
//   - finder.go lists the files of the workspace and the cache, and file.go reads the CRDs in one.
//   - installed.go says which of them the repository installs.
package crds

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Finder holds what the releases of a workspace share. It is safe for concurrent use.
type Finder struct {
	workspace *deploy.Finder
	downloads *remote.Cache

	files  sync.Map // of *file, by path
	loaded *cache.Table[loadKey, []*kube.CRD]

	listing sync.Mutex
	listed  *[]*file // the workspace's files with CRDs; nil until a release has asked
	changes uint64   // counts the scans that found them changed
	current atomic.Pointer[survey]
}

// NewFinder returns a finder for the charts of a workspace and a cache.
func NewFinder(workspace *deploy.Finder, downloads *remote.Cache) *Finder {
	return &Finder{workspace: workspace, downloads: downloads, loaded: cache.NewTable[loadKey, []*kube.CRD]()}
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

var archiveName = regexp.MustCompile(`^(.*?)(v?\d+\.\d+\.\d+.*)\.tgz$`)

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

// Scan is one state of the workspace's saved files.
type Scan struct {
	Fingerprint uint64
	// Deployed lists the charts that the workspace's releases name. It links every file.
	Deployed func() []release.ChartRef
}

// A survey is the files with CRDs as of one scan and one state of the cache. Each part is worked out on first use.
type survey struct {
	*Finder
	saved       source.Files
	fingerprint uint64
	stamp       int64

	downloaded func() []*file // the newest version of each chart
	pins       func() []pin
	installed  sync.Map // of func() []installed, by group
}

// A pin is a file of a downloaded chart that the repository names.
type pin struct {
	*file
	// dependent is the folder of the chart that depends on it, or "" if a release names it.
	dependent string
}

func (f *Finder) survey(saved source.Files, scan Scan) *survey {
	stamp := f.downloads.Stamp()
	last := f.current.Load()
	if last != nil && last.fingerprint == scan.Fingerprint && last.stamp == stamp {
		return last
	}
	s := &survey{Finder: f, saved: saved, fingerprint: scan.Fingerprint, stamp: stamp}
	s.downloaded = sync.OnceValue(func() []*file { return f.index(saved, newestOfEach(f.downloads.Archives())) })
	s.pins = sync.OnceValue(func() []pin { return s.findPins(scan.Deployed()) })
	if !f.current.CompareAndSwap(last, s) {
		return f.survey(saved, scan)
	}
	return s
}

// pinsFor spares linking the whole workspace for a group that no download has.
func (s *survey) pinsFor(group string) []pin {
	if s.downloads.HasCheckouts() || slices.ContainsFunc(s.downloaded(), func(f *file) bool { return f.hasGroup(group) }) {
		return s.pins()
	}
	return nil
}

func (s *survey) findPins(deployed []release.ChartRef) (pins []pin) {
	add := func(dependent string, paths ...string) {
		for _, file := range s.index(s.saved, paths) {
			pins = append(pins, pin{file, dependent})
		}
	}
	addRemote := func(dependent string, ref remote.Ref) {
		if archive, ok := s.downloads.Chart(ref); ok {
			add(dependent, archive)
		}
	}
	for _, ref := range deployed {
		switch {
		case ref.Path == "" && ref.Git.IsZero():
			addRemote("", remote.Ref{Repo: ref.Repo, Name: ref.Name, Version: ref.Version})
		case ref.Path != "" && !ref.Git.IsZero():
			add("", slices.DeleteFunc(slices.Collect(s.saved.Walk(ref.Path)), func(path string) bool { return !isManifest(path) && !isArchive(path) })...)
		}
	}
	for _, chart := range s.workspace.Charts(s.saved) {
		for _, d := range s.surveyChart(chart).Dependencies() {
			if d.Fetchable() {
				addRemote(chart, remote.Ref{Repo: d.Repository, Name: d.Name, Version: d.Version})
			}
		}
	}
	return pins
}

func (s *survey) surveyChart(folder string) *charts.Bundle {
	return charts.Survey(s.saved, folder, s.workspace.Boundary(s.saved, filepath.Join(folder, "Chart.yaml")))
}
