package instance

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// HasUnseenValues reports whether values may reach the chart that cannot be seen here.
func (in *Instance) HasUnseenValues() bool {
	return len(in.Unknown) > 0 || in.hasUnseenKeys()
}

// hasUnseenKeys reports whether any key at all may have a value that cannot be seen here.
func (in *Instance) hasUnseenKeys() bool {
	lacksDependency := in.Chart != nil && len(in.Chart.Missing) > 0
	return in.Release.HasOpaqueLayer() || in.HasSyntaxError() || lacksDependency
}

// UnseenValuesReach reports whether what a template renders may depend on a value that cannot be seen here.
func (in *Instance) UnseenValuesReach(template string) bool {
	if in.hasUnseenKeys() {
		return true
	}
	index := in.Index()
	bearing := index.WithWriters(template)
	return slices.ContainsFunc(in.Unknown, func(path values.Path) bool {
		return slices.ContainsFunc(index.Files(path), func(file string) bool { return slices.Contains(bearing, file) })
	})
}

// isUsedByName reports whether the templates may count on the type of a key's value, so that text cannot stand in for it.
// Under any other key an unknown value stays, which shows where the key lands.
func (in *Instance) isUsedByName(path values.Path) bool {
	def, _ := in.Default(path)
	return def != nil || in.Index().IsNamed(path) || in.Uses(path.Parent())&tmplindex.Ranged != 0
}

// SchemaValues returns the values that the schemas are applied to. They hold the keys whose value is
// unknown, as a schema may forbid or require them, unless the default is a map that the value would merge with.
func (in *Instance) SchemaValues() values.Map {
	return values.WithoutUnknownAt(in.withUnknown, func(path values.Path) bool {
		def, _ := in.Default(path)
		return values.TypeOf(def) == values.Object
	})
}

// HasUnknownTemplate reports whether an unknown value goes through tpl, and so may read any other.
func (in *Instance) HasUnknownTemplate() bool {
	return slices.ContainsFunc(in.Unknown, func(path values.Path) bool {
		return slices.ContainsFunc(in.Index().Reads(path), func(r tmplindex.Read) bool { return r.Use&tmplindex.Templated != 0 })
	})
}
