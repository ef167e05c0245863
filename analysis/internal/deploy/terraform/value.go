package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// value is a value of Terraform's, with where each part of it was written. It is immutable.
//
// It also keeps what cty drops when a part is unknown: the known items of a
// concat or merge, and the text around an unknown interpolation.
type value struct {
	cty.Value // has no marks
	at        source.Span
	expr      expression    // the expression at that place, or nil
	cause     *values.Cause // why it is not wholly known
	size      int
	traits

	items []item // of a collection

	// A string has at most one of these.
	template *template
	file     *fileRead // whose text it is
	encodes  *value    // as YAML or JSON
	respaces *value    // the same text before trimspace, chomp or indent

	decoded *decoded // its place in YAML or JSON text, or nil
	// typed reports a scalar whose type is declared on the way, so that it does not follow from how it is written.
	typed bool
	// repeated reports an object that a loop makes, so that its text stands for others too.
	repeated bool
}

// traits pass from a value to all that is computed from it.
type traits struct {
	secret bool
	// failed reports that Terraform gets an error here, which try and can catch. The value is unknown.
	failed bool
	// missing is the file that it failed to read, or nil.
	missing *fileRead
	// fromDefault reports a part that is the default of a root module's variable, which the user may replace unseen.
	fromDefault bool
	// fromModulePath reports that path.module is a part of it.
	fromModulePath bool
}

func (a traits) with(b traits) traits {
	return traits{
		secret: a.secret || b.secret, failed: a.failed || b.failed, missing: cmp.Or(a.missing, b.missing),
		fromDefault: a.fromDefault || b.fromDefault, fromModulePath: a.fromModulePath || b.fromModulePath,
	}
}

// item is an entry of a map, or an element of a list or set.
type item struct {
	key *value // nil unless it is in a map
	*value
	// spread reports an unknown value that stands for any number of items.
	spread bool
	// in is the object or list in which it is written out, under step. It may be nil.
	in       expression
	step     any
	replaced []item // the earlier entries of that object with the same key
}

// itemSize is what a value counts for in a size, beside the bytes of its strings.
const itemSize = 16

// computed returns a value with all of its parts at one place, and with the traits of its inputs.
func computed(v cty.Value, at source.Span, inputs ...*value) *value {
	result := &value{Value: v, at: at, size: itemSize}
	for _, input := range inputs {
		result.traits, result.cause = result.with(input.traits), cmp.Or(result.cause, input.cause)
	}
	if !v.IsKnown() {
		result.cause = cmp.Or(result.cause, unknownExpression)
		return result
	}
	result.cause, result.failed, result.missing = nil, false, nil
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		result.size += len(v.AsString())
	case v.Type() == cty.Number && isHuge(v):
		return unknown(at, tooLarge)
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			it := item{value: computed(element, at, inputs...)}
			if isMapType(v.Type()) {
				it.key = computed(key, at)
			}
			result.add(it)
		}
	}
	return result
}

func unknown(at source.Span, cause *values.Cause) *value {
	return &value{Value: cty.DynamicVal, at: at, cause: cause, size: itemSize}
}

// failure returns the result of an expression that Terraform cannot evaluate.
func failure(at source.Span, inputs ...*value) *value {
	v := computed(cty.DynamicVal, at, inputs...)
	if !v.failed {
		v.failed, v.cause = true, failedExpression
	}
	return v
}

func null(at source.Span) *value { return computed(cty.NullVal(cty.DynamicPseudoType), at) }

// add appends an item while the value is built.
func (v *value) add(it item) {
	v.items, v.cause, v.size = append(v.items, it), cmp.Or(v.cause, it.cause), v.size+it.size
	v.traits = v.with(it.traits)
	if it.key != nil {
		v.size += it.key.size
	}
}

