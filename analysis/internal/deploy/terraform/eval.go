package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are those that do just what Terraform's do, and whose results stay small.
var functions = map[string]function.Function{
	"concat":     stdlib.ConcatFunc,
	"join":       stdlib.JoinFunc,
	"jsonencode": stdlib.JSONEncodeFunc,
	"lookup":     stdlib.LookupFunc,
	"lower":      stdlib.LowerFunc,
	"merge":      stdlib.MergeFunc,
	"tobool":     stdlib.MakeToFunc(cty.Bool),
	"tonumber":   stdlib.MakeToFunc(cty.Number),
	"tostring":   stdlib.MakeToFunc(cty.String),
	"trimspace":  stdlib.TrimSpaceFunc,
	"try":        tryfunc.TryFunc,
	"upper":      stdlib.UpperFunc,
}

// unknownFunction stands for every other function. Were they missing, try() would take its fallback.
var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// eval returns the value of e, with unknown values for all that only a plan could tell. A nil e is null.
func (m *module) eval(e expression) cty.Value {
	if e == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	scopes := map[string]map[string]cty.Value{"local": {}, "var": {}, "path": {}}
	for _, reference := range e.Variables() {
		root := reference.RootName()
		ctx.Variables[root] = cty.DynamicVal
		if name, ok := stepName(reference, 1); ok && scopes[root] != nil {
			scopes[root][name] = m.named(root, name)
		}
	}
	for root, scope := range scopes {
		if len(scope) > 0 {
			ctx.Variables[root] = cty.ObjectVal(scope)
		}
	}
	return evalIn(ctx, e)
}

func evalIn(ctx *hcl.EvalContext, e expression) cty.Value {
	ctx.Functions = map[string]function.Function{}
	bounded := true
	_ = hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.FunctionCallExpr:
			ctx.Functions[n.Name] = unknownFunction
			if f, ok := functions[n.Name]; ok {
				ctx.Functions[n.Name] = f
			}
		case *hclsyntax.ForExpr:
			bounded = false
		case *hclsyntax.LiteralValueExpr:
			bounded = bounded && (n.Val.Type() != cty.Number || isSmall(n.Val))
		}
		return nil
	})
	if !bounded {
		return cty.DynamicVal
	}
	value, diagnostics := e.Value(ctx)
	if diagnostics.HasErrors() || !isSmall(value) {
		return cty.DynamicVal
	}
	return value
}

// isSmall keeps locals that double each other, and numbers of a billion digits, from being worked out.
func isSmall(value cty.Value) bool {
	const maxWeight, maxExponent = 1 << 17, 1000
	weight := 0
	for _, v := range cty.DeepValues(value) {
		weight += 16
		switch {
		case !v.IsKnown() || v.IsNull():
		case v.Type() == cty.String:
			weight += len(v.AsString())
		case v.Type() == cty.Number:
			if exponent := v.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent || v.AsBigFloat().IsInf() {
				return false
			}
		}
		if weight > maxWeight {
			return false
		}
	}
	return true
}

func (m *module) named(root, name string) cty.Value {
	key := root + "." + name
	if _, ok := m.evaluated[key]; !ok {
		m.evaluated[key] = cty.DynamicVal // A cycle ends here.
		switch {
		case root == "path":
			m.evaluated[key] = cty.StringVal(m.Dir())
		case m.overridden:
		case root == "local" && m.locals[name] != nil:
			m.evaluated[key] = m.eval(m.locals[name])
		case m.hiddenInputs || m.assigned[name]:
		case root == "var" && m.variables[name] != nil:
			m.evaluated[key] = defaultOf(m.variables[name])
		}
	}
	return m.evaluated[key]
}

// defaultOf returns a variable's default. A secret one is unknown, and so is
// an empty one, which the caller is meant to replace.
func defaultOf(variable *hclsyntax.Body) cty.Value {
	secret, _ := constant(attribute(variable, "sensitive"))
	e := attribute(variable, "default")
	if e == nil || secret == "true" {
		return cty.DynamicVal
	}
	value := evalIn(&hcl.EvalContext{}, e)
	if declared := attribute(variable, "type"); declared != nil {
		want, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(declared)
		if diagnostics.HasErrors() || defaults != nil {
			return cty.DynamicVal
		}
		var err error
		if value, err = convert.Convert(value, want); err != nil || !isSmall(value) {
			return cty.DynamicVal
		}
	}
	value, _ = cty.Transform(value, func(_ cty.Path, v cty.Value) (cty.Value, error) { // The callback never fails.
		if v.IsKnown() && isEmpty(v) {
			return cty.UnknownVal(v.Type()), nil
		}
		return v, nil
	})
	if !value.IsWhollyKnown() {
		return cty.DynamicVal
	}
	return value
}

