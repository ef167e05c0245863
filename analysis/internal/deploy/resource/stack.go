package resource

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

// Stack is an object, or a base with a patch on top.
type Stack []Object

// StackOf puts a patch on its base, if there is just one. It reports whether o is a patch.
func (r Reader) StackOf(o Object, partial bool) (Stack, bool) {
	if !partial && !r.IsOffered(patchFileKey(r.Path)) {
		return Stack{o}, false
	}
	whole := o
	o.Doc = o.With(tool.Dialect{Placeholders: Dialect.Placeholders, Patch: true})
	bases := slices.DeleteFunc(r.Find(o.Kind, o.Name, o.Namespace), func(base Object) bool {
		return base.Text.File == o.Text.File
	})
	// Nothing shows it to be a patch, so it is merely incomplete.
	if len(bases) == 0 && !r.IsOffered(patchFileKey(r.Path)) && !r.IsOffered(o.Key()) {
		return Stack{whole}, false
	}
	if len(bases) != 1 {
		return Stack{o}, true
	}
	return Stack{bases[0], o}, true
}

// Topmost returns the topmost object that has the given keys, or else the topmost one.
func (s Stack) Topmost(keys ...string) Object {
	for _, o := range slices.Backward(s) {
		if o.At(keys...) != nil {
			return o
		}
	}
	return s[len(s)-1]
}

// Lookup is like [tool.Doc.Lookup] for the topmost object that has the keys.
func (s Stack) Lookup(keys ...string) (string, bool) {
	o := s.Topmost(keys...)
	return o.Lookup(o.Node, keys...)
}

// Has reports whether any of the objects has the given keys.
func (s Stack) Has(keys ...string) bool { return s.Topmost(keys...).At(keys...) != nil }

// Field is like [Object.Field] for the topmost object that has the keys.
func (s Stack) Field(keys ...string) string { return s.Topmost(keys...).Field(keys...) }
