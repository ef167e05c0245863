package instance

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Default returns the chart's default at path. In a list, the first default item stands for all.
func (in *Instance) Default(path values.Path) (any, bool) {
	if in.Chart == nil {
		return nil, false
	}
	path = slices.Clone(path)
	for i, step := range path {
		if values.IsIndex(step) {
			path[i] = 0
		}
	}
	if v, ok := values.Get(in.Defaults.All, path); ok {
		return v, true
	}
	if len(path) == 0 || path[0] != "global" {
		return nil, false
	}
	// Any subchart may declare a global.
	for _, part := range in.Chart.Parts[1:] {
		if v, ok := values.Get(in.Defaults.All, part.Prefix.Child(path...)); ok {
			return v, true
		}
	}
	return nil, false
}

// Effective returns the value that the templates receive at path.
func (in *Instance) Effective(path values.Path) any {
	value, set := values.Get(in.Values, path)
	def, _ := in.Default(path)
	if !set {
		return def
	}
	lower, defaultIsMap := def.(values.Map)
	upper, isMap := value.(values.Map)
	if isMap && defaultIsMap && !path.InList() {
		return values.Merge(lower, upper)
	}
	return value
}

// Types returns the types that the schemas allow at path, or nil if they do not say.
func (in *Instance) Types(path values.Path) []values.Type {
	for _, entry := range in.SchemaEntries(path) {
		if len(entry.Types) > 0 {
			return entry.Types
		}
	}
	return nil
}

// Declares reports whether the chart's defaults or schemas have the key.
func (in *Instance) Declares(path values.Path) bool {
	if _, ok := in.Default(path); ok {
		return true
	}
	for _, entry := range in.SchemaEntries(path) {
		if entry.Named {
			return true
		}
	}
	return false
}

// Knows reports whether the chart declares the key or reads it by name.
func (in *Instance) Knows(path values.Path) bool {
	return in.Declares(path) || in.Index().IsNamed(path)
}

// Keys lists the keys that the chart knows directly below path.
func (in *Instance) Keys(path values.Path) []string {
	def, _ := in.Default(path)
	table, _ := def.(values.Map)
	keys := slices.AppendSeq(slices.Clone(in.Index().Keys(path)), maps.Keys(table))
	for _, entry := range in.SchemaEntries(path) {
		keys = append(keys, entry.Keys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MayKnowKey reports false if [Instance.Keys] lists a key at no path. It is much quicker than asking about each.
func (in *Instance) MayKnowKey(key string) bool {
	hasSchema := slices.ContainsFunc(in.Schemas(), func(s Schema) bool { return s.Schema != nil })
	return hasSchema || holdsKey(in.Defaults.All, key) || in.Index().NamesKey(key)
}

func holdsKey(value any, key string) bool {
	switch value := value.(type) {
	case values.Map:
		for own, item := range value {
			if own == key || holdsKey(item, key) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return holdsKey(item, key) })
	}
	return false
}

// Aliases returns where a subchart takes its values, if path ends in its real name instead.
func (in *Instance) Aliases(path values.Path) (aliases []values.Path) {
	for _, part := range in.Chart.Parts[1:] {
		sameParent := part.Prefix.Parent().Equal(path.Parent())
		if sameParent && part.Helm.Name() == path.Key() && !part.Prefix.Equal(path) {
			aliases = append(aliases, part.Prefix)
		}
	}
	return aliases
}
