package rename

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const globalKey = "global"

// Key is a key of the chart in a folder.
type Key struct {
	Chart string      // without symbolic links
	Path  values.Path // has [tmplindex.Any] for the items of a list
	from  source.Boundary
}

func (k Key) equal(other Key) bool { return k.Chart == other.Chart && k.Path.Equal(other.Path) }

// KeyOf returns the key at a path of a release, as the innermost chart that has it sees it. A global belongs to the top chart.
// The error says why it cannot be renamed.
func KeyOf(s *check.Snapshot, in *instance.Instance, path values.Path) (Key, error) {
	if in.Chart == nil {
		return Key{}, cmp.Or(in.LoadErr, errors.New("the file is linked to no chart"))
	}
	path = slices.Clone(path)
	for i, step := range path {
		if values.IsIndex(step) {
			path[i] = tmplindex.Any
		}
	}
	owner := in.Chart.Parts[0]
	for _, part := range in.Chart.Parts {
		if len(path) > len(part.Prefix) && path.HasPrefix(part.Prefix) {
			owner = part
		}
	}
	if path = path[len(owner.Prefix):]; path[0] == globalKey {
		owner = in.Chart.Parts[0]
	}
	return Key{s.Files.Resolve(owner.Bundle.Origin), path, in.Boundary},
		cmp.Or(checkEditable(s, in.Boundary, owner.Bundle.PathOf("values.yaml")), checkNotHelms(in.Chart, patterns{owner.Prefix.Child(path...)}))
}

// checkNotHelms refuses the keys that mean something to Helm itself.
func checkNotHelms(c *charts.Chart, paths patterns) error {
	for _, part := range c.Parts {
		if len(part.Prefix) > 0 && paths.match(part.Prefix) {
			return fmt.Errorf("%s is the name of a subchart, which only an alias in Chart.yaml changes", part.Prefix)
		}
		if paths.match(part.Prefix.Child(globalKey)) {
			return errors.New("global is a name of Helm's own")
		}
		for _, d := range part.Helm.Metadata.Dependencies {
			for _, tag := range d.Tags {
				if paths.match(values.Keys("tags")) || paths.match(values.Keys("tags", tag)) {
					return errors.New("the tags of dependencies are read by Helm itself")
				}
			}
		}
	}
	return nil
}

// patterns are paths that may hold [tmplindex.Any].
type patterns []values.Path

// match reports whether path may be one of the patterns.
func (ps patterns) match(path values.Path) bool {
	return slices.ContainsFunc(ps, func(p values.Path) bool { return tmplindex.Matches(p, path) })
}

// cover reports whether path is one of the patterns, whatever it stands for.
func (ps patterns) cover(path values.Path) bool {
	return slices.ContainsFunc(ps, func(p values.Path) bool { return tmplindex.Covers(p, path) })
}

// below returns the rest of the patterns that go on after prefix.
func (ps patterns) below(prefix values.Path) (rest patterns) {
	for _, p := range ps {
		if len(p) > len(prefix) && tmplindex.Matches(p[:len(prefix)], prefix) {
			rest = append(rest, p[len(prefix):])
		}
	}
	return rest
}

// named returns the patterns with another last key.
func (ps patterns) named(name string) (renamed patterns) {
	for _, p := range ps {
		renamed = append(renamed, p.Parent().Child(name))
	}
	return renamed
}

// rename returns where path lies once the patterns have another last key.
func (ps patterns) rename(path values.Path, name string) values.Path {
	renamed := slices.Clone(path)
	for i := range path {
		if ps.cover(path[:i+1]) {
			renamed[i] = name
		}
	}
	return renamed
}

// in lists the paths in a tree of values that the patterns cover.
func (ps patterns) in(tree any) (paths []values.Path) {
	for path := range values.All(tree) {
		if ps.cover(path) {
			paths = append(paths, slices.Clone(path))
		}
	}
	slices.SortFunc(paths, values.Path.Compare)
	return paths
}

// nodes lists the nodes below root that the patterns cover.
func (ps patterns) nodes(root *values.Node) (found []*values.Node) {
	if len(ps) == 0 {
		return nil
	}
	for _, child := range root.Children {
		step := values.Path{child.Step}
		if ps.cover(step) {
			found = append(found, child)
		}
		found = append(found, ps.below(step).nodes(child)...)
	}
	return found
}

// pathsIn returns the paths at which a chart has the keys, with those that Helm copies them to or from.
func (w *Workspace) pathsIn(in *instance.Instance, keys []Key) (paths patterns) {
	add := func(prefix, rest values.Path) {
		if path := prefix.Child(rest...); !slices.ContainsFunc(paths, path.Equal) {
			paths = append(paths, path)
		}
	}
	for _, part := range in.Chart.Parts {
		for _, key := range keys {
			if key.Chart == w.resolve(part.Bundle.Origin) {
				add(part.Prefix, key.Path)
			}
		}
	}
	imports := importsOf(in.Chart)
	for i := 0; i < len(paths); i++ { //nolint:intrange // the list grows
		own := patterns{paths[i]}
		for _, from := range in.Chart.Parts {
			if global := from.Prefix.Child(globalKey); len(paths[i]) > len(global) && paths[i].HasPrefix(global) {
				for _, to := range in.Chart.Parts {
					add(to.Prefix, paths[i][len(from.Prefix):])
				}
			}
		}
		for _, imported := range imports {
			for _, rest := range append(own.below(imported.child), own.below(imported.parent)...) {
				// Helm imports only defaults.
				if len(patterns{imported.child.Child(rest...)}.in(in.Defaults.All)) > 0 {
					add(imported.child, rest)
					add(imported.parent, rest)
				}
			}
		}
	}
	return paths
}
