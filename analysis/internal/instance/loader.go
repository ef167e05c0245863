package instance

import (
	"fmt"
	"hash/maphash"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/crds"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Settings are the user's choices that outrank .valuesls.yaml.
type Settings struct {
	Roots       []string // the workspace's folders
	KubeVersion string
	HelmVersion int
	APIVersions []string
	CRDs        []string
	Sources     config.Sources
	Disk        *diskcache.Cache // nil keeps nothing between runs
}

// Loader holds what the snapshots of a workspace share. It is safe for concurrent use.
type Loader struct {
	Finder    *deploy.Finder
	Downloads *remote.Cache
	Charts    *charts.Store
	CRDs      *crds.Finder

	settings    Settings
	usage       atomic.Pointer[usage]
	keys        keySurvey
	seed        maphash.Seed
	identities  *cache.Table[fileVersion, charts.Identity]
	siblings    *cache.Table[fileVersion, any] // the values of the files beside a guessed one
	schemas     *cache.Table[schemaKey, compiledSchema]
	valuesFiles *cache.Table[uint64, *valuesFile] // by content
}

// NewLoader returns a loader for the releases that finder finds.
func NewLoader(finder *deploy.Finder, settings Settings) *Loader {
	downloads := remote.Open("")
	return &Loader{
		Finder: finder, Downloads: downloads, Charts: charts.NewStore(),
		settings:    settings,
		seed:        maphash.MakeSeed(),
		identities:  cache.NewTable[fileVersion, charts.Identity](),
		siblings:    cache.NewTable[fileVersion, any](),
		CRDs:        crds.NewFinder(finder, downloads, settings.Disk),
		schemas:     cache.NewTable[schemaKey, compiledSchema](),
		valuesFiles: cache.NewTable[uint64, *valuesFile](),
	}
}

// Fork returns a loader for another version of the same workspace. It starts from what is known of the files that both have.
func (l *Loader) Fork() *Loader {
	fork := NewLoader(l.Finder.Fork(), l.settings)
	fork.Charts = l.Charts.Fork()
	fork.seed, fork.identities, fork.schemas, fork.valuesFiles = l.seed, l.identities, l.schemas, l.valuesFiles
	return fork
}

// Nearby returns a loader that can be used at once for the files in dir. It knows of no release that is
// declared further away than [deploy.Finder.Nearby] looks, and of no app of apps.
func (l *Loader) Nearby(dir string) *Loader {
	settings := l.settings
	settings.Roots = nil // so that no survey reads them
	nearby := NewLoader(l.Finder.Nearby(dir), settings)
	nearby.seed, nearby.identities, nearby.schemas, nearby.valuesFiles = l.seed, l.identities, l.schemas, l.valuesFiles
	nearby.usage.Store(&usage{charts: func() map[string]chartUsage { return nil }, parents: func() map[string]bool { return nil }})
	return nearby
}

// input returns what Helm is given for a release.
func (l *Loader) input(r *release.Release, c *config.Config) Input {
	target := l.target(r, c)
	return Input{Release: r, Config: c, Target: target, Values: r.Values(target.Helm), Unknown: r.UnknownPaths()}
}

// setChart completes an instance that nobody else has seen yet.
func (in *Instance) setChart(chart *charts.Chart) error {
	switch {
	case in.Release.IsBareChart():
		in.Defaults = chart.WithoutDefaults()
		if in.Target.Helm == release.Helm4 {
			in.Values = render.AsHelm4Defaults(in.Values)
		}
	case in.Release.ReplacesDefaults:
		in.Defaults = chart.WithoutDefaults()
	default:
		defaults, err := chart.Defaults(in.Files, in.Boundary, in.Target.Helm)
		if err != nil {
			return unloadable(chart.Path, err)
		}
		in.Defaults = defaults
	}
	in.Chart = chart
	in.withUnknown = in.Values
	in.index = sync.OnceValue(func() *tmplindex.Index { return chart.Index().With(in.Defaults.Own, in.withUnknown) })
	in.Values = values.WithoutUnknownAt(in.Values, in.isUsedByName)
	in.schemas = sync.OnceValue(in.loadSchemas)
	in.enabledParts = sync.OnceValue(in.findEnabledParts)
	in.crds = sync.OnceValue(in.loadCRDs)
	return nil
}

func unloadable(path string, err error) error {
	return fmt.Errorf("the chart %s cannot be loaded: %w", filepath.Base(path), err)
}

type fileVersion struct {
	path    string
	version uint64
}

// fromFile returns what derive makes of a file, and keeps that until the file
// changes. It returns the zero value for a file that cannot be read.
func fromFile[T any](table *cache.Table[fileVersion, T], files source.Files, path string, derive func(text []byte) T) (value T) {
	info, err := files.Stat(path)
	if err != nil {
		return value
	}
	return table.GetOrCompute(fileVersion{path, info.Version}, func() (T, int) {
		if text, err := files.Read(path); err == nil {
			return derive(text), len(text)
		}
		return value, 0
	})
}
