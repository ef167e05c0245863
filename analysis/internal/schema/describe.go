package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Entry is what a schema says of one path, over all its alternatives.
type Entry struct {
	Named   bool   // the last key is listed as a property
	Address string // for [Schema.Locate]
	Doc     string
	Types   []values.Type
	Choices []any
	Keys    []string // the properties below it, sorted
	Syntax  *Syntax

	Constants  []any    // of its alternatives, which may take other values too
	Required   []string // the keys that it must have, whichever alternative applies
	Deprecated bool
}

// Describe returns what the schema says of path.
func (s *Schema) Describe(path values.Path) (e Entry) {
	current := expand(s.root, nil)
	for _, step := range path {
		var next []*jsonschema.Schema
		e.Named = false
		for _, parent := range current {
			child, named := descend(parent, step)
			e.Named = e.Named || named
			next = expand(child, next)
		}
		current = next
	}
	keys := map[string]*jsonschema.Schema{}
	for _, part := range current {
		e.Address, e.Doc = cmp.Or(e.Address, part.Location), cmp.Or(e.Doc, part.Description)
		maps.Copy(keys, part.Properties)
		if part.Types != nil {
			e.Types = append(e.Types, typesOf(part.Types.ToStrings())...)
		}
		if part.Enum != nil {
			e.Choices = append(e.Choices, withFloats(part.Enum.Values)...)
		}
		if part.Const != nil {
			e.Constants = append(e.Constants, withFloats([]any{*part.Const})...)
		}
		e.Deprecated = e.Deprecated || part.Deprecated
		for _, extension := range part.Extensions {
			e.Syntax, _ = extension.(*Syntax)
		}
	}
	if len(current) > 0 {
		e.Required = requiredBy(current[0], map[*jsonschema.Schema]bool{})
	}
	slices.Sort(e.Types)
	e.Types, e.Keys = slices.Compact(e.Types), slices.Sorted(maps.Keys(keys))
	return e
}

// expand adds s, and every schema that applies or may apply with it, to found.
func expand(s *jsonschema.Schema, found []*jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(found, s) {
		return found
	}
	found = append(found, s)
	for _, other := range slices.Concat([]*jsonschema.Schema{s.Ref, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf) {
		found = expand(other, found)
	}
	return found
}

// requiredBy lists the keys that s requires without a condition.
func requiredBy(s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) []string {
	if s == nil || seen[s] {
		return nil
	}
	seen[s] = true
	keys := slices.Clone(s.Required)
	for _, other := range append([]*jsonschema.Schema{s.Ref}, s.AllOf...) {
		keys = append(keys, requiredBy(other, seen)...)
	}
	return keys
}

// descend returns the schema one step below s, and whether s lists that step as a property.
func descend(s *jsonschema.Schema, step any) (child *jsonschema.Schema, named bool) {
	key, isKey := step.(string)
	if !isKey {
		child, _ = s.Items.(*jsonschema.Schema)
		return cmp.Or(child, s.Items2020), false
	}
	if child, named = s.Properties[key]; named {
		return child, true
	}
	for pattern, matching := range s.PatternProperties {
		if pattern.MatchString(key) {
			return matching, false
		}
	}
	child, _ = s.AdditionalProperties.(*jsonschema.Schema)
	return child, false
}

func typesOf(names []string) []values.Type {
	types := make([]values.Type, len(names))
	for i, name := range names {
		types[i] = values.Type(name)
	}
	return types
}

// withFloats turns the library's json.Number into the float64 that values hold.
func withFloats(list []any) []any {
	converted := slices.Clone(list)
	for i, item := range converted {
		if number, ok := item.(json.Number); ok {
			converted[i], _ = number.Float64()
		}
	}
	return converted
}
