package nested

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// versions holds the version of each of some files. That of a missing file is zero.
type versions map[string]uint64

func versionsOf(files source.Files, paths []string) versions {
	v := versions{}
	for _, path := range paths {
		info, _ := files.Stat(path)
		v[path] = info.Version
	}
	return v
}

func (v versions) areCurrent(files source.Files) bool {
	for path, version := range v {
		if info, _ := files.Stat(path); info.Version != version {
			return false
		}
	}
	return true
}

// refreshed returns the children as they are now that files which they need have changed, while the parent's output has not.
func (c *children) refreshed(files *instance.Snapshot) *children {
	now := new(*c)
	now.needed = versionsOf(files.Files, slices.Collect(maps.Keys(c.needed)))
	for path, version := range c.needed {
		if now.needed[path] == version {
			continue
		}
		text, err := files.Files.Read(path)
		if isNew := version == 0; isNew || err != nil || !c.isOnlyValues(path) {
			m := *c.mapper
			m.files = files
			return m.children(m.read())
		}
		// This spares reading a hundred Applications for an edit to one.
		now.all = withText(now.all, path, text)
	}
	return now
}

// isOnlyValues reports whether a file is no more to the children than a layer, or their chart's defaults.
func (c *children) isOnlyValues(path string) bool {
	takesValues := func(one child) bool {
		return slices.Contains(one.listed, path) || path == filepath.Join(one.Chart.Path, "values.yaml")
	}
	isFixed := func(l *release.Layer) bool { return l.Span().File == path && (l.WithText == nil || !l.Git.IsZero()) }
	needsReading := func(one child) bool {
		return slices.Contains(one.Inputs, path) || slices.ContainsFunc(one.Layers, isFixed)
	}
	return !slices.Contains(c.consulted, path) && slices.ContainsFunc(c.all, takesValues) && !slices.ContainsFunc(c.all, needsReading)
}

// withText returns the children with another text for one of their values files.
func withText(all []child, path string, text []byte) []child {
	all = slices.Clone(all)
	for i, one := range all {
		if !slices.Contains(one.listed, path) {
			continue
		}
		r := new(*one.Release)
		r.Layers = slices.Clone(r.Layers)
		for j, layer := range r.Layers {
			if layer.Span().File == path {
				r.Layers[j] = layer.WithText(text)
			}
		}
		all[i].Release = r
	}
	return all
}
