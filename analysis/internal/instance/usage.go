package instance

import (
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// usage says which local charts the workspace gives values to, as of one scan.
type usage struct {
	fingerprint uint64
	charts      func() map[string]bool
}

// Rescan looks at the saved files again, and returns a number that changes whenever one that matters does.
func (l *Loader) Rescan(saved source.Files) uint64 {
	fingerprint := l.Finder.Rescan(saved)
	if known := l.usage.Load(); known == nil || known.fingerprint != fingerprint {
		l.usage.Store(&usage{fingerprint, sync.OnceValue(func() map[string]bool { return l.chartsWithOverrides(saved) })})
	}
	return fingerprint
}

func (l *Loader) chartsWithOverrides(saved source.Files) map[string]bool {
	used := map[string]bool{}
	targets, _ := l.Finder.Targets(saved, l.settings.Roots) // what cannot be listed gives no values
	for _, path := range targets {
		for _, r := range l.Finder.For(saved, path).Releases {
			if len(r.Layers) > 0 && !hasDefaultsLayer(r) {
				used[r.Chart.Path] = true
			}
		}
	}
	return used
}

// IsGivenValuesElsewhere reports whether some release in the workspace overrides the chart's defaults.
// The first call after a change on disk links every file.
func (in *Instance) IsGivenValuesElsewhere() bool {
	known := in.loader.usage.Load()
	return known != nil && known.charts()[in.Release.Chart.Path]
}
