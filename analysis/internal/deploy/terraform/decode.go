package terraform

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// decoded is the place of a value that yamldecode or jsondecode has read.
type decoded struct {
	layer *release.Layer // of the whole text
	node  *values.Node
	call  source.Span
}

// decode calls yamldecode or jsondecode, and finds the place of each part of the result with our own reader.
func (ev *evaluator) decode(c call) *value {
	argument := c.args[0].unspaced()
	if argument.encodes != nil && argument.cause != nil {
		return argument.encodes
	}
	written := ev.textOf(argument)
	if written == nil {
		return c.unknown()
	}
	// Our reader goes first, as it has limits on aliases and depth.
	layer := ev.textLayer(argument, "")
	switch {
	case layer.Syntax != nil && layer.Syntax.Limit:
		return unknown(c.at, tooLarge)
	case layer.Opaque:
		return computed(cty.DynamicVal, c.at, unknown(c.at, cmp.Or(argument.cause, layer.Gaps[0].Cause)))
	}
	if !c.args[0].IsKnown() {
		c.args[0] = computed(cty.StringVal(written.String()), c.at) // It has a marker for each unknown part.
	}
	result := ev.pure(c)
	switch {
	case argument.cause != nil && (!result.IsKnown() || layer.Syntax != nil): // A marker may be to blame.
		return computed(cty.DynamicVal, c.at, argument)
	case layer.Syntax != nil || !result.IsKnown(): // It is broken, or a list or a scalar, which is no layer.
		return result
	}
	return placed(result, decoded{layer, layer.Root, c.at}, argument.isAllSecret())
}

// isAllSecret reports text that is secret as a whole, and not only in some of its interpolations.
func (v *value) isAllSecret() bool {
	if v.template != nil {
		return v.template.secret
	}
	return v.secret
}

// placed returns a decoded value with the places of its nodes.
func placed(v *value, from decoded, isSecret bool) *value {
	n := from.node
	if n == nil {
		return v
	}
	result := &value{Value: v.Value, at: n.Span(), size: v.size, decoded: &from, traits: traits{secret: isSecret || n.Sensitive}}
	if n.IsUnknown() {
		result.Value, result.cause = cty.DynamicVal, cmp.Or(n.Cause, unknownExpression)
		return result
	}
	if len(v.items) == 0 {
		return result
	}
	children := make(map[any]*values.Node, len(n.Children))
	for _, child := range n.Children {
		children[child.Step] = child
	}
	items := make([]item, len(v.items))
	for i, it := range v.items {
		var step any = i
		if it.key != nil {
			step = it.name()
		}
		inner := decoded{from.layer, children[step], from.call}
		items[i] = item{key: it.key, value: placed(it.value, inner, result.secret)}
		if it.key != nil && inner.node != nil {
			items[i].key = computed(it.key.Value, inner.node.KeySpan())
		}
	}
	if v.isMap() {
		result = object(n.Span(), items)
	} else {
		result = tuple(n.Span(), items)
	}
	result.decoded = &from
	return result
}

// unspaced returns the text that v is, apart from white space.
func (v *value) unspaced() *value {
	for v.respaces != nil {
		v = v.respaces
	}
	return v
}
