package terraform

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// convertedTo returns v in another type.
func (v *value) convertedTo(t cty.Type) *value {
	if v.isOpen() {
		return v.withItemsConverted(t)
	}
	result, err := convert.Convert(v.Value, t)
	if err != nil {
		return failure(v.at, v)
	}
	return v.as(result, nil)
}

// withItemsConverted converts the known items of an open collection.
func (v *value) withItemsConverted(t cty.Type) *value {
	return v.changed(func(v *value) {
		v.items = slices.Clone(v.items)
		for i, it := range v.items {
			switch {
			case it.spread:
			case t.IsCollectionType():
				v.items[i].value = it.convertedTo(t.ElementType())
			case t.IsObjectType() && it.key != nil && t.HasAttribute(it.name()):
				v.items[i].value = it.convertedTo(t.AttributeType(it.name()))
			}
		}
	})
}

// as gives the places of v to the result of converting it. added, which may be
// nil, knows where the default of an optional attribute is written, or returns nil.
func (v *value) as(result cty.Value, added func(name string, v cty.Value) *value) *value {
	switch {
	case v.isOpen():
		return v.withItemsConverted(result.Type())
	case !result.IsKnown() && !v.IsKnown():
		return v.changed(func(v *value) { v.Value = result })
	case !result.IsKnown() || v.IsNull() != result.IsNull():
		return computed(result, v.at, v)
	case result.IsNull():
		return v.changed(func(v *value) { v.Value = result })
	case !result.CanIterateElements():
		return v.asScalar(result)
	}
	converted := &value{Value: result, at: v.at, expr: v.expr, size: itemSize, traits: v.traits, decoded: v.decoded, repeated: v.repeated}
	find := v.itemFinder(result.Type())
	for key, element := range result.Elements() {
		it, found := find(key)
		var fromType *value
		if takesDefault := !found || (it.IsNull() && !element.IsNull()); takesDefault && added != nil && isMapType(result.Type()) {
			fromType = added(key.AsString(), element)
		}
		switch {
		case fromType != nil:
			it = item{key: computed(key, fromType.at), value: fromType.as(element, added)}
		case found:
			it.value = it.as(element, added)
		case isMapType(result.Type()):
			it = item{key: computed(key, v.at), value: computed(element, v.at, v)}
		default:
			it = item{value: computed(element, v.at, v)}
		}
		converted.add(it)
	}
	return converted
}

func (v *value) asScalar(result cty.Value) *value {
	if result.RawEquals(v.Value) {
		return v
	}
	converted := computed(result, v.at, v)
	converted.expr, converted.decoded, converted.typed = v.expr, v.decoded, true
	return converted
}

// itemFinder returns a function that finds the item of v which has become the one with a key in a collection of type t.
func (v *value) itemFinder(t cty.Type) func(key cty.Value) (item, bool) {
	switch {
	case isMapType(t):
		byName := make(map[string]item, len(v.items))
		for _, it := range v.items {
			if it.key != nil {
				byName[it.name()] = it
			}
		}
		return func(key cty.Value) (item, bool) {
			it, found := byName[key.AsString()]
			return it, found
		}
	case t.IsSetType(): // A set has an order of its own, and its elements are its keys.
		byElement := make(map[string]item, len(v.items))
		for _, it := range slices.Backward(v.items) {
			if element, err := convert.Convert(it.Value, t.ElementType()); err == nil {
				byElement[element.GoString()] = it
			}
		}
		return func(key cty.Value) (item, bool) {
			it, found := byElement[key.GoString()]
			return it, found && (key.IsWhollyKnown() || len(byElement) == len(v.items))
		}
	}
	return func(key cty.Value) (item, bool) {
		i, _ := key.AsBigFloat().Int64()
		return v.child(int(i))
	}
}

// withDeclaredType marks the scalars of v whose type the constraint t states.
func (v *value) withDeclaredType(t cty.Type) *value {
	if t == cty.DynamicPseudoType {
		return v
	}
	return v.changed(func(v *value) {
		v.typed, v.items = t.IsPrimitiveType(), slices.Clone(v.items)
		for i, it := range v.items {
			if t.IsCollectionType() {
				v.items[i].value = it.withDeclaredType(t.ElementType())
			} else if t.IsObjectType() && it.key != nil && t.HasAttribute(it.name()) {
				v.items[i].value = it.withDeclaredType(t.AttributeType(it.name()))
			}
		}
	})
}
