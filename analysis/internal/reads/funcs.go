package reads

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/sprig/v3"
)

// apply evaluates a call of any function but and and or.
func (in *interp) apply(c invocation) value {
	name := c.name
	if plain, ok := strings.CutPrefix(name, "must"); ok && plain != "" {
		name = strings.ToLower(plain[:1]) + plain[1:]
	}
	switch name {
	case "include":
		return in.include(c)
	case "tpl":
		return in.tpl(c)

	case "default":
		return in.firstTruthy([]value{c.arg(1), c.arg(0)}, name)
	case "coalesce":
		return in.firstTruthy(append(c.args, nilValue), name)
	case "ternary":
		return in.ternary(c)
	case "required":
		in.consume(c.arg(0), Printed, name)
		in.inspect(c.arg(1), Required, name)
		return c.arg(1).through(name)
	case "not", "empty":
		return in.not(c)
	case "all", "any":
		in.test(in.joinAll(c.args), name)
		return unknown
	case "eq", "ne", "lt", "le", "gt", "ge":
		return in.compare(c)
	case "kindIs", "typeIs", "typeIsLike", "kindOf", "typeOf":
		return in.checkKind(c)

	case "print", "println", "cat":
		return in.concatenate(c)
	case "printf":
		return in.printf(c)
	case "toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson", "toToml":
		return single(atom{kind: encoded, val: &encoding{of: in.snapshot(c.arg(0)), funcs: []string{c.name}}})
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray", "fromToml":
		return in.decode(c)
	case "indent", "nindent", "trim":
		return in.respace(c)
	case "int", "int64", "float64", "add", "add1", "sub", "mul", "div", "mod", "max", "min",
		"addf", "subf", "mulf", "divf", "maxf", "minf", "floor", "ceil", "round", "until", "untilStep":
		return in.arithmetic(c)

	case "dict":
		return in.makeDict(c)
	case "index", "get":
		return in.index(c)
	case "dig":
		return in.dig(c)
	case "hasKey":
		return in.hasKey(c)
	case "pick":
		return in.pick(c)
	case "omit":
		return in.omit(c)
	case "pluck":
		return listOf(in.lookup(in.joinAll(c.from(1)), c.arg(0), name))
	case "keys":
		return listOf(in.keys(in.joinAll(c.args), 0, name))
	case "values":
		in.inspect(c.arg(0), 0, name)
		return listOf(in.items(c.arg(0)))
	case "len":
		return in.length(c)
	case "deepCopy":
		return in.ownDict(in.deepCopy(c.arg(0).through(name)))
	case "set":
		return in.set(c, c.arg(2))
	case "unset":
		return in.set(c, nilValue)
	case "merge", "mergeOverwrite":
		return in.merge(c)

	case "list", "tuple":
		return exactList(c.args)
	case "append", "push":
		return in.concatLists(c.name, c.arg(0), exactList(c.from(1)))
	case "prepend":
		return in.concatLists(c.name, exactList(c.from(1)), c.arg(0))
	case "concat":
		return in.concatLists(c.name, c.args...)
	case "first", "last":
		return in.endOfList(c.arg(0), name)
	case "rest", "initial", "reverse", "slice", "compact", "uniq", "without":
		return in.sublist(c, name)
	case "has", "deepEqual":
		in.generic(c, 0)
		return unknown
	}
	if folded, ok := in.fold(c); ok {
		return folded
	}
	return in.generic(c, Printed)
}

// generic evaluates a function that may read all of its arguments.
func (in *interp) generic(c invocation, use Use) value {
	var out value
	for _, arg := range c.args {
		if !arg.only(literal) || slices.ContainsFunc(arg.atoms, holdsTemplate) {
			out = in.join(out, in.consume(arg, use, c.name))
		}
	}
	if out.none() {
		return unknown
	}
	if isPredicate(c.name) {
		return unknown
	}
	if c.name == "toString" {
		out.cond = c.arg(0).cond
	}
	return out
}

func isPredicate(fn string) bool {
	switch fn {
	case "contains", "hasPrefix", "hasSuffix", "regexMatch", "mustRegexMatch", "semverCompare", "Has":
		return true
	}
	return false
}

func holdsTemplate(a atom) bool {
	s, _ := a.val.(string)
	return strings.Contains(s, leftDelim)
}

// foldable holds the functions that charts build keys and names with. They are pure and cannot panic.
var foldable = func() map[string]reflect.Value {
	all, pure := sprig.TxtFuncMap(), map[string]reflect.Value{}
	for name := range strings.FieldsSeq(`toString lower upper title untitle camelcase kebabcase snakecase trim
		trimAll trimPrefix trimSuffix trunc replace contains hasPrefix hasSuffix split splitList`) {
		pure[name] = reflect.ValueOf(all[name])
	}
	return pure
}()

// fold calls a pure function on constants, of which the last may have alternatives.
func (in *interp) fold(c invocation) (value, bool) {
	fn, ok := foldable[c.name]
	if !ok || fn.Type().NumIn() != len(c.args) || !c.arg(-1).only(literal) {
		return value{}, false
	}
	var out value
	for _, last := range c.arg(-1).atoms {
		args := make([]reflect.Value, len(c.args))
		for i, arg := range c.args {
			val, ok := arg.constant()
			if i == len(args)-1 {
				val, ok = last.val, true
			}
			text, _ := val.(string)
			if args[i] = reflect.ValueOf(val); !ok || val == nil || len(text) > maxText || !args[i].Type().AssignableTo(fn.Type().In(i)) {
				return value{}, false
			}
		}
		in.spend(16)
		out = in.join(out, in.fromGo(fn.Call(args)[0].Interface()))
	}
	if c.name == "toString" || c.name == "trim" {
		out.cond = c.arg(-1).cond
	}
	return out, true
}

