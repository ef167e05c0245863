package resource

import "slices"

// Stack is an object, or a base with patches on top.
type Stack []Object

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

// Strings is like [tool.Doc.Strings] for the topmost object that has the keys.
func (s Stack) Strings(keys ...string) []string {
	o := s.Topmost(keys...)
	return o.Strings(o.Node, keys...)
}
