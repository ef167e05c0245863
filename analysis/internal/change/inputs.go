package change

import (
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// An input is a value that differs between the sides, with the change that takes the later side back to the earlier one.
type input struct {
	Cause
	undo values.Change
	id   uint64
}

// changedInputs lists the user's values that differ, and then the defaults that differ and are not overridden.
func (c *Comparison) changedInputs() (inputs []input) {
	before, after := c.Before.Instance(), c.After.Instance()
	for path := range differences(nil, before.Values, after.Values) {
		undo := values.Removal(path)
		if was, wasSet := values.Get(before.Values, path); wasSet {
			undo = values.SetTo(path, was)
		}
		inputs = append(inputs, input{c.causeInValues(path), undo, uint64(len(inputs))})
	}
	var last values.Path
	for path := range differences(nil, before.Defaults.All, after.Defaults.All) {
		// An item of a default list cannot be set by itself.
		if i := slices.IndexFunc(path, values.IsIndex); i >= 0 {
			path = path[:i]
		}
		// A key that no template read before comes with a change of the templates.
		if path.Equal(last) || isOverridden(after.Values, path) || !before.Index().IsRead(path) {
			continue
		}
		was, _ := values.Get(before.Defaults.All, path)
		inputs, last = append(inputs, input{c.causeInDefaults(path), values.SetTo(path, was), uint64(len(inputs))}), path
	}
	return inputs
}

func (c *Comparison) causeInValues(path values.Path) Cause {
	before, after := c.Before.Instance(), c.After.Instance()
	cause := Cause{Kind: UserValue, Path: path}
	if v, isWritten := after.Origin(path); isWritten {
		was, _ := values.Get(before.Values, path)
		cause.Value = firstNewItem(v, was)
		cause.At = cause.Value.KeyPlace()
	}
	if v, wasWritten := before.Origin(path); wasWritten {
		cause.WasAt = v.KeyPlace()
	}
	// A value that is missing on one side may be in a layer that cannot be read there.
	mayBeHiddenNow := cause.At.File == "" && hidesMore(after, before)
	mayHaveBeenHidden := cause.WasAt.File == "" && hidesMore(before, after)
	switch {
	case mayBeHiddenNow, mayHaveBeenHidden, isUnknown(before, path), isUnknown(after, path):
		cause.Kind = Unknown
	case after.IsChartDefault(path):
		cause.Kind = Default
	}
	return cause
}

func (c *Comparison) causeInDefaults(path values.Path) Cause {
	cause := Cause{Kind: Default, Path: path}
	cause.At, _ = c.After.Instance().DefaultSpan(path)
	cause.WasAt, _ = c.Before.Instance().DefaultSpan(path)
	if after := c.After.Instance(); isUnknown(after, path) || after.Release.HasOpaqueLayer() {
		cause.Kind = Unknown // The default may be overridden.
	}
	return cause
}

// firstNewItem narrows a list to the first item that it did not have before, if there is one.
func firstNewItem(v instance.Value, was any) instance.Value {
	old, wasList := was.([]any)
	if !wasList || v.Type() != values.Array {
		return v
	}
	for _, item := range v.Children {
		if !slices.ContainsFunc(old, func(o any) bool { return values.Equal(o, item.Value) }) {
			return v.Entry(item)
		}
	}
	return v
}

func isUnknown(in *instance.Instance, path values.Path) bool {
	return slices.ContainsFunc(in.Unknown, path.Overlaps)
}

// hidesMore reports whether an instance has more layers that cannot be read than another.
func hidesMore(in, other *instance.Instance) bool {
	count := func(in *instance.Instance) (n int) {
		for _, l := range in.Release.Layers {
			if l.Opaque || l.Syntax != nil {
				n++
			}
		}
		return n
	}
	return count(in) > count(other)
}

// isOverridden reports whether the user sets path, or replaces a map around it.
func isOverridden(user values.Map, path values.Path) bool {
	for n := 1; n <= len(path); n++ {
		value, isSet := values.Get(user, path[:n])
		if _, isMap := value.(values.Map); !isSet || !isMap {
			return isSet
		}
	}
	return true
}

// absent stands for the value of a key that a map lacks, which is not the same as null.
type absent struct{}

// differences yields the deepest paths below at where two values differ. A list that grows or shrinks is one difference.
func differences(at values.Path, was, now any) iter.Seq[values.Path] {
	return func(yield func(values.Path) bool) { walkDifferences(at, was, now, yield) }
}

func walkDifferences(at values.Path, was, now any, yield func(values.Path) bool) bool {
	if reflect.DeepEqual(was, now) {
		return true
	}
	wasMap, wasMapOrAbsent := asMap(was)
	nowMap, isMapOrAbsent := asMap(now)
	if keys := slices.Sorted(maps.Keys(values.Merge(wasMap, nowMap))); wasMapOrAbsent && isMapOrAbsent && len(keys) > 0 {
		return !slices.ContainsFunc(keys, func(key string) bool {
			return !walkDifferences(at.Child(key), entry(wasMap, key), entry(nowMap, key), yield)
		})
	}
	wasList, _ := was.([]any)
	nowList, _ := now.([]any)
	if len(wasList) == 0 || len(wasList) != len(nowList) {
		return len(at) == 0 || yield(at)
	}
	for i := range wasList {
		if !walkDifferences(at.Child(i), wasList[i], nowList[i], yield) {
			return false
		}
	}
	return true
}

func asMap(v any) (table values.Map, isMapOrAbsent bool) {
	table, isMap := v.(values.Map)
	_, isAbsent := v.(absent)
	return table, isMap || isAbsent
}

func entry(table values.Map, key string) any {
	if value, ok := table[key]; ok {
		return value
	}
	return absent{}
}
