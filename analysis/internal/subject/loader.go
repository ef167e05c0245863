package subject

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/reads"
	"github.com/valuesls/valuesls/analysis/internal/releases"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Settings are the user's choices that outrank .valuesls.yaml.
type Settings struct {
	KubeVersion string
	HelmVersion int
	CRDs        []string
}

// Loader makes subjects, and keeps what they share. It is safe for concurrent use.
type Loader struct {
	Settings  Settings
	Finder    *releases.Finder
	Downloads *remote.Cache
	Store     *charts.Store
	Bench     *probe.Bench

	identities perFile[charts.Identity]
	crds       perFile[[]*kube.CRD]
}

// NotDownloadedError reports a remote chart that is neither in the workspace nor in a cache.
type NotDownloadedError struct{ Ref remote.Ref }

func (e *NotDownloadedError) Error() string { return e.Ref.String() + " is not downloaded" }

// defaultName is short, so that it makes no name too long.
const defaultName = "release"

// Load prepares a release that the file at path declares or feeds. If loaded is
// not nil, it is called as soon as a render could start, ahead of the slower preparations.
func (l *Loader) Load(files source.Files, path string, release *releases.Release, settings *config.Config, loaded func(*probe.Lab)) *Subject {
	s := &Subject{Release: release, Files: files, Target: render.Target{
		Name:        cmp.Or(release.Name, defaultName),
		Namespace:   cmp.Or(release.Namespace, "default"),
		KubeVersion: cmp.Or(l.Settings.KubeVersion, release.KubeVersion, settings.KubeVersion, kube.Version),
		Helm:        cmp.Or(l.Settings.HelmVersion, release.HelmVersion, settings.HelmVersion, 3),
	}}
	s.Values = release.Values(s.Target.Helm)
	if release.Chart == (releases.ChartRef{}) {
		return s
	}
	s.Boundary = l.Finder.Boundary(path)
	chart, defaults, err := l.chart(files, release, s.Boundary)
	if err != nil {
		s.Trouble = err
		return s
	}
	if release.OwnDefaults && s.Target.Helm >= 4 {
		s.Values = render.WithoutNulls(s.Values)
	}
	s.Chart, s.Defaults = chart, defaults
	s.Lab = l.Bench.NewLab(probe.Setup{
		Chart: chart, Defaults: defaults, Target: s.Target, Values: s.Values, OwnDefaults: release.OwnDefaults,
		CRDs: func() []*kube.CRD { return l.outsideCRDs(settings) },
	})
	if loaded != nil {
		loaded(s.Lab)
	}
	s.Index = IndexOf(chart).With(defaults.Own, s.Values)
	s.Lab.Index = s.Index
	s.Schemas = l.schemas(files, chart, settings, s.Boundary)
	return s
}

// IndexOf returns the read index of a chart.
func IndexOf(c *charts.Chart) *reads.Index {
	type key struct{}
	return charts.Derive(c, key{}, func() *reads.Index { return reads.Build(c.Helm) })
}

func (l *Loader) chart(files source.Files, release *releases.Release, boundary source.Boundary) (*charts.Chart, *charts.Defaults, error) {
	path := release.Chart.Path
	if path == "" {
		ref := remote.Ref{Repo: release.Chart.Repo, Name: release.Chart.Name, Version: release.Chart.Version}
		if path = l.locate(ref); path == "" {
			return nil, nil, &NotDownloadedError{ref}
		}
	}
	chart, err := l.Chart(files, path, boundary)
	if err != nil {
		return nil, nil, fmt.Errorf("the chart %s cannot be loaded: %w", filepath.Base(path), err)
	}
	if release.OwnDefaults {
		return chart, chart.WithoutDefaults(), nil
	}
	defaults, err := chart.Defaults(files, boundary)
	if err != nil {
		return nil, nil, fmt.Errorf("the chart %s cannot be loaded: %w", filepath.Base(path), err)
	}
	return chart, defaults, nil
}

// Chart loads the chart at path, with the dependencies that can be found without a download.
func (l *Loader) Chart(files source.Files, path string, boundary source.Boundary) (*charts.Chart, error) {
	return l.Store.Load(charts.Request{Path: path, Files: files, Boundary: boundary, Locate: func(d charts.Dependency) string {
		folder, local := strings.CutPrefix(d.Repository, "file://")
		if !local {
			if found := l.locate(RefOf(d)); found != path {
				return found
			}
			return ""
		}
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(d.Declarer), filepath.FromSlash(folder))
		}
		if charts.Packed(d.Declarer) || !boundary.Allows(folder) || l.identify(folder).Name != d.Name {
			return ""
		}
		return folder
	}})
}

// RefOf returns where a dependency is downloaded from.
func RefOf(d charts.Dependency) remote.Ref {
	return remote.Ref{Repo: d.Repository, Name: d.Name, Version: d.Version}
}

// locate looks for a remote chart in the workspace, and then in the caches.
func (l *Loader) locate(ref remote.Ref) string {
	wanted := charts.Dependency{Name: ref.Name, Version: ref.Version}
	for _, folder := range l.Finder.Charts() {
		// A wrapper often has the name of the chart that it wraps, so the name alone proves nothing.
		if ref.Version != "" && strings.HasPrefix(filepath.Base(folder), ref.Name) {
			if id := l.identify(folder); wanted.Accepts(id) && !id.Wraps() {
				return folder
			}
		}
	}
	path, _ := l.Downloads.Chart(ref)
	return path
}

func (l *Loader) identify(folder string) charts.Identity {
	return l.identities.get(filepath.Join(folder, "Chart.yaml"), charts.Peek)
}

func (l *Loader) outsideCRDs(settings *config.Config) (crds []*kube.CRD) {
	var paths []string
	for _, root := range slices.Concat(l.Settings.CRDs, settings.CRDs) {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	for _, path := range append(paths, l.Finder.CRDFiles()...) {
		crds = append(crds, l.crds.get(path, func(text []byte) []*kube.CRD { return kube.ScanCRDs(text, path) })...)
	}
	return crds
}
