package values

import (
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
)

// Map is a YAML map of values.
type Map = map[string]any

// Type is the type of a value, named as JSON Schema names it.
type Type string

// The types. A whole number is an Integer whether it is held as float64 or int64.
const (
	Null    Type = "null"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	String  Type = "string"
	Array   Type = "array"
	Object  Type = "object"
	// Undetermined is the type of [Unknown].
	Undetermined Type = "unknown"
)

// TypeOf returns the type of v.
func TypeOf(v any) Type {
	switch v := v.(type) {
	case bool:
		return Boolean
	case int64:
		return Integer
	case float64:
		if v == math.Trunc(v) {
			return Integer
		}
		return Number
	case string:
		return String
	case []any:
		return Array
	case Map:
		return Object
	case Unknown:
		return Undetermined
	}
	return Null
}

// Numeric reports whether t is Integer or Number.
func (t Type) Numeric() bool { return t == Integer || t == Number }

// Collection reports whether t is Array or Object.
func (t Type) Collection() bool { return t == Array || t == Object }

// Float returns v as a float64, if it is a number.
func Float(v any) (float64, bool) {
	if n, ok := v.(int64); ok {
		return float64(n), true
	}
	f, ok := v.(float64)
	return f, ok
}

// Truthy reports whether v passes a template's "if".
func Truthy(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) > 0
	case Map:
		return len(v) > 0
	}
	return v != nil && !reflect.ValueOf(v).IsZero()
}

// Equal compares two values deeply. Numbers are equal across float64 and int64.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Map:
		b, ok := b.(Map)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	}
	if x, ok := Float(a); ok {
		y, ok := Float(b)
		return ok && x == y
	}
	return a == b
}

// Get returns the value at p below root, and whether there is one.
func Get(root any, p Path) (any, bool) {
	for _, step := range p {
		var ok bool
		switch step := step.(type) {
		case string:
			table, _ := root.(Map)
			root, ok = table[step]
		case int:
			list, _ := root.([]any)
			ok = step >= 0 && step < len(list)
			if ok {
				root = list[step]
			}
		}
		if !ok {
			return nil, false
		}
	}
	return root, true
}

// Clone copies v deeply, for code that changes values in place as Helm does.
func Clone[T any](v T) T {
	switch original := any(v).(type) {
	case Map:
		table := make(Map, len(original))
		for key, item := range original {
			table[key] = Clone(item)
		}
		return any(table).(T)
	case []any:
		list := make([]any, len(original))
		for i, item := range original {
			list[i] = Clone(item)
		}
		return any(list).(T)
	}
	return v
}

// Merge lays upper over lower as Helm does with two -f files: maps merge, and
// everything else replaces, null included.
func Merge(lower, upper Map) Map {
	merged := make(Map, len(lower)+len(upper))
	maps.Copy(merged, lower)
	for key, value := range upper {
		below, belowIsMap := merged[key].(Map)
		if above, isMap := value.(Map); isMap && belowIsMap {
			value = Merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

// All yields every value below root, parents first and keys in order.
func All(root any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) { walk(nil, root, yield) }
}

func walk(at Path, v any, yield func(Path, any) bool) bool {
	visit := func(step, item any) bool {
		p := at.Child(step)
		return yield(p, item) && walk(p, item, yield)
	}
	switch v := v.(type) {
	case Map:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if !visit(key, v[key]) {
				return false
			}
		}
	case []any:
		for i, item := range v {
			if !visit(i, item) {
				return false
			}
		}
	}
	return true
}
