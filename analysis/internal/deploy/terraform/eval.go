package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// evaluator works out the expressions of one plan. It walks them itself, to keep the place of each
// value and to count its steps, and leaves the operators, conversions and functions to HCL and cty.
type evaluator struct {
	*loader
	assumed assumptions
	reads   *reads // of what is being evaluated

	shapesInstances map[string]bool // the files that a count or for_each reads

	nesting                int
	fileSteps, releaseStep int // releaseStep is the step at which the current release began
}

// env is where an expression stands: in an instance of a module, and perhaps in loops or a template file.
type env struct {
	*scope
	names *binding
	// iteration tells apart the rounds of the loops, and the calls of the template, around the expression.
	iteration string
	inLoop    bool
	// templateFile is all of the template file that it stands in, or nil.
	templateFile expression
}

// binding is a name such as each, or the variable of a loop.
type binding struct {
	name  any // a string, or the symbol of a splat
	value func() *value
	outer *binding
}

func (in env) bind(name any, v *value) env {
	in.names = &binding{name, func() *value { return v }, in.names}
	return in
}

func (in env) bound(name any) *binding {
	b := in.names
	for b != nil && b.name != name {
		b = b.outer
	}
	return b
}

func (ev *evaluator) isExhausted() bool {
	return ev.fileSteps > maxFileSteps || ev.fileSteps-ev.releaseStep > maxReleaseSteps
}

// charge counts the work of going through some values.
func (ev *evaluator) charge(inputs ...*value) {
	for _, v := range inputs {
		ev.fileSteps += v.size / itemSize
	}
}

// eval returns the value of e, which is unknown where only a real plan could tell.
func (ev *evaluator) eval(e expression, in env) *value {
	at := spanOf(e.Range())
	if ev.fileSteps++; ev.isExhausted() || ev.nesting > maxNesting {
		return unknown(at, tooManySteps)
	}
	ev.nesting++
	v := ev.evalKind(e, at, in)
	ev.nesting--
	if v.size > maxSize {
		return unknown(at, tooLarge)
	}
	return v
}

func (ev *evaluator) evalKind(e expression, at source.Span, in env) *value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return written(computed(e.Val, at), e)
	case *hclsyntax.ParenthesesExpr:
		return ev.eval(e.Expression, in)
	case *hclsyntax.TemplateWrapExpr:
		return ev.eval(e.Wrapped, in)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return written(computed(cty.StringVal(name), at), e)
		}
		return ev.eval(e.Wrapped, in)
	case *hclsyntax.TemplateExpr:
		return written(ev.template(e, in), e)
	case *hclsyntax.TupleConsExpr:
		items := make([]item, len(e.Exprs))
		for i, element := range e.Exprs {
			items[i] = item{value: ev.eval(element, in), in: e, step: i}
		}
		return written(tuple(at, items), e)
	case *hclsyntax.ObjectConsExpr:
		return written(ev.object(e, in), e)
	case *hclsyntax.ScopeTraversalExpr:
		return ev.reference(e.Traversal, in)
	case *hclsyntax.AnonSymbolExpr:
		return in.bound(e).value()
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(ev.eval(e.Source, in), e.Traversal, at)
	case *hclsyntax.IndexExpr:
		return index(ev.eval(e.Collection, in), ev.eval(e.Key, in), at)
	case *hclsyntax.SplatExpr:
		return ev.splat(e, in)
	case *hclsyntax.ForExpr:
		return ev.comprehension(e, in)
	case *hclsyntax.ConditionalExpr:
		return ev.conditional(e, in)
	case *hclsyntax.FunctionCallExpr:
		return ev.call(e, in)
	case *hclsyntax.UnaryOpExpr:
		operand := ev.eval(e.Val, in)
		return written(ev.apply(&hclsyntax.UnaryOpExpr{Op: e.Op, Val: literal(operand.Value)}, at, operand), e)
	case *hclsyntax.BinaryOpExpr:
		a, b := ev.eval(e.LHS, in), ev.eval(e.RHS, in)
		return ev.apply(&hclsyntax.BinaryOpExpr{LHS: literal(a.Value), Op: e.Op, RHS: literal(b.Value)}, at, a, b)
	}
	return unknown(at, unknownExpression)
}

