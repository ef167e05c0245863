package kube

import (
	"reflect"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// FromCatalog returns the CRD that a catalogue's JSON Schema for a kind was converted from, as far as that can be told.
func FromCatalog(kind Kind, jsonSchema []byte, source string) *CRD {
	define := func(string, bool) *definition {
		var root values.Map
		if json.Unmarshal(jsonSchema, &root) != nil {
			return nil
		}
		properties, _ := root["properties"].(values.Map)
		if len(properties) == 0 {
			return nil
		}
		root["type"] = "object"
		delete(properties, "status")
		toStructural(root)
		properties["metadata"] = values.Map{"type": "object"}
		// The schema does not tell the scope or the subresources, so they are those that refuse the least.
		def := &definition{prunes: true, dropsStatus: true}
		if decodeInto(root, &def.schema) != nil {
			return nil
		}
		return def
	}
	return &CRD{Names: soleVersion(kind), Source: source, Origin: Catalog, define: define}
}

const preservesUnknown = "x-kubernetes-preserve-unknown-fields"

// toStructural undoes, in place, what kubeconform's converter did to the schema of a field.
func toStructural(s values.Map) {
	delete(s, "$schema")
	// Rules in CEL change with most releases, and may read the status.
	delete(s, "x-kubernetes-validations")
	restoreType(s)
	properties, _ := s["properties"].(values.Map)
	for name, property := range properties {
		if property, ok := property.(values.Map); ok {
			toStructural(property)
		} else {
			delete(properties, name) // the converter takes a field named "properties" for the keyword
		}
	}
	if items, ok := s["items"].(values.Map); ok {
		toStructural(items)
	}
	switch extra := s["additionalProperties"].(type) {
	case values.Map:
		toStructural(extra)
	default:
		delete(s, "additionalProperties")
		isUntyped := s["type"] == nil && s["x-kubernetes-int-or-string"] == nil
		if isOpen := extra != false; isUntyped || (isOpen && s["type"] == "object") {
			s[preservesUnknown] = true
		}
	}
	for _, junctor := range []string{"allOf", "anyOf", "oneOf", "not"} {
		reopen(s[junctor])
	}
}

var convertedIntOrString = []any{values.Map{"type": "string"}, values.Map{"type": "integer"}}

// restoreType gives a field the one type, or int-or-string, that a CRD has for it.
func restoreType(s values.Map) {
	if reflect.DeepEqual(s["oneOf"], convertedIntOrString) {
		delete(s, "oneOf")
		s["x-kubernetes-int-or-string"] = true
	}
	if types, ok := s["type"].([]any); ok {
		delete(s, "type")
		if len(types) == 2 && types[1] == "null" {
			s["type"], s["nullable"] = types[0], true
		}
	}
}

// reopen removes the "additionalProperties": false that the converter also puts into
// alternatives, each of which names only the fields that it is about.
func reopen(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			reopen(item)
		}
	case values.Map:
		if v["additionalProperties"] == false {
			delete(v, "additionalProperties")
		}
		for _, item := range v {
			reopen(item)
		}
	}
}
