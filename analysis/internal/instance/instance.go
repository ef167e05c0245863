// Package instance puts a release together with its chart. An [Instance] says what
// the chart knows of a key: its default, its schema and the templates that read it.
// A [Snapshot] finds and loads the instances of a file, each of them once.
package instance

import (
	"iter"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/crds"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Input is all that Helm is given for a release, apart from its chart.
type Input struct {
	Release *release.Release
	Config  *config.Config
	Target  Target

	// Values are the layers merged. Where the chart has a use of its own for a key
	// whose value is unknown, the key is left out, so that its default stands in.
	Values values.Map
	// Unknown lists where the layers hold an unknown value.
	Unknown []values.Path
}

// Instance is a release with its chart loaded. It is immutable, and safe for concurrent use.
type Instance struct {
	Input
	Files    source.Files
	Boundary source.Boundary

	// Chart is nil if the release names none, or if LoadErr says why it is not at hand.
	// The fields below are set only with a chart.
	Chart   *charts.Chart
	LoadErr error
	// Defaults are the values that lie under the layers. Where the chart's own
	// values.yaml is itself a layer, they are those of the subcharts alone.
	Defaults *charts.Defaults

	withUnknown values.Map // the layers merged, with every unknown value

	// These are worked out on first use, as a keystroke seldom needs them all.
	index          func() *tmplindex.Index
	schemas        func() []Schema
	enabledParts   func() map[string]bool
	crds           func() *crds.Lookup
	valuesFiles    sync.Map // of *valuesFile, by *charts.Part
	aliasedSecrets struct {
		sync.Once
		spans map[source.Span]bool
	}
	written struct {
		sync.Once
		values []Value
	}
	loader *Loader
}

// Index says which values the templates read, those within values included.
func (in *Instance) Index() *tmplindex.Index { return in.index() }

// IsChartDefault reports whether the layers' value at path is the default that the
// chart's author wrote, as opposed to an override. The templates count on its key
// being there, and nothing lies under it to fall back on. Under a dependency's key, a
// chart's own values.yaml overrides that dependency's defaults like any other layer.
func (in *Instance) IsChartDefault(path values.Path) bool {
	if !in.Release.IsBareChart() {
		return false
	}
	return in.Chart == nil || !slices.ContainsFunc(in.Chart.Parts[1:], func(p *charts.Part) bool { return path.HasPrefix(p.Prefix) })
}

// HasOverrides reports whether the instance is more than a chart with its own values.yaml.
func (in *Instance) HasOverrides() bool { return !in.Release.IsBareChart() }

// SyntaxErrors yields the layers that Helm cannot read. Helm 3 never looks past a file's first document.
func (in *Instance) SyntaxErrors() iter.Seq2[*release.Layer, *yamldoc.SyntaxError] {
	return func(yield func(*release.Layer, *yamldoc.SyntaxError) bool) {
		for _, layer := range in.Release.Layers {
			isMet := layer.Syntax != nil && (layer.Syntax.Document == 0 || in.Target.Helm == release.Helm4)
			if isMet && !yield(layer, layer.Syntax) {
				return
			}
		}
	}
}

// HasSyntaxError reports whether Helm cannot read one of the layers.
func (in *Instance) HasSyntaxError() bool {
	for range in.SyntaxErrors() {
		return true
	}
	return false
}
