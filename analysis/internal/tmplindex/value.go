package tmplindex

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A value stands for all that an expression may evaluate to: any one of its atoms.
type value struct {
	atoms []atom // shared, never changed
	cond  *cond  // what makes it true or false, if that takes more than looking at the atoms
}

type kind uint8

const (
	opaque    kind = iota // anything; the values that went into it have been noted as read
	literal               // val is nil, a bool, a string, an int or a float64
	pattern               // val is a string with holes for unknown text
	ref                   // whatever lies at path
	derived               // opaque, but computed from path, whose read it goes on describing
	dictKind              // val is a *dict
	listKind              // val is a *list
	encoded               // val is an *encoding
	filesKind             // val is a *fileGroup: those files, or their names or contents
)

// hole stands for unknown text in a pattern.
const hole = "\x00"

type atom struct {
	kind   kind
	whole  bool // a ref to all the values of a chart
	copied bool // a ref to a copy: changing it changes no value
	vague  bool // a ref to path or to anything below it, all of which has escaped
	aside  bool // a derived atom that is no alternative: it only goes with a pattern that it is part of
	use    Use  // what has been done with path so far
	path   path
	site   site
	pipe   *stage
	val    any
}

// A stage is the last function of a pipeline.
type stage struct {
	prev     *stage
	name     string
	length   int
	fallback any
}

const maxPipeline = 16

func (s *stage) len() int {
	if s == nil {
		return 0
	}
	return s.length
}

func (s *stage) names() []string {
	var names []string
	for ; s != nil; s = s.prev {
		names = append(names, s.name)
	}
	slices.Reverse(names)
	return names
}

// through returns a as it leaves the function fn, or a itself if fn is empty.
func (a atom) through(fn string) atom {
	if fn != "" && a.path != "" && a.pipe.len() < maxPipeline {
		next := &stage{prev: a.pipe, name: fn, length: a.pipe.len() + 1}
		if a.pipe != nil {
			next.fallback = a.pipe.fallback
		}
		a.pipe = next
	}
	return a
}

func (a atom) same(b atom) bool {
	if a.kind != b.kind || a.path != b.path || a.site != b.site {
		return false
	}
	sameFlags := a.copied == b.copied && a.vague == b.vague && a.aside == b.aside
	return sameFlags && a.use == b.use && a.val == b.val
}

// isExactRef reports whether a is what lies at its path, and not perhaps something below.
func (a atom) isExactRef() bool { return a.kind == ref && !a.vague }

// isText reports whether a prints as text of which at least a part is known.
func (a atom) isText() bool { return a.kind == pattern || (a.kind == literal && a.val != nil) }

func (a atom) isNil() bool { return a.kind == literal && a.val == nil }

// A dict is a map that a template made. Changes only ever add to what it may hold.
type dict struct {
	fields []field
	rest   value // what lies under keys that are not known
	bases  value // the maps whose keys show through
	exact  bool  // it has its fields and nothing else
	fixed  bool  // it is Helm's and shared: changes go to the paths that it refers to
	born   int   // the clock at its creation
	busy   bool  // it is being traversed
}

type field struct {
	key   string
	value value
}

// isContext reports whether d is the dot that Helm gives a chart's templates.
func (d *dict) isContext() bool { return d.fixed && d.find("Values") >= 0 }

// isSecretData reports whether a key of d holds the data of a Secret. A kind that is computed may be Secret.
func (d *dict) isSecretData(key string) bool {
	if key != "data" {
		return key == "stringData"
	}
	i := d.find("kind")
	return i >= 0 && slices.ContainsFunc(d.fields[i].value.atoms, func(a atom) bool { return a.kind != literal || a.val == "Secret" })
}

func (d *dict) find(key string) int {
	return slices.IndexFunc(d.fields, func(f field) bool { return f.key == key })
}

// A list is a list that a template made. It never changes.
type list struct {
	items []value
	exact bool // else items has one element, for all that the list may hold
}

// An encoding is text from toYaml and its like. Nothing is read until the text
// is used, because it may yet be decoded again.
type encoding struct {
	of    value
	funcs []string // the encoder, and what has since been done to the white space
}

type fileGroup struct{ files []*file }

var (
	unknown   = single(atom{kind: opaque})
	nilValue  = constant(nil)
	emptyText = constant("")
)

func single(a atom) value            { return value{atoms: []atom{a}} }
func constant(c any) value           { return single(atom{kind: literal, val: c}) }
func refValue(p path) value          { return single(atom{kind: ref, path: p}) }
func dictValue(d *dict) value        { return single(atom{kind: dictKind, val: d}) }
func filesValue(files []*file) value { return single(atom{kind: filesKind, val: &fileGroup{files}}) }
func exactList(items []value) value {
	return single(atom{kind: listKind, val: &list{items: items, exact: true}})
}
func listOf(item value) value { return single(atom{kind: listKind, val: &list{items: []value{item}}}) }

func (v value) none() bool { return len(v.atoms) == 0 }

func (v value) has(k kind) bool {
	return slices.ContainsFunc(v.atoms, func(a atom) bool { return a.kind == k })
}

func (v value) only(k kind) bool {
	return !v.none() && !slices.ContainsFunc(v.atoms, func(a atom) bool { return a.kind != k })
}

// constant returns the one constant that v is.
func (v value) constant() (any, bool) {
	if len(v.atoms) != 1 || v.atoms[0].kind != literal {
		return nil, false
	}
	return v.atoms[0].val, true
}

// plainRef returns the one path that v is.
func (v value) plainRef() (atom, bool) {
	if len(v.atoms) != 1 {
		return atom{}, false
	}
	return v.atoms[0], v.atoms[0].isExactRef()
}

func (v value) is(c any) bool {
	got, ok := v.constant()
	return ok && got == c
}

// with returns v, or else a.
func (v value) with(a atom) value {
	if slices.ContainsFunc(v.atoms, a.same) {
		return value{atoms: v.atoms}
	}
	return value{atoms: append(slices.Clip(v.atoms), a)}
}

// mapped returns v with f applied to each atom.
func (v value) mapped(f func(atom) atom) value {
	atoms := make([]atom, len(v.atoms))
	for i, a := range v.atoms {
		atoms[i] = f(a)
	}
	return value{atoms: atoms, cond: v.cond}
}

func (v value) through(fn string) value {
	return v.mapped(func(a atom) atom { return a.through(fn) })
}

// truth returns whether v is truthy, if that is the same whatever the values are.
func (v value) truth() (truthy, known bool) {
	for i, a := range v.atoms {
		t, ok := a.truth()
		if !ok || (i > 0 && t != truthy) {
			return false, false
		}
		truthy = t
	}
	return truthy, !v.none()
}

func (a atom) truth() (truthy, known bool) {
	switch val := a.val.(type) {
	case *dict:
		return len(val.fields) > 0, val.exact || val.isContext()
	case *list:
		return len(val.items) > 0, val.exact
	}
	return a.kind == literal && values.Truthy(a.val), a.kind == literal
}
