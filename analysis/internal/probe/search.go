package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The searches in this file look through the baseline without a render. A match
// may be chance, so rules use them to choose which experiments are worth running.

// contents indexes objects. One object's is kept with it, as most outlive many renders.
type contents struct {
	numbers map[float64][]Field
	entries map[entry]bool
}

// entry is a scalar with its key, and the key of the map that holds it (nil in a list).
type entry struct {
	parent any
	key    string
	value  any
}

func entryOf(parent any, key string, value any) entry {
	if values.IsIndex(parent) {
		parent = nil
	}
	if n, ok := values.Float(value); ok {
		value = n
	} else if t := values.TypeOf(value); t.Collection() {
		value = t
	}
	return entry{parent, key, value}
}

func indexContents(object values.Map) *contents {
	c := &contents{map[float64][]Field{}, map[entry]bool{}}
	for path, value := range values.All(object) {
		if n, ok := values.Float(value); ok {
			c.numbers[n] = append(c.numbers[n], Field{Path: path})
		}
		if len(path) > 1 {
			c.entries[entryOf(path[len(path)-2], path.Key(), value)] = true
		}
	}
	return c
}

// maxScans is the number of searches from which one index of all objects is cheaper than asking each.
const maxScans = 200

// merged returns the index of all objects, once that pays.
func (l *Lab) merged() *contents {
	if l.searches++; l.contents == nil && l.searches > maxScans {
		l.contents = &contents{map[float64][]Field{}, map[entry]bool{}}
		for _, o := range l.baseline.Objects {
			maps.Copy(l.contents.entries, o.contents().entries)
			for n := range o.contents().numbers {
				l.contents.numbers[n] = o.appendHolders(l.contents.numbers[n], n)
			}
		}
	}
	return l.contents
}

func (o Object) appendHolders(fields []Field, n float64) []Field {
	for _, f := range o.contents().numbers[n] {
		fields = append(fields, Field{o, f.Path})
	}
	return fields
}

// Holders returns the fields that hold a number. The caller must not change the result.
func (l *Lab) Holders(n float64) (fields []Field) {
	if all := l.merged(); all != nil {
		return all.numbers[n]
	}
	for _, o := range l.baseline.Objects {
		fields = o.appendHolders(fields, n)
	}
	return fields
}

// HasEntry reports whether some object has this key and value below the parent step.
func (l *Lab) HasEntry(parent any, key string, value any) bool {
	wanted := entryOf(parent, key, value)
	if all := l.merged(); all != nil {
		return all.entries[wanted]
	}
	return slices.ContainsFunc(l.baseline.Objects, func(o Object) bool { return o.contents().entries[wanted] })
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
