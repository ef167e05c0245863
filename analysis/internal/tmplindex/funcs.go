package tmplindex

import (
	"slices"
	"strings"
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
		return in.encode(c)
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
		return listOf(in.lookupArg(in.joinAll(c.rest()), c, 0))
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
		return in.concatLists(c.name, c.arg(0), exactList(c.rest()))
	case "prepend":
		return in.concatLists(c.name, exactList(c.rest()), c.arg(0))
	case "concat":
		return in.concatLists(c.name, c.args...)
	case "first", "last":
		return in.endOfList(c.arg(0), name)
	case "rest", "initial", "reverse", "slice", "compact", "uniq", "without":
		return in.sublist(c, name)
	case "has":
		return in.has(c)
	case "deepEqual":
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
	switch {
	case out.none(), isPredicate(c.name):
		return unknown
	case c.name == "toString", c.name == "trim":
		out.cond = c.arg(0).cond
	case makesActions(c):
		in.noteLiteral(in.stringFile(leftDelim)) // for a helper's output, which does not keep the pattern
		return in.join(out, in.textValue(anyAction))
	case out.has(filesKind) && c.cmd != nil && rewrites(c.cmd):
		in.noteFiles(out)
		return in.join(out, unknown)
	}
	return c.withEchoes(out)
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

// arithmetic evaluates a function that takes anything but a number or a string for zero.
func (in *interp) arithmetic(c invocation) value {
	var out value
	for _, arg := range c.args {
		in.inspect(arg, 0, c.name)
		for _, a := range arg.atoms {
			if a.path.inValues() {
				a.kind, a.aside = derived, false
				out = in.join(out, single(a.through(c.name)))
			}
		}
	}
	return out
}