// written records the expression of a value that has just been made.
func written(v *value, e expression) *value {
	v.expr = e
	return v
}

func literal(v cty.Value) expression { return &hclsyntax.LiteralValueExpr{Val: v} }

// apply lets HCL evaluate an operation whose operands are literals.
func (ev *evaluator) apply(operation expression, at source.Span, operands ...*value) *value {
	if slices.ContainsFunc(operands, spellsHugeNumber) {
		return unknown(at, tooLarge)
	}
	ev.charge(operands...)
	result, diagnostics := operation.Value(nil)
	if diagnostics.HasErrors() {
		return failure(at, operands...)
	}
	return computed(result, at, operands...)
}

func (ev *evaluator) object(e *hclsyntax.ObjectConsExpr, in env) *value {
	var items []item
	earlier := map[string]item{}
	for _, entry := range e.Items {
		it := keyed(ev.eval(entry.KeyExpr, in), ev.eval(entry.ValueExpr, in))
		if !it.spread && isLiteral(entry.KeyExpr) {
			it.in, it.step = e, it.name()
			if before, repeats := earlier[it.name()]; repeats {
				it.replaced, before.replaced = before.replaced, nil
				it.replaced = append(it.replaced, before)
			}
			earlier[it.name()] = it
		}
		items = append(items, it)
	}
	v := object(spanOf(e.Range()), items)
	v.repeated = in.inLoop
	return v
}

// keyed returns an entry of a map, or a spread if its key is unknown.
func keyed(key, v *value) item {
	if key.IsNull() {
		key = failure(key.at)
	}
	if key = key.convertedTo(cty.String); !key.IsKnown() {
		return spread(key)
	}
	return item{key: key, value: v}
}

func traverse(v *value, steps hcl.Traversal, at source.Span) *value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = index(v, computed(cty.StringVal(step.Name), at), at)
		case hcl.TraverseIndex:
			v = index(v, computed(step.Key, at), at)
		}
	}
	return v
}

// index returns an item of a collection.
func index(collection, key *value, at source.Span) *value {
	if spellsHugeNumber(key) {
		return unknown(at, tooLarge)
	}
	if step, ok := stepInto(collection, key.Value); ok {
		if it, found := collection.child(step); found {
			return it.value
		}
	}
	result, diagnostics := hcl.Index(collection.Value, key.Value, nil)
	if diagnostics.HasErrors() {
		return failure(at, collection, key)
	}
	return computed(result, at, key, collection)
}

// stepInto returns a key as the name or index that it is in a collection.
func stepInto(collection *value, key cty.Value) (any, bool) {
	if collection.isMap() {
		return text(key)
	}
	number, err := convert.Convert(key, cty.Number)
	if err != nil || collection.Type().IsSetType() {
		return nil, false
	}
	return wholeNumber(number)
}

func wholeNumber(number cty.Value) (int, bool) {
	if !number.IsKnown() || number.IsNull() || !number.AsBigFloat().IsInt() {
		return 0, false
	}
	i, _ := number.AsBigFloat().Int64()
	return int(i), true
}

// constant returns the text of a scalar that is written out. e may be nil.
func constant(e expression) (string, bool) {
	switch e := e.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return name, true
		}
		return constant(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return constant(e.Expression)
	case *hclsyntax.LiteralValueExpr:
		return text(computed(e.Val, source.Span{}).Value)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return constant(e.Parts[0])
		}
	}
	return "", false
}

// stepName returns the attribute or key that step i of a reference names.
func stepName(reference hcl.Traversal, i int) (string, bool) {
	if i < len(reference) {
		switch step := reference[i].(type) {
		case hcl.TraverseAttr:
			return step.Name, true
		case hcl.TraverseIndex:
			return constant(literal(step.Key))
		}
	}
	return "", false
}
