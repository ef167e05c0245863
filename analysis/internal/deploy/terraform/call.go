package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// call is a call of a function, with its arguments evaluated.
type call struct {
	name string
	at   source.Span
	args []*value
}

func (ev *evaluator) call(e *hclsyntax.FunctionCallExpr, in env) *value {
	c := call{name: strings.TrimPrefix(e.Name, "core::"), at: spanOf(e.Range())}
	if c.name == "try" {
		return ev.try(e, in)
	}
	for _, argument := range e.Args {
		c.args = append(c.args, ev.eval(argument, in))
	}
	if c.name == "can" && len(c.args) == 1 {
		if v := c.args[0]; v.failed || v.cause == nil {
			return computed(cty.BoolVal(!v.failed), c.at)
		}
		return c.unknown()
	}
	if slices.ContainsFunc(c.args, func(v *value) bool { return v.failed }) && !c.joinsCollections() {
		return failure(c.at, c.args...)
	}
	if e.ExpandFinal {
		last := c.args[len(c.args)-1]
		canExpand := c.joinsCollections()
		if last.IsKnown() {
			canExpand = last.isList()
		}
		if !canExpand {
			return computed(cty.DynamicVal, c.at, last)
		}
		c.args = c.args[:len(c.args)-1]
		for _, it := range last.contents() {
			c.args = append(c.args, it.value)
		}
	}
	if v := ev.special(c, e, in); v != nil {
		return v
	}
	return ev.pure(c)
}

// joinsCollections reports a function whose known arguments are worth checking, whatever becomes of the others.
func (c call) joinsCollections() bool { return c.name == "concat" || c.name == "merge" }

func (c call) unknown() *value { return computed(cty.DynamicVal, c.at, c.args...) }

func (ev *evaluator) try(e *hclsyntax.FunctionCallExpr, in env) *value {
	last := failure(spanOf(e.Range()))
	for _, argument := range e.Args {
		if last = ev.eval(argument, in); !last.failed {
			break
		}
	}
	return last
}

// special makes a call that reads files, passes a value on, or can use an argument that is partly known. It returns nil for any other.
func (ev *evaluator) special(c call, e *hclsyntax.FunctionCallExpr, in env) *value {
	switch c.name {
	case "merge":
		return ev.merge(c)
	case "coalesce":
		return coalesce(c)
	case "lookup":
		return lookup(c)
	case "concat", "flatten", "compact", "distinct":
		return ev.partlyKnownList(c)
	case "file", "filebase64", "filesha256", "fileexists", "fileset", "templatefile", "abspath":
		return ev.fileFunction(c, e, in)
	case "chomp", "trimspace", "indent":
		return ev.respaced(c)
	}
	if len(c.args) != 1 {
		return nil
	}
	v := c.args[0]
	if t, converts := conversions[c.name]; converts {
		ev.charge(v)
		return v.convertedTo(t).withDeclaredType(t)
	}
	switch c.name {
	case "sensitive":
		return v.tainted(traits{secret: true})
	case "nonsensitive": // It only lets Terraform print the value.
		return v
	case "one":
		return one(c)
	case "yamlencode", "jsonencode":
		return ev.pure(c).changed(func(result *value) { result.Value, result.encodes = asString(result.Value), v })
	case "yamldecode", "jsondecode":
		return ev.decode(c)
	}
	return nil
}

// asString says of an unknown value that it is a string.
func asString(v cty.Value) cty.Value {
	if v.IsKnown() {
		return v
	}
	return cty.UnknownVal(cty.String).RefineNotNull()
}

// rearranges lists the functions whose results are made of the items of their arguments.
var rearranges = []string{
	"chunklist", "coalescelist", "compact", "concat", "distinct", "element", "flatten", "keys", "reverse",
	"setintersection", "setproduct", "setsubtract", "setunion", "slice", "sort", "values", "zipmap",
}

// pure lets HCL call one of the functions.
func (ev *evaluator) pure(c call) *value {
	if _, exists := functions[c.name]; !exists {
		return computed(cty.DynamicVal, c.at, append([]*value{unknown(c.at, unknownFunction)}, c.args...)...)
	}
	if ev.charge(c.args...); ev.isExhausted() {
		return unknown(c.at, tooManySteps)
	}
	if mayBeTooLarge(c.name, c.args) {
		return unknown(c.at, tooLarge)
	}
	tracksItems := slices.Contains(rearranges, c.name)
	e := &hclsyntax.FunctionCallExpr{Name: c.name}
	for _, v := range c.args {
		if tracksItems {
			e.Args = append(e.Args, literal(withMarkedItems(v)))
		} else {
			e.Args = append(e.Args, literal(v.Value))
		}
	}
	result, diagnostics := e.Value(&hcl.EvalContext{Functions: functions})
	if diagnostics.HasErrors() {
		return failure(c.at, c.args...)
	}
	var v *value
	if tracksItems {
		v = (&tracer{call: c}).traced(result)
	} else {
		v = computed(result, c.at, c.args...)
	}
	ev.charge(v)
	return v
}
