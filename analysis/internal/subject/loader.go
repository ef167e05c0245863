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
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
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
	Finder    *deploy.Finder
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

// Request names a release that the file at Path declares or feeds.
type Request struct {
	Files    source.Files
	Path     string
	Release  *model.Release
	Settings *config.Config
	// Prefetch is set for a full check. It is called whenever a render could start ahead of the
	// remaining preparations. Without it the chart may be as it was on disk a moment ago.
	Prefetch func(*probe.Lab)
}

// Load prepares a release.
func (l *Loader) Load(r Request) *Subject {
	files, release, settings := r.Files, r.Release, r.Settings
	s := &Subject{Release: release, Files: files, Target: render.Target{
		Name:        cmp.Or(release.Name, defaultName),
		Namespace:   cmp.Or(release.Namespace, "default"),
		KubeVersion: cmp.Or(l.Settings.KubeVersion, release.KubeVersion, settings.KubeVersion, kube.Version),
		Helm:        cmp.Or(l.Settings.HelmVersion, release.HelmVersion, settings.HelmVersion, 3),
	}}
	s.Values = values.ReplaceUnknown(values.WithoutUnknown(release.Values(s.Target.Helm)), "valuesls-unknown")
	if release.Chart == (model.ChartRef{}) {
		return s
	}
	s.Boundary = l.Finder.Boundary(files, r.Path)
	chart, defaults, err := l.chart(r, s.Values, s.Boundary)
	if err != nil {
		s.Trouble = err
		return s
	}
	if ownDefaults(release) && s.Target.Helm >= 4 {
		s.Values = render.WithoutNulls(s.Values)
	}
	s.Chart, s.Defaults = chart, defaults
	opaque := release.HasOpaqueLayer()
	s.Lab = l.Bench.NewLab(probe.Setup{
		Chart: chart, Defaults: defaults, Target: s.Target, Values: s.Values, OwnDefaults: ownDefaults(release), Opaque: opaque,
		CRDs: func() []*kube.CRD { return l.outsideCRDs(settings) },
	})
	if r.Prefetch != nil {
		r.Prefetch(s.Lab)
	}
	s.Index = indexOf(chart).With(defaults.Own, s.Values)
	if s.Lab.Index = s.Index; r.Prefetch != nil {
		r.Prefetch(s.Lab)
	}
	s.Schemas = l.schemas(files, chart, settings, s.Boundary)
	return s
}

func indexOf(c *charts.Chart) *tmplindex.Index {
	type key struct{}
	return charts.Derive(c, key{}, func() *tmplindex.Index { return tmplindex.Build(c.Helm) })
}

func (l *Loader) chart(r Request, user values.Map, boundary source.Boundary) (*charts.Chart, *charts.Defaults, error) {
	release, path := r.Release, r.Release.Chart.Path
	if path == "" {
		ref := remote.Ref{Repo: release.Chart.Repo, Name: release.Chart.Name, Version: release.Chart.Version}
		if path = l.locate(ref); path == "" {
			return nil, nil, &NotDownloadedError{ref}
		}
	}
	chart, err := l.Store.Load(charts.Request{
		Path: path, Files: r.Files, Boundary: boundary, Values: user, AllowStale: r.Prefetch == nil,
		Locate: func(d charts.Dependency) string { return l.locateDependency(d, path, boundary) },
	})
	var defaults *charts.Defaults
	if err == nil && ownDefaults(release) {
		defaults = chart.WithoutDefaults()
	} else if err == nil {
		defaults, err = chart.Defaults(r.Files, boundary)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the chart %s cannot be loaded: %w", filepath.Base(path), err)
	}
	return chart, defaults, nil
}

// locateDependency finds a dependency of the chart at top without a download, or returns "".
func (l *Loader) locateDependency(d charts.Dependency, top string, boundary source.Boundary) string {
	folder, local := strings.CutPrefix(d.Repository, "file://")
	if !local {
		if found := l.locate(RefOf(d)); found != top {
			return found
		}
		return ""
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(filepath.Dir(d.Declarer), filepath.FromSlash(folder))
	}
	if charts.Packed(d.Declarer) || !boundary.Allows(source.Files{}, folder) || l.identify(folder).Name != d.Name {
		return ""
	}
	return folder
}

// RefOf returns where a dependency is downloaded from.
func RefOf(d charts.Dependency) remote.Ref {
	return remote.Ref{Repo: d.Repository, Name: d.Name, Version: d.Version}
}

// locate looks for a remote chart in the workspace, and then in the caches.
func (l *Loader) locate(ref remote.Ref) string {
	wanted := charts.Dependency{Name: ref.Name, Version: ref.Version}
	for _, folder := range l.Finder.Charts(source.Files{}) {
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
	for _, path := range append(paths, l.Finder.CRDFiles(source.Files{})...) {
		crds = append(crds, l.crds.get(path, func(text []byte) []*kube.CRD { return kube.ScanCRDs(text, path) })...)
	}
	return crds
}
