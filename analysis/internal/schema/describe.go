package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Entry is what a schema says of one path, over all its alternatives.
type Entry struct {
	Named   bool // the last key is listed as a property
	Address string
	Doc     string
	Types   []values.Type
	Choices []any
	Keys    []string // the properties below it, sorted
	Syntax  *Syntax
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
			e.Choices = append(e.Choices, plainList(part.Enum.Values)...)
		}
		for _, extension := range part.Extensions {
			e.Syntax, _ = extension.(*Syntax)
		}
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

// plainList turns the library's json.Number into the float64 that values hold.
func plainList(list []any) []any {
	plain := slices.Clone(list)
	for i, item := range plain {
		if number, ok := item.(json.Number); ok {
			plain[i], _ = number.Float64()
		}
	}
	return plain
}

// Locate returns the range of the key at an address, or the start of the text if it lies elsewhere.
func (s *Schema) Locate(address string) source.Range {
	pointer, ok := strings.CutPrefix(address, base+"#/")
	if !ok {
		return source.Range{}
	}
	steps := strings.Split(pointer, "/")
	for i, step := range steps {
		step, _ = url.PathUnescape(step)
		steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}
	if isJSON(s.Text) {
		return locateJSON(json.NewDecoder(bytes.NewReader(s.Text)), steps)
	}
	root := yamldoc.Parse(s.Text).Documents[0].Root
	if node := root.Find(pathIn(root.Value, steps)); node != nil {
		return node.KeyRange
	}
	return source.Range{}
}

// locateJSON skips through the tokens, as schemas are too large to parse with positions for one lookup.
func locateJSON(d *json.Decoder, steps []string) (at source.Range) {
	for _, step := range steps {
		open, err := d.Token()
		for i := 0; err == nil && d.More(); i++ {
			var name json.Token = strconv.Itoa(i)
			if open == json.Delim('{') {
				name, _ = d.Token()
			}
			if name == step {
				if end := int(d.InputOffset()); open == json.Delim('{') {
					at = source.Range{Start: max(end-len(step)-len(`""`), 0), End: end}
				}
				break
			}
			err = d.Decode(new(json.RawMessage))
		}
	}
	return at
}
