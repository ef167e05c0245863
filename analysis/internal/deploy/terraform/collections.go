package terraform

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// merge keeps the entries of its known arguments, where cty's gives up as soon as one is unknown.
func (ev *evaluator) merge(c call) *value {
	var items []item
	isOfOneType := len(c.args) > 0 && c.args[0].Type().IsMapType()
	for _, v := range c.args {
		if isSet := v.IsKnown() && !v.IsNull(); v.isList() || (isSet && !v.isMap()) {
			return failure(c.at)
		}
		items, isOfOneType = append(items, v.contents()...), isOfOneType && v.Type().Equals(c.args[0].Type())
	}
	ev.fileSteps += len(items)
	merged := object(c.at, items)
	if isOfOneType {
		return merged.convertedTo(c.args[0].Type())
	}
	return merged
}

// partlyKnownList returns the known items of what concat, flatten, compact or distinct gives, or nil if cty can tell as much.
func (ev *evaluator) partlyKnownList(c call) *value {
	var items []item
	for _, v := range c.args {
		if v.IsKnown() && !v.isList() {
			return nil
		}
		items = append(items, v.contents()...)
	}
	if !slices.ContainsFunc(items, func(it item) bool { return it.cause != nil }) {
		return nil
	}
	ev.charge(c.args...)
	switch c.name {
	case "concat":
		if !slices.ContainsFunc(items, func(it item) bool { return it.spread }) {
			return nil
		}
	case "flatten":
		items = flattened(items)
	case "compact":
		items = slices.DeleteFunc(items, func(it item) bool { return isBlank(it.value) })
		fallthrough
	default:
		seen := map[string]bool{}
		items = slices.DeleteFunc(items, func(it item) bool {
			repeats := c.name == "distinct" && it.cause == nil && seen[it.GoString()]
			seen[it.GoString()] = true
			return repeats
		})
		for i, it := range items {
			if !it.IsKnown() && !it.hasKnownText() { // It may be dropped.
				items[i] = spread(it.value)
			}
		}
	}
	return tuple(c.at, items)
}

func flattened(items []item) []item {
	var flat []item
	for _, it := range items {
		switch {
		case it.isList():
			flat = append(flat, flattened(it.items)...)
		case !it.IsKnown() && !it.isMap() && !it.Type().IsPrimitiveType():
			flat = append(flat, spread(it.value))
		default:
			flat = append(flat, it)
		}
	}
	return flat
}

func isBlank(v *value) bool { return v.IsNull() || v.RawEquals(cty.StringVal("")) }

// hasKnownText reports a string that is not empty, whatever its unknown parts are.
func (v *value) hasKnownText() bool {
	if v.respaces != nil {
		return v.respaces.hasKnownText()
	}
	return v.encodes != nil || (v.template != nil && slices.ContainsFunc(v.template.pieces, func(p piece) bool { return p.literal != "" }))
}

// coalesce skips empty strings too, unlike cty's.
func coalesce(c call) *value {
	types := make([]cty.Type, len(c.args))
	for i, v := range c.args {
		types[i] = v.Type()
	}
	common, _ := convert.UnifyUnsafe(types)
	for _, v := range c.args {
		switch {
		case common == cty.NilType || isBlank(v):
		case v.IsKnown() || v.isOpen() || v.hasKnownText():
			return v.convertedTo(common)
		default:
			return computed(cty.DynamicVal, c.at, v)
		}
	}
	return failure(c.at)
}

// lookup takes a null default, and none at all, unlike cty's.
func lookup(c call) *value {
	if len(c.args) < 2 || len(c.args) > 3 {
		return failure(c.at)
	}
	table, found := c.args[0], index(c.args[0], c.args[1], c.at)
	switch {
	case table.IsKnown() && !table.isMap():
		return failure(c.at)
	case !found.failed || len(c.args) == 2:
		return found
	case table.Type().IsMapType():
		return c.args[2].convertedTo(table.Type().ElementType())
	}
	return c.args[2]
}

func one(c call) *value {
	switch list := c.args[0]; {
	case !list.IsKnown():
		return c.unknown()
	case !list.isList() || len(list.items) > 1:
		return failure(c.at)
	case len(list.items) == 1:
		return list.items[0].value
	}
	return null(c.at)
}

// respaced calls a function that changes only the white space of its last argument, whose YAML so keeps its places.
func (ev *evaluator) respaced(c call) *value {
	result := ev.pure(c)
	if !result.failed && result.cause != tooLarge {
		result.Value, result.respaces = asString(result.Value), c.args[len(c.args)-1]
	}
	return result
}
