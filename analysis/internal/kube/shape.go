package kube

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A shape is what a decoder accepts at one place of an object.
type shape struct {
	types   []values.Type     // empty if anything goes
	format  format            // further demands on a scalar
	choices []any             // of an enumeration
	fields  map[string]*shape // of an object
	docs    map[string]string // of the fields
	entries *shape            // of the items of a list or the values of a map
	open    bool              // keys that are neither fields nor entries are kept
}

type format uint8

const (
	plain format = iota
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

func (s *shape) at(path values.Path) *shape {
	for _, step := range path {
		s = s.child(step)
	}
	return s
}

func (s *shape) accepts(t values.Type) bool {
	return len(s.types) == 0 || slices.Contains(s.types, t) || t == values.Integer && slices.Contains(s.types, values.Number)
}

func (s *shape) fieldNames() []string { return slices.Sorted(maps.Keys(s.fields)) }

// Field describes a field of a built-in or custom kind. Its slices are shared and must not be changed.
type Field struct {
	Types           []values.Type // empty if anything goes
	Doc             string
	Choices         []any    // of an enumeration
	Fields          []string // of an object, sorted
	Quantity, Bytes bool
	FileMode        bool // defaultMode and mode of volumes
}

// Describe returns the field at path in objects of obj's kind.
// The path need not exist in obj, and any int in it stands for a list item.
func (v *Validator) Describe(obj values.Map, path values.Path) (Field, bool) {
	if _, isList := listItems(obj); isList && len(path) >= 2 {
		item, _ := values.Get(obj, path[:2])
		inner, _ := item.(values.Map)
		return v.Describe(inner, path[2:])
	}
	root := v.documentedShape(obj)
	s := root.at(path)
	if s == nil || s == anyShape {
		return Field{}, false
	}
	return Field{
		Types:    s.types,
		Doc:      root.doc(path),
		Choices:  s.choices,
		Fields:   s.fieldNames(),
		Quantity: s.format.isQuantity(),
		Bytes:    s.format.isQuantity() && countsBytes(obj, path),
		FileMode: isFileMode(s, path),
	}, true
}

func (v *Validator) documentedShape(obj values.Map) *shape {
	gvk := kindOf(obj)
	if _, rules := v.custom(gvk); rules != nil {
		return rules.documented()
	}
	if s := builtinShape(gvk); s != nil {
		return s
	}
	return unknownKindShape()
}

// doc documents the field at path. An item or entry goes by the list or map that holds it.
func (s *shape) doc(path values.Path) string {
	doc := s.docs[""]
	for _, step := range path {
		if key, _ := step.(string); s.fields[key] != nil {
			doc = s.docs[key]
			if doc == "" {
				doc = s.fields[key].docs[""]
			}
		}
		s = s.child(step)
	}
	return doc
}

func isFileMode(s *shape, path values.Path) bool {
	inItems := path.Parent().Parent().Key() == "items"
	return slices.Contains(s.types, values.Integer) && (path.Key() == "defaultMode" || path.Key() == "mode" && inItems)
}

// ZeroMatters reports whether a built-in field of this name means something else when it is 0 or false than when it is absent.
func ZeroMatters(field string) bool {
	switch field {
	case "replicas", "revisionHistoryLimit", "terminationGracePeriodSeconds", "backoffLimit", "ttlSecondsAfterFinished",
		"successfulJobsHistoryLimit", "failedJobsHistoryLimit", "maxUnavailable", "maxSurge", "runAsUser", "runAsGroup", "fsGroup",
		"automountServiceAccountToken", "enableServiceLinks", "allowPrivilegeEscalation", "allocateLoadBalancerNodePorts", "hostUsers":
		return true
	}
	return false
}