func (in *interp) fromGo(v any) value {
	switch v := v.(type) {
	case string:
		return in.textValue(v)
	case []string:
		items := make([]value, len(v))
		for i, s := range v {
			items[i] = constant(s)
		}
		return exactList(items)
	case map[string]string: // from split
		d := &dict{exact: true, born: in.tick()}
		for i := range len(v) {
			key := "_" + strconv.Itoa(i)
			d.fields = append(d.fields, field{key, constant(v[key])})
		}
		return dictValue(d)
	}
	return constant(v)
}

// firstTruthy evaluates default, coalesce and or: the first candidate that is not empty, or else the last.
func (in *interp) firstTruthy(candidates []value, fn string) value {
	var out value
	last := len(candidates) - 1
	for i, v := range candidates[:last] {
		truthy, known := v.truth()
		if known && truthy {
			return in.join(out, v)
		}
		if known {
			continue
		}
		fallback, _ := candidates[i+1].constant()
		v = truthyPart(v).mapped(func(a atom) atom {
			if a = a.through(fn); a.kind == ref && a.use&Defaulted == 0 {
				a.use |= Defaulted
				a.pipe = &stage{prev: a.pipe.prev, name: a.pipe.name, length: a.pipe.length, fallback: publicConstant(fallback)}
			}
			return a
		})
		if fn != "or" { // whose operands are tested, and whose result may be no more than that
			in.inspect(v, 0, "")
		}
		out = in.join(out, v)
	}
	return in.join(out, candidates[last])
}

func (in *interp) ternary(c invocation) value {
	in.test(c.arg(2), c.name)
	if truthy, known := c.arg(2).truth(); known && truthy {
		return c.arg(0)
	} else if known {
		return c.arg(1)
	}
	return value{atoms: in.join(c.arg(0), c.arg(1)).atoms}
}

func (in *interp) not(c invocation) value {
	in.test(c.arg(0), c.name)
	if truthy, known := c.arg(0).truth(); known {
		return constant(!truthy)
	}
	return unknown.decidedBy(condOf(c.arg(0)).negated())
}

func (in *interp) compare(c invocation) value {
	for _, arg := range c.args {
		in.inspect(arg, Compared, c.name)
	}
	in.checkComparison(c)
	left, leftKnown := c.arg(0).constant()
	right, rightKnown := c.arg(1).constant()
	var equal cond
	switch {
	case c.name != "eq" && c.name != "ne":
		return unknown
	case leftKnown && rightKnown && len(c.args) == 2 && reflect.TypeOf(left) == reflect.TypeOf(right):
		return constant((left == right) == (c.name == "eq"))
	case leftKnown:
		equal = equalityCond(c.arg(1), left)
	case rightKnown:
		equal = equalityCond(c.arg(0), right)
	}
	if c.name == "ne" {
		equal = equal.negated()
	}
	return unknown.decidedBy(equal)
}

func (in *interp) checkKind(c invocation) value {
	for _, arg := range c.args {
		in.inspect(arg, 0, c.name)
	}
	for _, a := range c.arg(-1).atoms {
		in.kindChecked[a.path] = true
	}
	if len(c.args) == 2 && c.arg(0).is("string") && isString(c.arg(1)) {
		return constant(true)
	}
	return unknown
}

// arithmetic evaluates a function that takes anything but a number or a string for zero.
func (in *interp) arithmetic(c invocation) value {
	var out value
	for _, arg := range c.args {
		in.inspect(arg, 0, c.name)
		for _, a := range arg.atoms {
			if a.path.inValues() {
				a.kind = derived
				out = in.join(out, single(a.through(c.name)))
			}
		}
	}
	return out
}

// respace evaluates a function that changes only white space, which YAML and JSON survive.
func (in *interp) respace(c invocation) value {
	text := c.arg(-1)
	if !text.only(encoded) {
		if folded, ok := in.fold(c); ok {
			return folded
		}
		return in.generic(c, Printed)
	}
	if len(c.args) > 1 {
		in.inspect(c.arg(0), 0, c.name)
	}
	return text.mapped(func(a atom) atom {
		if e := a.val.(*encoding); len(e.funcs) < maxPipeline {
			a.val = &encoding{of: e.of, funcs: append(slices.Clip(e.funcs), c.name)}
		}
		return a
	})
}

// decode evaluates fromYaml and its like.
func (in *interp) decode(c invocation) value {
	var out value
	for _, a := range c.arg(0).atoms {
		if e, ok := a.val.(*encoding); ok {
			in.inspect(e.of, 0, "")
			out = in.join(out, in.deepCopy(e.of.through(e.funcs[0]).through(c.name)))
		} else {
			out = in.join(out, in.consume(single(a), 0, c.name))
		}
	}
	// Nothing is certain of the result: numbers change their type, and decoding may fail.
	return dictValue(&dict{bases: in.join(out, unknown), born: in.tick()})
}
