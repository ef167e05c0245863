package kube

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A shape is what a decoder accepts at one place of an object.
type shape struct {
	goType    string                       // of a struct, as in "core.v1.PodSpec"
	types     []values.Type                // empty if any type is accepted
	format    format                       // further demands on a scalar
	choices   []any                        // of an enumeration
	wellKnown []any                        // the constants of a string that also takes other values
	since     map[string]kubeversion.Minor // the versions that added some of the constants
	required  []string                     // of the fields
	fields    map[string]*shape            // of an object
	docs      map[string]string            // of the fields, and under "" of the shape itself
	entries   *shape                       // of the items of a list or the values of a map
	open      bool                         // keys that are neither fields nor entries are kept
}

// A format restricts a scalar beyond its type.
type format uint8

const (
	noFormat format = iota
	int32Format
	int64Format
	byteFormat
	base64Format
	timeFormat
	microTimeFormat
	durationFormat
	quantityFormat        // parsed by a built-in type
	quantityPatternFormat // matched by the pattern that CRD generators write
	quantityTextFormat    // a quantity that a CRD declares as any string
)

func (f format) isQuantity() bool {
	return f == quantityFormat || f == quantityPatternFormat || f == quantityTextFormat
}

var (
	anyShape    = &shape{open: true}
	stringShape = &shape{types: []values.Type{values.String}}
)

// child returns the shape one step below s, or nil if there is no such place.
func (s *shape) child(step any) *shape {
	if s == nil {
		return nil
	}
	key, isKey := step.(string)
	if field := s.fields[key]; isKey && field != nil {
		return field
	}
	container := values.Array
	if isKey {
		container = values.Object
	}
	switch {
	case !s.accepts(container):
		return nil
	case s.entries != nil:
		return s.entries
	case s.open || !isKey:
		return anyShape
	}
	return nil
}

// at returns the shape at path below s, or nil if there is no such place.
func (s *shape) at(path values.Path) *shape {
	for _, step := range path {
		s = s.child(step)
	}
	return s
}

func (s *shape) accepts(t values.Type) bool {
	if len(s.types) == 0 || slices.Contains(s.types, t) {
		return true
	}
	return t == values.Integer && slices.Contains(s.types, values.Number)
}

func (s *shape) fieldNames() []string { return slices.Sorted(maps.Keys(s.fields)) }
