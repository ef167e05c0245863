package kube

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// shape returns the shape of the version's objects. Descriptions are most of a CRD's size, so they are optional.
func (d *definition) shape(documented bool) *shape {
	s := shapeBuilder{keepUnknown: !d.prunes, documented: documented}.build(d.schema, false)
	addResourceFields(s)
	return s
}

type shapeBuilder struct{ keepUnknown, documented bool }

// build converts a schema. The items of a list that keeps unknown fields are open too.
func (b shapeBuilder) build(schema *apiextensionsv1.JSONSchemaProps, open bool) *shape {
	if preserves := schema.XPreserveUnknownFields; preserves != nil && *preserves {
		open = true
	}
	s := &shape{types: schemaTypes(schema), choices: schemaChoices(schema), required: schema.Required, open: open || b.keepUnknown}
	if schema.Pattern == quantityPattern {
		s.format = quantityPatternFormat
	}
	if b.documented {
		s.docs = map[string]string{"": schema.Description}
	}
	if len(schema.Properties) > 0 {
		s.fields = make(map[string]*shape, len(schema.Properties))
	}
	for name, property := range schema.Properties {
		field := b.build(&property, false)
		if isResourceList(name) && isMapOfStrings(field) {
			field.entries.format = quantityTextFormat
		}
		s.fields[name] = field
	}
	switch extra := schema.AdditionalProperties; {
	case schema.Items != nil && schema.Items.Schema != nil:
		s.entries = b.build(schema.Items.Schema, open)
	case extra != nil && extra.Schema != nil:
		s.entries = b.build(extra.Schema, false)
	case extra != nil:
		s.open = true
	}
	if schema.XEmbeddedResource {
		addResourceFields(s)
	}
	return s
}

// isMapOfStrings reports whether s is a map whose values may be any string,
// which is how CRDs that were written by hand declare resources:
//
//	limits: {type: object, additionalProperties: {type: string}}
func isMapOfStrings(s *shape) bool {
	if !s.accepts(values.Object) || s.entries == nil {
		return false
	}
	return s.entries.format == noFormat && slices.Contains(s.entries.types, values.String)
}

// addResourceFields gives s the apiVersion, kind and metadata that the server knows whatever the schema says.
func addResourceFields(s *shape) {
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	maps.Copy(s.fields, unknownKindShape().fields)
}

func schemaTypes(schema *apiextensionsv1.JSONSchemaProps) []values.Type {
	if schema.XIntOrString {
		return []values.Type{values.Integer, values.String}
	}
	if t := values.Type(schema.Type); typeNames[t] != "" {
		return []values.Type{t}
	}
	var types []values.Type
	for _, option := range slices.Concat(schema.AnyOf, schema.OneOf) {
		more := schemaTypes(&option)
		if more == nil {
			return nil
		}
		types = append(types, more...)
	}
	return slices.Compact(types)
}

func schemaChoices(schema *apiextensionsv1.JSONSchemaProps) []any {
	var choices []any
	for _, option := range schema.Enum {
		var choice any
		if json.Unmarshal(option.Raw, &choice) == nil {
			choices = append(choices, choice)
		}
	}
	return choices
}
