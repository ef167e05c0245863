// Package charts loads a chart with its subcharts, as Helm would but within
// limits, and keeps it for as long as its files are unchanged.
package charts

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Chart is a loaded chart without its own values.yaml, which is edited too often to be part of it.
// It is immutable and safe for concurrent use.
type Chart struct {
	ID     uint64 // is the same only for a chart that is loaded from the same files
	Path   string
	Bundle *Bundle
	Helm   *chart.Chart
	// Parts lists the chart itself and then every use of a subchart, parents first.
	Parts   []*Part
	Missing []Missing
	// Disk may keep what is derived from its files, other than values files. It is nil if one is unsaved.
	Disk *diskcache.Cache

	inputs   *inputs
	defaults atomic.Pointer[Defaults]
	derived  sync.Map
}

// Part is a chart in the place that its parent gives it.
type Part struct {
	Name   string      // as Helm names its templates: "top/charts/alias"
	Prefix values.Path // of its values
	Bundle *Bundle
	Helm   *chart.Chart // under its real name
}

// Missing is a dependency that could not be found.
type Missing struct {
	Dependency
	Prefix values.Path
}

func newChart(path string, bundle *Bundle, in *inputs, disk *diskcache.Cache) (*Chart, error) {
	top := *bundle
	top.Files = maps.Clone(bundle.Files)
	delete(top.Files, valuesFile)
	loaded, err := top.Load()
	if err != nil {
		return nil, err
	}
	// A chart that the cache has dropped keeps its ID, and with it its renders.
	id := maphash.String(stampSeed, fmt.Sprint(path, " ", in.stamp(), " ", bundle.valuesUseFiles))
	c := &Chart{ID: id, Path: path, Bundle: &top, Helm: loaded, Disk: disk, inputs: in}
	if err := c.addPart(&Part{Name: loaded.Name(), Bundle: bundle, Helm: loaded}); err != nil {
		return nil, err
	}
	return c, nil
}

// maxParts bounds charts that use one subchart under many aliases on every level.
const maxParts = 1000

// addPart records a part and its subcharts under the names that Helm gives them.
func (c *Chart) addPart(p *Part) error {
	c.Parts = append(c.Parts, p)
	if len(c.Parts) > maxParts {
		return fmt.Errorf("it has more than the limit of %d subcharts", maxParts)
	}
	declared, subcharts := p.Helm.Metadata.Dependencies, p.Helm.Dependencies()
	present := make([]Identity, len(subcharts))
	for i, sub := range subcharts {
		present[i] = Identity{Name: sub.Name(), Version: sub.Metadata.Version}
		for _, name := range namesOf(present[i], present[:i], declared) {
			if err := c.addPart(&Part{p.Name + "/charts/" + name, p.Prefix.Child(name), p.Bundle.Subcharts[i], sub}); err != nil {
				return err
			}
		}
	}
	for _, d := range declared {
		if !isProvided(d, declared, present) {
			c.Missing = append(c.Missing, Missing{dependencyOf(p.Bundle, d), p.Prefix.Child(cmp.Or(d.Alias, d.Name))})
		}
	}
	return nil
}

// namesOf returns the names that Helm gives a subchart. An entry takes the first chart that fits it.
func namesOf(sub Identity, earlier []Identity, declared []*chart.Dependency) (names []string) {
	fitsAnEntry := false
	for _, d := range declared {
		fits := func(id Identity) bool { return d.Name == id.Name && chartutil.IsCompatibleRange(d.Version, id.Version) }
		fitsAnEntry = fitsAnEntry || fits(sub)
		if fits(sub) && !slices.ContainsFunc(earlier, fits) {
			names = append(names, cmp.Or(d.Alias, d.Name))
		}
	}
	if !fitsAnEntry {
		return []string{sub.Name}
	}
	return names
}

// Title returns the chart's name and version.
func (c *Chart) Title() string { return c.Helm.Name() + " " + c.Helm.Metadata.Version }

// File returns the path and text of the file that Helm calls name, such as "top/charts/db/templates/a.yaml".
func (c *Chart) File(name string) (path string, text []byte, ok bool) {
	for _, p := range slices.Backward(c.Parts) {
		if rest, below := strings.CutPrefix(name, p.Name+"/"); below {
			text, ok = p.Bundle.Files[rest]
			return p.Bundle.PathOf(rest), text, ok
		}
	}
	return "", nil, false
}

// Derive computes a value once for the lifetime of the chart. key must be of the caller's own type.
func Derive[T any](c *Chart, key any, compute func() T) T {
	once, ok := c.derived.Load(key)
	if !ok {
		once, _ = c.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

// Index returns what the templates could do with each value. It is built on first use.
func (c *Chart) Index() *tmplindex.Index {
	type key struct{}
	return Derive(c, key{}, func() *tmplindex.Index {
		return tmplindex.Build(c.Helm, tmplindex.Storage{Disk: c.Disk, MayHoldValues: c.mayHoldValues})
	})
}

// mayHoldValues is true of any file in a chart's folder, where users keep their values under any name.
func (c *Chart) mayHoldValues(name string) bool {
	path, _, _ := c.File(name)
	return !Packed(path)
}

// Identity is what a Chart.yaml says of a chart's name and version.
type Identity struct {
	Name         string     `json:"name"`
	Version      string     `json:"version"`
	Dependencies []Identity `json:"dependencies"`
	Repository   string     `json:"repository"` // of a dependency
}

func (id Identity) isSameChart(other Identity) bool {
	return id.Name == other.Name && id.Version == other.Version
}

// Wraps reports whether the chart depends on another of its own name.
func (id Identity) Wraps() bool {
	return slices.ContainsFunc(id.Dependencies, func(d Identity) bool { return d.Name == id.Name })
}

// Peek reads a Chart.yaml for its identity, which is empty if the text is broken.
func Peek(text []byte) (id Identity) {
	_ = yaml.Unmarshal(text, &id)
	return id
}
