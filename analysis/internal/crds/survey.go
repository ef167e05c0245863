package crds

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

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

	downloaded func() []string // the newest archive of each chart
	pins       func() []pin
	byGroup    sync.Map // of func() []*file among those archives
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
	s.downloaded = sync.OnceValue(func() []string { return newestOfEach(f.downloads.Archives()) })
	s.pins = sync.OnceValue(func() []pin { return s.findPins(scan.Deployed()) })
	if !f.current.CompareAndSwap(last, s) {
		return f.survey(saved, scan)
	}
	return s
}

// NoteDownloads records in the cache which groups each chart has CRDs for.
func (f *Finder) NoteDownloads() {
	f.downloads.NoteGroups(func(archive string) (groups []string) {
		for _, file := range f.index(source.Files{}, []string{archive}) {
			for _, e := range file.entries {
				groups = append(groups, e.Group)
			}
		}
		slices.Sort(groups)
		return slices.Compact(groups)
	})
}

// downloadedWith returns the newest version of each downloaded chart that has CRDs of a group.
func (s *survey) downloadedWith(group string) []*file {
	once, _ := s.byGroup.LoadOrStore(group, sync.OnceValue(func() []*file {
		archives := slices.DeleteFunc(slices.Clone(s.downloaded()), func(archive string) bool {
			groups, known := s.downloads.Groups(archive)
			return known && !slices.Contains(groups, group)
		})
		return slices.DeleteFunc(s.index(s.saved, archives), func(f *file) bool { return !f.hasGroup(group) })
	}))
	return once.(func() []*file)()
}

// pinsFor spares linking the whole workspace for a group that no download has.
func (s *survey) pinsFor(group string) []pin {
	if s.downloads.HasCheckouts() || len(s.downloadedWith(group)) > 0 {
		return s.pins()
	}
	return nil
}

func (s *survey) findPins(deployed []release.ChartRef) (pins []pin) {
	add := func(dependent string, paths ...string) {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			groups, known := s.downloads.Groups(path)
			return known && len(groups) == 0
		})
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
