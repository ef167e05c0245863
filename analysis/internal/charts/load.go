package charts

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// inputs records everything that a chart was made from.
type inputs struct {
	listings []*listing
	located  map[Dependency]string
	// readsValuesFiles reports that a template may fetch a values file through .Files.
	readsValuesFiles bool
}

func (in *inputs) unchanged(r Request) bool {
	for dependency, at := range in.located {
		if r.Locate(dependency) != at {
			return false
		}
	}
	return in.sameBuffers(r.Files) && !slices.ContainsFunc(in.listings, func(then *listing) bool {
		now, err := list(r.Files, then.path, r.Boundary, then.everything, then)
		return err != nil || !then.same(now, in.matters)
	})
}

func (in *inputs) sameBuffers(files source.Files) bool {
	return !slices.ContainsFunc(in.listings, func(then *listing) bool {
		return !maps.EqualFunc(then.buffers, buffersIn(files, then.path), bytes.Equal)
	})
}

// matters leaves out the overrides beside a chart, so that saving one reloads nothing.
func (in *inputs) matters(name string) bool {
	override := strings.HasPrefix(name, "ci/") || path.Ext(name) == ".tf" || path.Dir(name) == "." && strings.Contains(name, "values")
	return structural(name) || in.readsValuesFiles || !override
}

type loading struct {
	Request
	inputs
	budget
}

func load(r Request) (*Chart, error) {
	l := &loading{Request: r, inputs: inputs{located: map[Dependency]string{}}}
	bundle, err := l.read(r.Path, 0)
	if err != nil {
		return nil, err
	}
	return newChart(r.Path, bundle, l.inputs)
}

// read loads a folder or archive, and the dependencies that it lacks.
func (l *loading) read(at string, depth int) (*Bundle, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	found, bundle, err := l.readStructural(at, depth)
	if err != nil {
		return nil, err
	}
	if err := l.complete(bundle, depth); err != nil {
		return nil, err
	}
	if mentions(bundle, ".Files") && bundle.Origin == at {
		l.readsValuesFiles = l.readsValuesFiles || mentions(bundle, `.Files.Get "values`) || mentions(bundle, `.Files.Glob "values`)
		if found, err = list(l.Files, at, l.Boundary, true, found); err != nil {
			return nil, err
		}
		others := &listing{path: at, entries: slices.DeleteFunc(slices.Clone(found.entries), func(e entry) bool { return structural(e.name) })}
		extra, err := others.read(&l.budget, depth)
		if err != nil {
			return nil, err
		}
		maps.Copy(bundle.Files, extra.Files)
	}
	l.listings = append(l.listings, found)
	return bundle, nil
}

func (l *loading) readStructural(at string, depth int) (*listing, *Bundle, error) {
	found, err := list(l.Files, at, l.Boundary, false, nil)
	if err != nil {
		return nil, nil, err
	}
	bundle, err := found.read(&l.budget, depth)
	if err != nil || depth == 0 || bundle.Origin != at {
		return found, bundle, err
	}
	// Only the top chart's defaults are read apart.
	bundle.Files["values.yaml"], err = readDefaults(l.Files, at, l.Boundary)
	return found, bundle, err
}

func readDefaults(files source.Files, dir string, boundary source.Boundary) ([]byte, error) {
	file := filepath.Join(dir, "values.yaml")
	if !boundary.Allows(files, file) {
		return nil, errors.New("values.yaml links to a place outside the workspace")
	}
	text, err := files.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// complete adds the dependencies that are declared but absent, where they can be found elsewhere.
func (l *loading) complete(bundle *Bundle, depth int) error {
	declared, err := bundle.metadata()
	if err != nil {
		return err
	}
	var present []string
	for _, sub := range bundle.Subcharts {
		present = append(present, Peek(sub.Files["Chart.yaml"]).Name)
		if err := l.complete(sub, depth+1); err != nil {
			return err
		}
	}
	for _, d := range declared.Dependencies {
		if slices.Contains(present, d.Name) {
			continue
		}
		wanted := dependencyOf(bundle, d)
		at := l.Locate(wanted)
		if l.located[wanted] = at; at == "" {
			continue
		}
		sub, err := l.read(at, depth+1)
		if err != nil {
			return err
		}
		present = append(present, d.Name)
		bundle.Subcharts = append(bundle.Subcharts, sub)
	}
	return nil
}

func dependencyOf(bundle *Bundle, d *chart.Dependency) Dependency {
	declarer := "Chart.yaml"
	if bundle.Files["requirements.yaml"] != nil {
		declarer = "requirements.yaml"
	}
	return Dependency{Name: d.Name, Version: d.Version, Repository: d.Repository, Declarer: bundle.PathOf(declarer)}
}

// Accepts reports whether a chart with this identity satisfies the dependency.
func (d Dependency) Accepts(id Identity) bool {
	return id.Name == d.Name && (d.Version == "" || chartutil.IsCompatibleRange(d.Version, id.Version))
}

func mentions(bundle *Bundle, text string) (found bool) {
	bundle.Walk(func(b *Bundle) {
		for name, data := range b.Files {
			found = found || strings.HasPrefix(name, "templates/") && bytes.Contains(data, []byte(text))
		}
	})
	return found
}
