// Package charts loads a chart with its subcharts, as Helm would but within
// limits, and keeps it for as long as its files are unchanged.
package charts

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Chart is a loaded chart without its own values.yaml, which is edited too often to be part of it.
// It is immutable and safe for concurrent use.
type Chart struct {
	ID     uint64 // differs for every load
	Path   string
	Bundle *Bundle
	Helm   *chart.Chart
	// Parts lists the chart itself and then every use of a subchart, parents first.
	Parts   []*Part
	Missing []Missing

	inputs   inputs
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

var loads atomic.Uint64

func newChart(path string, bundle *Bundle, in inputs) (*Chart, error) {
	top := *bundle
	top.Files = make(map[string][]byte, len(bundle.Files))
	for name, data := range bundle.Files {
		if name != "values.yaml" {
			top.Files[name] = data
		}
	}
	loaded, err := top.Load()
	if err != nil {
		return nil, err
	}
	c := &Chart{ID: loads.Add(1), Path: path, Bundle: &top, Helm: loaded, inputs: in}
	return c, c.place(&Part{Name: loaded.Name(), Bundle: bundle, Helm: loaded})
}

// maxParts bounds charts that use one subchart under many aliases on every level.
const maxParts = 1000

// place records a part and its subcharts under the names that Helm gives them.
func (c *Chart) place(p *Part) error {
	if c.Parts = append(c.Parts, p); len(c.Parts) > maxParts {
		return fmt.Errorf("it has more than the limit of %d subcharts", maxParts)
	}
	declared, subcharts := p.Helm.Metadata.Dependencies, p.Helm.Dependencies()
	for i, sub := range subcharts {
		var names []string
		for _, d := range declared {
			if d.Name == sub.Name() && chartutil.IsCompatibleRange(d.Version, sub.Metadata.Version) {
				names = append(names, cmp.Or(d.Alias, d.Name))
			}
		}
		if names == nil {
			names = []string{sub.Name()}
		}
		for _, name := range names {
			if err := c.place(&Part{p.Name + "/charts/" + name, p.Prefix.Child(name), p.Bundle.Subcharts[i], sub}); err != nil {
				return err
			}
		}
	}
	for _, d := range declared {
		if !slices.ContainsFunc(subcharts, func(sub *chart.Chart) bool { return sub.Name() == d.Name }) {
			c.Missing = append(c.Missing, Missing{dependencyOf(p.Bundle, d), p.Prefix.Child(cmp.Or(d.Alias, d.Name))})
		}
	}
	return nil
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
	return Derive(c, key{}, func() *tmplindex.Index { return tmplindex.Build(c.Helm) })
}

// Identity is what a Chart.yaml says of a chart's name and version.
type Identity struct {
	Name         string     `json:"name"`
	Version      string     `json:"version"`
	Dependencies []Identity `json:"dependencies"`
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

// Defaults is one version of a chart's own values.yaml.
type Defaults struct {
	Text []byte
	Own  values.Map
	// All also has the defaults of every subchart, enabled or not.
	All values.Map
}

// Defaults reads the chart's values.yaml as it is now.
func (c *Chart) Defaults(files source.Files, boundary source.Boundary) (*Defaults, error) {
	text := c.Parts[0].Bundle.Files["values.yaml"]
	if !Packed(c.Bundle.Origin) {
		var err error
		if text, err = readDefaults(files, c.Path, boundary); err != nil {
			return nil, err
		}
	}
	if last := c.defaults.Load(); last != nil && bytes.Equal(last.Text, text) {
		return last, nil
	}
	own, err := chartutil.ReadValues(text)
	if err != nil {
		return nil, fmt.Errorf("values.yaml: %w", err)
	}
	d := &Defaults{Text: text, Own: own, All: values.Merge(c.WithoutDefaults().All, own)}
	c.defaults.Store(d)
	return d, nil
}

// WithoutDefaults returns the defaults that the subcharts alone provide.
// Against these, the chart's own values.yaml can be checked like any override.
func (c *Chart) WithoutDefaults() *Defaults {
	type key struct{}
	return Derive(c, key{}, func() *Defaults {
		all := values.Map{}
		for _, p := range slices.Backward(c.Parts[1:]) {
			own := values.Merge(nil, p.Helm.Values)
			all = values.Merge(all, values.Apply(nil, values.SetTo(p.Prefix, own)))
		}
		return &Defaults{All: all}
	})
}
