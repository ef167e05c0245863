package kube

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Field describes a field of a built-in or custom kind. Its slices are shared and must not be changed.
type Field struct {
	Types           []values.Type                // empty if any type is accepted
	Choices         []any                        // of an enumeration
	WellKnown       []any                        // of a string that also takes other values, such as the type of a Secret
	Since           map[string]kubeversion.Minor // the versions that added some of those strings
	Fields          []string                     // of an object, sorted
	Required        []string                     // of the Fields
	Quantity, Bytes bool
	FileMode        bool // defaultMode and mode of volumes

	doc func() string
}

// Doc returns the field's documentation. For a custom resource, the first call parses its CRD again.
func (f Field) Doc() string {
	if f.doc == nil {
		return ""
	}
	return f.doc()
}

// Describe returns the field at path in objects of obj's kind.
// The path need not exist in obj, and any int in it stands for a list item.
func (v *Validator) Describe(obj values.Map, path values.Path) (Field, bool) {
	if _, isList := listItems(obj); isList && len(path) >= 2 {
		item, _ := values.Get(obj, path[:2])
		inner, _ := item.(values.Map)
		return v.Describe(inner, path[2:])
	}
	root, documented := v.shapesOf(obj)
	s := root.at(path)
	if s == nil || s == anyShape {
		return Field{}, false
	}
	return Field{
		Types:     s.types,
		Choices:   s.choices,
		WellKnown: s.wellKnown,
		Since:     s.since,
		Fields:    s.fieldNames(),
		Required:  s.required,
		Quantity:  s.format.isQuantity(),
		Bytes:     s.format.isQuantity() && countsBytes(obj, path),
		FileMode:  isFileMode(s, path),
		doc:       func() string { return documented().doc(path) },
	}, true
}

// shapesOf returns the shape of obj's kind, and a way to the same with documentation.
func (v *Validator) shapesOf(obj values.Map) (s *shape, documented func() *shape) {
	gvk := kindOf(obj)
	if _, rules, _ := v.custom(gvk); rules != nil {
		return rules.shape, rules.documented
	}
	if s = builtinShape(gvk); s == nil {
		s = unknownKindShape()
	}
	return s, func() *shape { return s }
}

// doc returns the documentation of the field at path. An item or entry has that of its list or map.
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

// isFileMode reports whether the field holds the permissions of a volume's files:
//
//	secret:
//	  defaultMode: 0440
//	  items: [{key: a, path: a, mode: 0400}]
func isFileMode(s *shape, path values.Path) bool {
	if !slices.Contains(s.types, values.Integer) {
		return false
	}
	isItemMode := path.Key() == "mode" && path.Parent().Parent().Key() == "items"
	return isItemMode || path.Key() == "defaultMode"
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
