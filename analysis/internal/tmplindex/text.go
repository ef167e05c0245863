package tmplindex

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxText is the length of the longest string that is followed as a constant.
const maxText = 512

// textValue returns the value of a string in which any holes stand for unknown text.
func (in *interp) textValue(s string) value {
	switch {
	case len(s) > maxText && !strings.Contains(s, leftDelim), len(s) > 16*maxText, s == hole:
		return unknown
	case strings.Contains(s, hole):
		return single(atom{kind: pattern, val: s})
	}
	return constant(s)
}

// text returns the output of a template's plain text.
func (in *interp) text(dot value, text []byte) value {
	if !in.body.placed() && bytes.Contains(text, []byte(hole)) {
		// The text that tpl was given holds more of the template here.
		in.frame.tpls = append(in.frame.tpls, tplCall{in.newScope(dot, in.vars[0].value), in.at, in.destination()})
		return unknown
	}
	// Keys and names are short and have one line. White space must stay known, as it leaves an encoding whole.
	if in.discard || len(text) > maxText || bytes.IndexByte(bytes.TrimSpace(text), '\n') >= 0 {
		return unknown
	}
	return in.textValue(string(text))
}

// print returns the output of an action that yields v.
func (in *interp) print(v value) value {
	if in.discard {
		in.consume(v, Printed, "")
		return unknown
	}
	var out value
	for _, a := range v.atoms {
		switch {
		case a.kind == encoded, a.kind == pattern, a.isEcho():
			out = out.with(a)
		case a.kind == literal && a.val != nil:
			out = out.with(atom{kind: literal, val: textOf(a.val)})
		default:
			out = in.join(out, in.consume(single(a), Printed, ""))
		}
	}
	out.cond = v.cond
	return out
}

func textOf(constant any) string {
	if s, ok := constant.(string); ok {
		return s
	}
	return fmt.Sprint(constant)
}

// settle notes the reads that text has put off.
func (in *interp) settle(text value) {
	for _, a := range text.atoms {
		if a.kind == encoded {
			in.consume(single(a), 0, "")
		}
	}
}

// blurText returns a value for any text that is made of the given one.
func (in *interp) blurText(text value) value {
	if text.is("") {
		return text
	}
	in.settle(text)
	out := unknown
	for _, a := range text.atoms {
		if a.kind == filesKind {
			out = out.with(a)
		}
	}
	return out
}

func isBlank(text value) bool {
	return text.only(literal) && !slices.ContainsFunc(text.atoms, func(a atom) bool {
		s, ok := a.val.(string)
		return !ok || strings.TrimSpace(s) != ""
	})
}

// concat returns the output a followed by b.
func (in *interp) concat(a, b value) value {
	switch {
	case a.is(""):
		return b
	case b.is(""):
		return a
	case a.only(literal) && b.only(literal) && len(a.atoms)*len(b.atoms) <= maxConstants:
		var out value
		for _, x := range a.atoms {
			for _, y := range b.atoms {
				out = in.join(out, in.textValue(textOf(x.val)+textOf(y.val)))
			}
		}
		return out
	case isBlank(a):
		return padded(b)
	case isBlank(b):
		return padded(a)
	}
	return in.join(in.blurText(a), in.blurText(b))
}

// padded returns text with white space around it, which only a constant would show.
func padded(text value) value {
	var out value
	for _, a := range text.atoms {
		if a.kind == literal || a.kind == pattern {
			a = atom{kind: opaque}
		}
		out = out.with(a)
	}
	return out
}

// eitherOutput returns the output of a branch. Helpers answer questions by printing something or nothing.
func (in *interp) eitherOutput(c cond, then, otherwise value) value {
	if in.discard {
		return emptyText
	}
	out := in.join(then, otherwise)
	saysNo := func(v value) bool { return v.is("") || v.is("false") }
	switch {
	case saysNo(otherwise) && !saysNo(then):
		return out.decidedBy(c.and(condOf(then)))
	case saysNo(then) && !saysNo(otherwise):
		return out.decidedBy(c.negated().and(condOf(otherwise)))
	case then.is("true") && otherwise.cond != nil:
		return out.decidedBy(c.or(*otherwise.cond))
	}
	return value{atoms: out.atoms}
}

