package terraform

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// withMarkedItems marks each item of a collection with itself, so that it can be found in the result of a function.
func withMarkedItems(v *value) cty.Value {
	if !v.IsKnown() || len(v.items) == 0 || v.Type().IsSetType() {
		return v.Value
	}
	elements, attributes := make([]cty.Value, len(v.items)), map[string]cty.Value{}
	for i, it := range v.items {
		if it.isList() {
			elements[i] = withMarkedItems(it.value)
		} else {
			elements[i] = it.Mark(it.value)
		}
		if it.key != nil {
			attributes[it.name()] = elements[i]
		}
	}
	switch t := v.Type(); {
	case t.IsListType():
		return cty.ListVal(elements)
	case t.IsMapType():
		return cty.MapVal(attributes)
	case t.IsObjectType():
		return cty.ObjectVal(attributes)
	}
	return cty.TupleVal(elements)
}

// tracer finds the parts of a function's result among its arguments.
type tracer struct {
	call
	byContent map[string]*value // nil for what several items hold
}

func (t *tracer) traced(marked cty.Value) *value {
	v, marks := marked.Unmark()
	plain, _ := v.UnmarkDeep()
	if len(marks) == 1 {
		for mark := range marks {
			if from := mark.(*value); isConversionOf(from.Value, plain) {
				return from.as(plain, nil)
			}
		}
	}
	// A set, and a function such as sort, put the marks of all items on the whole result.
	if from := t.withContent(plain); from != nil {
		return from
	}
	if !plain.IsKnown() || plain.IsNull() || !plain.CanIterateElements() {
		return computed(plain, t.at, t.args...)
	}
	result := &value{Value: plain, at: t.at, size: itemSize}
	for key, element := range v.Elements() {
		it := item{value: t.traced(element)}
		if isMapType(plain.Type()) {
			it.key = t.traced(key)
		}
		result.add(it)
	}
	return result
}

func isConversionOf(from, to cty.Value) bool {
	if !from.IsKnown() { // It would convert to any unknown result, such as the whole list that it is in.
		return !to.IsKnown() && (from.Type().Equals(to.Type()) || to.Type().IsPrimitiveType())
	}
	converted, err := convert.Convert(from, to.Type())
	return err == nil && converted.RawEquals(to)
}

// withContent returns the only item or key of the arguments that is equal to v, or nil.
func (t *tracer) withContent(v cty.Value) *value {
	if !v.IsWhollyKnown() {
		return nil
	}
	if t.byContent == nil {
		t.byContent = map[string]*value{}
		for _, argument := range t.args {
			for _, it := range argument.items {
				t.offer(it.value)
				t.offer(it.key)
			}
		}
	}
	return t.byContent[v.GoString()]
}

func (t *tracer) offer(v *value) {
	if v == nil {
		return
	}
	content := v.GoString()
	if earlier, repeats := t.byContent[content]; repeats && earlier != v {
		v = nil
	}
	t.byContent[content] = v
}
