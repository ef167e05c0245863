package nested

import (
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
	now.needed = versions{}
	for path, version := range c.needed {
		info, _ := files.Files.Stat(path)
		now.needed[path] = info.Version
		if info.Version != version && !now.replaceLayers(files.Files, path) {
			m := *c.mapper
			m.files = files
			return m.read()
		}
	}
	return now
}

// replaceLayers gives the children the present text of a values file, which spares reading a hundred Applications
// for an edit to one. It reports false if the file is more to them than a layer.
func (c *children) replaceLayers(files source.Files, path string) (ok bool) {
	text, err := files.Read(path)
	if err != nil {
		return false
	}
	c.all = slices.Clone(c.all)
	for i, child := range c.all {
		if slices.Contains(child.Inputs, path) {
			return false
		}
		if !slices.Contains(child.listed, path) {
			continue
		}
		r := new(*child.Release)
		r.Layers = slices.Clone(r.Layers)
		for j, layer := range r.Layers {
			switch {
			case layer.Span().File != path:
			case isReplaceable(layer):
				r.Layers[j], ok = layer.WithText(text), true
			default:
				return false
			}
		}
		c.all[i].Release = r
	}
	return ok
}

func isReplaceable(l *release.Layer) bool { return l.WithText != nil && l.Git.IsZero() }