// tuple returns the list of some items.
func tuple(at source.Span, items []item) *value {
	v := &value{Value: cty.DynamicVal, at: at, size: itemSize}
	elements := make([]cty.Value, len(items))
	for i, it := range items {
		it.key, elements[i] = nil, it.Value
		v.add(it)
	}
	if !v.isOpen() {
		v.Value = cty.TupleVal(elements)
	}
	return v
}

// object returns the map of some items, in which the last one of a key wins.
func object(at source.Span, items []item) *value {
	v := &value{Value: cty.DynamicVal, at: at, size: itemSize}
	last := map[string]int{}
	for i, it := range items {
		if !it.spread {
			last[it.name()] = i
		}
	}
	attributes := make(map[string]cty.Value, len(last))
	for i, it := range items {
		if it.spread {
			v.add(it)
		} else if last[it.name()] == i {
			attributes[it.name()] = it.Value
			v.add(it)
		}
	}
	if !v.isOpen() {
		v.Value = cty.ObjectVal(attributes)
	}
	return v
}

// record returns an object that Terraform itself makes, such as each.
func record(at source.Span, attributes map[string]*value) *value {
	var items []item
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		items = append(items, item{key: computed(cty.StringVal(name), at), value: attributes[name]})
	}
	return object(at, items)
}

// spread returns the item that stands for all that an unknown collection holds.
func spread(v *value) item { return item{value: computed(cty.DynamicVal, v.at, v), spread: true} }

func (it item) name() string { return it.key.AsString() }

// isOpen reports a collection of which only some items are known.
func (v *value) isOpen() bool {
	return slices.ContainsFunc(v.items, func(it item) bool { return it.spread })
}

func isMapType(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }

func isListType(t cty.Type) bool { return t.IsTupleType() || t.IsListType() || t.IsSetType() }

func (v *value) isMap() bool {
	if !v.IsKnown() {
		return slices.ContainsFunc(v.items, func(it item) bool { return it.key != nil })
	}
	return !v.IsNull() && isMapType(v.Type())
}

func (v *value) isList() bool {
	if !v.IsKnown() {
		return len(v.items) > 0 && !v.isMap()
	}
	return !v.IsNull() && isListType(v.Type())
}

// contents returns the items of a collection, and a spread for one that is unknown.
func (v *value) contents() []item {
	if !v.IsKnown() && len(v.items) == 0 {
		return []item{spread(v)}
	}
	return v.items
}

// child returns the item with a key or index. It reports false if there is none, or an unknown item may take its place.
func (v *value) child(step any) (item, bool) {
	if i, isIndex := step.(int); isIndex {
		if !v.isList() || i < 0 || i >= len(v.items) {
			return item{}, false
		}
		return v.items[i], v.IsKnown() || !slices.ContainsFunc(v.items[:i+1], func(it item) bool { return it.spread })
	}
	for _, it := range slices.Backward(v.items) {
		if it.spread {
			break
		}
		if it.key != nil && it.name() == step {
			return it, true
		}
	}
	return item{}, false
}

// changed returns a copy of v that change has altered.
func (v *value) changed(change func(*value)) *value {
	result := *v
	change(&result)
	return &result
}

// tainted returns v with more traits on each of its parts.
func (v *value) tainted(more traits) *value {
	if more == (traits{}) {
		return v
	}
	return v.changed(func(v *value) {
		v.traits, v.items = v.with(more), slices.Clone(v.items)
		for i, it := range v.items {
			v.items[i].value = it.tainted(more)
		}
		if v.encodes != nil {
			v.encodes = v.encodes.tainted(more)
		}
		if v.respaces != nil {
			v.respaces = v.respaces.tainted(more)
		}
		if v.template != nil && more.secret {
			v.template = v.template.asSecret()
		}
	})
}

// text returns a scalar as Terraform writes it into a string.
func text(v cty.Value) (string, bool) {
	v, err := convert.Convert(v, cty.String)
	if err != nil || !v.IsKnown() || v.IsNull() {
		return "", false
	}
	return v.AsString(), true
}
