package manifest

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Set is the manifests of one render. It is safe for concurrent use.
//
// Its searches need no further render, but a match may be chance. Rules use
// them to choose which experiments are worth running.
type Set struct {
	Text    map[string]string // by Helm's name for the template
	Objects []Object

	searches atomic.Int64
	indexed  sync.Once
	all      *contents

	scanned                       sync.Once
	hasFormatError, hasPrintedMap bool
}

// HasFormatError reports whether printf has complained somewhere, as in %!d(float64=80).
func (s *Set) HasFormatError() bool {
	s.scanned.Do(s.scan)
	return s.hasFormatError
}

// HasPrintedMap reports whether a map was printed as text somewhere, as in map[a:b].
func (s *Set) HasPrintedMap() bool {
	s.scanned.Do(s.scan)
	return s.hasPrintedMap
}

func (s *Set) scan() { s.hasFormatError, s.hasPrintedMap = s.Prints("%!"), s.Prints("map[") }

// Prints reports whether any of the output holds text, openly or in a Secret.
func (s *Set) Prints(text string) bool {
	for _, output := range s.Text {
		if strings.Contains(output, text) {
			return true
		}
	}
	return slices.ContainsFunc(s.Objects, func(o Object) bool {
		data, _ := o.Value["data"].(values.Map)
		for key, value := range data {
			if holds(Field{o, values.Keys("data", key)}.decode(value), text) {
				return true
			}
		}
		return false
	})
}

// FieldsWith returns the fields that hold a number. The caller must not change the result.
func (s *Set) FieldsWith(n float64) (fields []Field) {
	if all := s.index(); all != nil {
		return all.numbers[n]
	}
	for _, o := range s.Objects {
		fields = o.appendFieldsWith(fields, n)
	}
	return fields
}

// HasEntry reports whether some object has this key and value below the parent step.
func (s *Set) HasEntry(parent any, key string, value any) bool {
	wanted := entryOf(parent, key, value)
	if all := s.index(); all != nil {
		return all.entries[wanted]
	}
	return slices.ContainsFunc(s.Objects, func(o Object) bool { return o.document.contents().entries[wanted] })
}

// maxUnindexed is the number of searches from which one index of all objects is cheaper than asking each.
const maxUnindexed = 40

// index returns the contents of all objects, or nil while building them does not pay.
func (s *Set) index() *contents {
	if s.searches.Add(1) <= maxUnindexed {
		return nil
	}
	s.indexed.Do(func() {
		s.all = newContents()
		for _, o := range s.Objects {
			own := o.document.contents()
			maps.Copy(s.all.entries, own.entries)
			for n := range own.numbers {
				s.all.numbers[n] = o.appendFieldsWith(s.all.numbers[n], n)
			}
		}
	})
	return s.all
}

func (o Object) appendFieldsWith(fields []Field, n float64) []Field {
	for _, f := range o.document.contents().numbers[n] {
		fields = append(fields, Field{o, f.Path})
	}
	return fields
}

// contents indexes the numbers and entries of objects.
type contents struct {
	numbers map[float64][]Field
	entries map[entry]bool
}

func newContents() *contents { return &contents{map[float64][]Field{}, map[entry]bool{}} }

func indexContents(object values.Map) *contents {
	c := newContents()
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

// entry is a scalar with its key, and the key of the map that holds it (nil in a list).
type entry struct {
	parent any
	key    string
	value  any // or the type of a map or list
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