func isEmpty(v cty.Value) bool {
	if v.IsNull() || v.RawEquals(cty.StringVal("")) {
		return true
	}
	return v.CanIterateElements() && v.LengthInt() == 0
}

// text returns a scalar as Terraform writes it into a string.
func text(value cty.Value) (string, bool) {
	value, err := convert.Convert(value, cty.String)
	if err != nil || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}

// constant returns the text of a scalar that refers to nothing. e may be nil.
func constant(e expression) (string, bool) {
	if e == nil {
		return "", false
	}
	return text(evalIn(&hcl.EvalContext{}, e))
}

// setting returns the text of an attribute, or "" if it is not set. It reports false if that is unknown.
func (m *module) setting(e expression) (string, bool) {
	value := m.eval(e)
	if value.IsNull() {
		return "", true
	}
	return text(value)
}

// stepName returns the attribute or key that step i of a reference names.
func stepName(reference hcl.Traversal, i int) (string, bool) {
	if i < len(reference) {
		switch step := reference[i].(type) {
		case hcl.TraverseAttr:
			return step.Name, true
		case hcl.TraverseIndex:
			if isSmall(step.Key) {
				return text(step.Key)
			}
		}
	}
	return "", false
}

// maxSteps bounds the references that one expression is followed through.
const maxSteps = 2000

// follow returns the expression that e stands for, through parentheses and locals.
func (m *module) follow(e expression) expression {
	for range maxSteps {
		var next expression
		switch e := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			next = e.Expression
		case *hclsyntax.TemplateWrapExpr:
			next = e.Wrapped
		case *hclsyntax.ScopeTraversalExpr:
			if name, ok := stepName(e.Traversal, 1); ok && e.Traversal.RootName() == "local" && !m.overridden {
				next = within(m.locals[name], e.Traversal, 2)
			}
		}
		if next == nil {
			break
		}
		e = next
	}
	return e
}

// within returns the part of an object that a reference names from step i on, or nil.
func within(e expression, reference hcl.Traversal, i int) expression {
	for ; i < len(reference); i++ {
		name, _ := stepName(reference, i)
		e = field(e, name)
	}
	return e
}

// elements returns the expressions of a list's elements. A nil stands for any number that cannot be seen.
func (m *module) elements(list expression) []expression {
	var (
		found []expression
		steps int
		visit func(e expression, flatten bool)
	)
	visit = func(e expression, flatten bool) {
		if steps++; steps > maxSteps {
			return
		}
		switch e := m.follow(e).(type) {
		case *hclsyntax.TupleConsExpr:
			for _, item := range e.Exprs {
				if _, nested := m.follow(item).(*hclsyntax.TupleConsExpr); nested && flatten {
					visit(item, true)
				} else {
					found = append(found, item)
				}
			}
		case *hclsyntax.FunctionCallExpr:
			if !isCall(e, "concat", "compact", "flatten", "tolist", "toset") {
				found = append(found, nil)
				return
			}
			for _, argument := range e.Args {
				visit(argument, flatten || e.Name == "flatten")
			}
		case *hclsyntax.ConditionalExpr:
			if branch := m.branch(e); branch != nil {
				visit(branch, flatten)
			}
			found = append(found, nil) // Other inputs take the other branch.
		case *hclsyntax.LiteralValueExpr:
		default:
			found = append(found, nil)
		}
	}
	visit(list, false)
	if steps > maxSteps {
		return []expression{nil}
	}
	return found
}

// branch returns the result that a condition takes, or nil if that is unknown.
func (m *module) branch(e *hclsyntax.ConditionalExpr) expression {
	switch condition, _ := text(m.eval(e.Condition)); condition {
	case "true":
		return e.TrueResult
	case "false":
		return e.FalseResult
	}
	return nil
}
