package values

import (
	"maps"
	"reflect"
)

// Op is the kind of a [Change].
type Op uint8

// The operations.
const (
	// Set makes Helm receive Value at Path, adding the key and its parents if need be.
	Set Op = iota
	// Remove takes the entry out, and with it the parents that are left empty.
	Remove
	// Move puts the entry at To, which is a rename if the parent is the same.
	// A map merges into a map that is already there.
	Move
	// MergeDuplicates joins the entries that repeat the key at Path. The later one wins a clash.
	MergeDuplicates
	// MergeDocuments joins the later documents of a YAML stream into the first.
	MergeDocuments
)

// Change says what to do to values, in no particular syntax. [Apply] makes it
// in values, and a layer turns it into edits of its writable text.
type Change struct {
	Op   Op
	Path Path
	// Value is what Set sets. Its Go type matters, as templates treat float64 and int64 differently.
	Value any
	// Spelling is how to write a number where the usual way will not do, as in 0755.
	Spelling string
	To       Path
	// WithComments makes Remove take the comments above and within the entry too.
	WithComments bool
}

// SetTo returns the change that sets path to value.
func SetTo(path Path, value any) Change { return Change{Op: Set, Path: path, Value: value} }

// Removal returns the change that removes path.
func Removal(path Path) Change { return Change{Op: Remove, Path: path} }

// MoveTo returns the change that moves path to another.
func MoveTo(path, to Path) Change { return Change{Op: Move, Path: path, To: to} }

// hole keeps the place of a removed list item, so that later changes can use the original indexes.
type hole struct{}

// Apply returns root with the changes made. List indexes in all of them refer to root as given.
// The merging operations concern text alone and change nothing here.
func Apply(root Map, changes ...Change) Map {
	var (
		result   any = root
		hasHoles bool
		copies   = copySet{}
	)
	for _, c := range changes {
		if c.Op == Set {
			result = copies.set(result, c.Path, c.Value)
			continue
		}
		if c.Op != Remove && c.Op != Move {
			continue
		}
		old, exists := Get(result, c.Path)
		if !exists || isHole(old) {
			continue
		}
		hasHoles = hasHoles || c.Path.InList()
		result = copies.remove(result, c.Path)
		if c.Op == Move {
			target, _ := Get(result, c.To)
			if lower, ok := target.(Map); ok && TypeOf(old) == Object {
				old = Merge(lower, old.(Map))
			}
			result = copies.set(result, c.To, old)
		}
	}
	if hasHoles {
		result, _ = closeHoles(result)
	}
	if table, ok := result.(Map); ok && table != nil {
		return table
	}
	return Map{}
}

// copySet holds the maps and lists that have been copied already, and so may be changed in place.
// Without it, many changes to a large one would take quadratic time.
type copySet map[any]bool

// writable returns v as a map that may be changed, which is empty if v is no map.
func (copies copySet) writable(v any) Map {
	table, _ := v.(Map)
	if table != nil && copies[reflect.ValueOf(table).UnsafePointer()] {
		return table
	}
	copied := make(Map, len(table)+1)
	maps.Copy(copied, table)
	copies[reflect.ValueOf(copied).UnsafePointer()] = true
	return copied
}

// writableList returns v as a list of at least the given length that may be changed.
func (copies copySet) writableList(v any, length int) []any {
	list, _ := v.([]any)
	if len(list) >= length && copies[&list[0]] {
		return list
	}
	copied := make([]any, max(len(list), length))
	copy(copied, list)
	copies[&copied[0]] = true
	return copied
}

// set returns into with value at p, and adds the parents that are missing.
func (copies copySet) set(into any, p Path, value any) any {
	if len(p) == 0 {
		return value
	}
	if i, ok := p[0].(int); ok {
		list := copies.writableList(into, i+1)
		list[i] = copies.set(list[i], p[1:], value)
		return list
	}
	table, key := copies.writable(into), p[:1].Key()
	table[key] = copies.set(table[key], p[1:], value)
	return table
}

// remove removes the existing path p, and returns a hole if nothing is left.
func (copies copySet) remove(from any, p Path) any {
	if len(p) == 0 {
		return hole{}
	}
	if i, ok := p[0].(int); ok {
		list := copies.writableList(from, i+1)
		list[i] = copies.remove(list[i], p[1:])
		return list
	}
	table, key := copies.writable(from), p[:1].Key()
	table[key] = copies.remove(table[key], p[1:])
	if isHole(table[key]) {
		delete(table, key)
	}
	if len(table) == 0 {
		return hole{}
	}
	return table
}

func isHole(v any) bool {
	_, ok := v.(hole)
	return ok
}

// closeHoles drops removed list items, and reports whether that left v empty.
func closeHoles(v any) (_ any, emptied bool) {
	switch v := v.(type) {
	case hole:
		return nil, true
	case []any:
		list := make([]any, 0, len(v))
		for _, item := range v {
			if item, gone := closeHoles(item); !gone {
				list = append(list, item)
			}
		}
		return list, len(list) == 0 && len(v) > 0
	case Map:
		table := make(Map, len(v))
		for key, item := range v {
			if item, gone := closeHoles(item); !gone {
				table[key] = item
			}
		}
		return table, len(table) == 0 && len(v) > 0
	}
	return v, false
}
