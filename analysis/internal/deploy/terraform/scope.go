package terraform

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// scope is one instance of a module.
type scope struct {
	*module
	// address is Terraform's, such as module.apps["web"].module.chart. It is empty for the root module.
	address string
	// key is the names of the calls that lead to it, joined by dots.
	key    string
	inputs *inputs // of the root module
	call   *hclsyntax.Block
	caller env // in which the arguments of the call stand

	named   map[string]*memo // by "local.name", "var.name" and the like
	callees map[string]*scope
}

func newScope(m *module, given *inputs) *scope {
	return &scope{module: m, inputs: given, named: map[string]*memo{}, callees: map[string]*scope{}}
}

// callee returns the scope of one instance of a module call.
func (s *scope) callee(m *module, call *hclsyntax.Block, of instance) *scope {
	address := joinNames(s.address, "module."+call.Labels[0]+of.suffix)
	if s.callees[address] == nil {
		inner := newScope(m, s.inputs)
		inner.address, inner.key, inner.call, inner.caller = address, joinNames(s.key, call.Labels[0]), call, of.env
		s.callees[address] = inner
	}
	return s.callees[address]
}

func joinNames(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "." + inner
}

// chain returns s and the scopes that lead to it, the root module last.
func (s *scope) chain() []*scope {
	var chain []*scope
	for ; s != nil; s = s.caller.scope {
		chain = append(chain, s)
	}
	return chain
}

// canCall reports whether a call of m would neither close a cycle nor go too deep.
func (s *scope) canCall(m *module) bool {
	chain := s.chain()
	return len(chain) <= maxCallDepth && !slices.ContainsFunc(chain, func(outer *scope) bool { return outer.realDir == m.realDir })
}

// named returns a value of a scope that is worked out once.
func (ev *evaluator) named(s *scope, name string, at source.Span, compute func() *value) *value {
	if s.named[name] == nil {
		s.named[name] = &memo{}
	}
	v := ev.remember(s.named[name], compute)
	switch {
	case v == nil:
		return unknown(at, unknownExpression)
	case v.at.File == "": // Nothing gives it a value, so it stands where it is used.
		return v.changed(func(v *value) { v.at = at })
	}
	return v
}

// definition evaluates what a local, a variable or an output is given.
func (ev *evaluator) definition(e expression, in env) *value {
	ev.reads.addFile(e.Range().Filename)
	return ev.eval(e, in)
}

func (ev *evaluator) reference(reference hcl.Traversal, in env) *value {
	at, root := spanOf(reference.SourceRange()), reference.RootName()
	if b := in.bound(root); b != nil {
		return traverse(b.value(), reference[1:], at)
	}
	name, named := stepName(reference, 1)
	var v *value
	switch {
	case in.scope == nil || !named || root == "terraform":
		return unknown(at, unknownExpression)
	case root == "var":
		v = ev.named(in.scope, "var."+name, at, func() *value { return ev.variable(in.scope, name) })
	case root == "local":
		if in.locals[name] == nil {
			return unknown(at, unknownExpression)
		}
		v = ev.named(in.scope, "local."+name, at, func() *value { return ev.definition(in.locals[name], env{scope: in.scope}) })
	case root == "path":
		v = ev.path(name, in.scope, at)
	case root == "module":
		v = ev.outputs(in.scope, name, reference)
	case root == "data":
		return unknown(at, dataSource)
	default:
		return unknown(at, resourceAttribute)
	}
	return traverse(v, reference[2:], at)
}

// path returns path.module and its like. As in Terraform, they start at the root module.
func (ev *evaluator) path(name string, s *scope, at source.Span) *value {
	switch name {
	case "root":
		return computed(cty.StringVal("."), at)
	case "cwd":
		return computed(cty.StringVal(filepath.ToSlash(ev.rootDir)), at)
	case "module":
		return computed(cty.StringVal(relative(ev.rootDir, s.dir)), at).tainted(traits{fromModulePath: true})
	}
	return failure(at)
}

// relative returns a path from dir with slashes, or the path itself if there is none.
func relative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

// outputs returns module.name. Only the output that the reference goes on to name is worked
// out, since two modules may each take an output of the other.
func (ev *evaluator) outputs(s *scope, name string, reference hcl.Traversal) *value {
	at, call := spanOf(reference.SourceRange()), s.calls[name]
	if call == nil {
		return unknown(at, unknownExpression)
	}
	m := ev.calledModule(s, call)
	if m == nil || !s.canCall(m) {
		return unknown(at, moduleOutput)
	}
	isCounted, isKeyed := attribute(call.Body, "count") != nil, attribute(call.Body, "for_each") != nil
	outputStep := 2
	if isCounted || isKeyed {
		outputStep++
	}
	wanted, _ := stepName(reference, outputStep)
	return ev.named(s, "module."+name+"."+wanted, at, func() *value {
		instances, unseen := ev.instances(call, s)
		if unseen != nil {
			return computed(cty.DynamicVal, at, unseen)
		}
		var items []item
		for _, i := range instances {
			items = append(items, item{key: i.key, value: ev.outputsOf(s.callee(m, call, i), wanted, at)})
		}
		switch {
		case isCounted:
			return tuple(at, items)
		case isKeyed:
			return object(at, items)
		}
		return items[0].value
	})
}

// outputsOf returns an object with the wanted output of an instance, or with all if that is "".
func (ev *evaluator) outputsOf(s *scope, wanted string, at source.Span) *value {
	if s.isBroken() {
		return unknown(at, unknownExpression)
	}
	all := map[string]*value{}
	for name, body := range s.outputs {
		if e := attribute(body, "value"); e != nil && (wanted == "" || wanted == name) {
			all[name] = ev.named(s, "output."+name, at, func() *value {
				return ev.definition(e, env{scope: s}).tainted(traits{secret: declaresSecret(body)})
			})
		}
	}
	return record(at, all)
}