// spellings returns the texts that v may print as, with a hole for what is not known.
func spellings(v value) []string {
	var texts []string
	for _, a := range v.atoms {
		text := hole
		if a.isText() {
			text = textOf(a.val)
		}
		if !a.aside && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return []string{hole}
	}
	return texts
}

// compose returns the text that consists of one alternative of each part, for a call that reads its arguments.
func (in *interp) compose(c invocation, parts [][]string) value {
	texts := []string{""}
	for _, part := range parts {
		if len(texts)*len(part) > maxConstants {
			part = []string{hole}
		}
		longer := make([]string, 0, len(texts)*len(part))
		for _, text := range texts {
			for _, next := range part {
				in.spend(1 + len(text)/256)
				longer = append(longer, text+next)
			}
		}
		if texts = longer; in.exhausted() {
			return unknown
		}
	}
	var out value
	for _, text := range texts {
		out = in.join(out, in.textValue(text))
	}
	for _, arg := range c.args {
		for _, a := range in.consume(arg, Printed, c.name).atoms {
			if a.aside = a.kind == derived; a.kind != opaque {
				out = in.join(out, single(a))
			}
		}
	}
	return out
}

// concatenate evaluates print, println and cat.
func (in *interp) concatenate(c invocation) value {
	var parts [][]string
	for i, arg := range c.args {
		switch {
		case i == 0:
		case c.name == "println", c.name == "cat" && !mayBeNil(arg) && !mayBeNil(c.args[i-1]):
			parts = append(parts, []string{" "})
		case c.name == "cat", !isString(arg) && !isString(c.args[i-1]):
			parts = append(parts, []string{hole}) // there may be a space
		}
		parts = append(parts, spellings(arg))
	}
	if c.name == "println" {
		parts = append(parts, []string{"\n"})
	}
	return in.compose(c, parts)
}

func mayBeNil(v value) bool { return slices.ContainsFunc(v.atoms, atom.isNil) }

func isString(v value) bool {
	return !v.none() && !slices.ContainsFunc(v.atoms, func(a atom) bool {
		_, ok := a.val.(string)
		return !ok
	})
}

var verbPattern = lazyregexp.New(`%[-+# 0-9.*\[\]]*.?`)

func (in *interp) printf(c invocation) value {
	first, _ := c.arg(0).constant()
	format, ok := first.(string)
	if !ok || takesArgumentsOutOfOrder(format) {
		return in.generic(c, Printed)
	}
	var parts [][]string
	next, done := 1, 0
	for _, span := range verbPattern.FindAllStringIndex(format, -1) {
		verb := format[span[0]:span[1]]
		parts, done = append(parts, []string{format[done:span[0]]}), span[1]
		if verb == "%%" {
			parts = append(parts, []string{"%"})
			continue
		}
		in.checkVerb(c, next, verb)
		parts = append(parts, formatted(verb, c.arg(next)))
		next++
	}
	parts = append(parts, []string{format[done:]})
	if next < len(c.args) {
		parts = append(parts, []string{hole})
	}
	return in.compose(c, parts)
}

// takesArgumentsOutOfOrder reports whether a format has a verb such as %[2]s or %*d.
func takesArgumentsOutOfOrder(format string) bool {
	if !strings.ContainsAny(format, "*[") {
		return false
	}
	return strings.ContainsAny(strings.Join(verbPattern.FindAllString(format, -1), ""), "*[")
}

func formatted(verb string, v value) []string {
	return spellings(v.mapped(func(a atom) atom {
		if a.aside || printsPlainly(verb, a.val) {
			return a
		}
		return atom{kind: opaque}
	}))
}

// printsPlainly reports whether a verb prints a constant as print would.
func printsPlainly(verb string, constant any) bool {
	switch constant.(type) {
	case string:
		return verb == "%v" || verb == "%s"
	case int:
		return verb == "%v" || verb == "%d"
	}
	return verb == "%v"
}

// matches reports whether the holes of a pattern can be filled to give s.
func matches(pattern, s string) bool {
	parts := strings.Split(pattern, hole)
	s, ok := strings.CutPrefix(s, parts[0])
	if !ok || len(parts) == 1 {
		return ok && s == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, s, ok = strings.Cut(s, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(s, parts[len(parts)-1])
}
