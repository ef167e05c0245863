package probe

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The searches in this file look through the baseline without a render. A match
// may be chance, so rules use them to choose which experiments are worth running.

// contents indexes an object. Objects outlive many renders, and so does this.
type contents struct {
	numbers map[float64][]values.Path
	entries map[entry][]any
}

// entry is a key with the key of the map that holds it, or nil for a list item.
type entry struct {
	parent any
	key    string
}

func entryAt(parent any, key string) entry {
	if values.IsIndex(parent) {
		parent = nil
	}
	return entry{parent, key}
}

func indexContents(object values.Map) contents {
	c := contents{map[float64][]values.Path{}, map[entry][]any{}}
	for path, value := range values.All(object) {
		if n, ok := values.Float(value); ok {
			c.numbers[n] = append(c.numbers[n], path)
		}
		if len(path) > 1 {
			at := entryAt(path[len(path)-2], path.Key())
			c.entries[at] = append(c.entries[at], value)
		}
	}
	return c
}

// Holders returns the fields that hold a number.
func (l *Lab) Holders(n float64) (fields []Field) {
	for _, o := range l.baseline.Objects {
		for _, path := range o.contents().numbers[n] {
			fields = append(fields, Field{o, path})
		}
	}
	return fields
}

// HasEntry reports whether some object has this key and value below the parent step.
func (l *Lab) HasEntry(parent any, key string, value any) bool {
	return slices.ContainsFunc(l.baseline.Objects, func(o Object) bool {
		return slices.ContainsFunc(o.contents().entries[entryAt(parent, key)], func(v any) bool { return values.Equal(v, value) })
	})
}

// Prints reports whether any of the baseline's output holds text, openly or in a Secret.
func (l *Lab) Prints(text string) bool {
	if !l.Rendered() {
		return false
	}
	for _, output := range l.baseline.Files {
		if strings.Contains(output, text) {
			return true
		}
	}
	return slices.ContainsFunc(l.baseline.Objects, func(o Object) bool {
		data, _ := o.Value["data"].(values.Map)
		for key, value := range data {
			if plain, _ := decoded(Field{o, values.Keys("data", key)}, value).(string); strings.Contains(plain, text) {
				return true
			}
		}
		return false
	})
}
