package values

// Unknown is a value that cannot be worked out, such as a Terraform data source
// or an encrypted string. It may turn out to be of any type.
type Unknown struct{}

// IsUnknown reports whether v is [Unknown].
func IsUnknown(v any) bool { return v == any(Unknown{}) }

// UnknownPaths lists where root holds an unknown value, in order.
func UnknownPaths(root any) (paths []Path) {
	if !HoldsUnknown(root) {
		return nil // the usual case, which needs no paths built
	}
	for path, value := range All(root) {
		if IsUnknown(value) {
			paths = append(paths, path)
		}
	}
	return paths
}

// HoldsUnknown reports whether v, or anything in it, is unknown.
func HoldsUnknown(v any) bool {
	switch v := v.(type) {
	case Map:
		for _, item := range v {
			if HoldsUnknown(item) {
				return true
			}
		}
	case []any:
		for _, item := range v {
			if HoldsUnknown(item) {
				return true
			}
		}
	}
	return IsUnknown(v)
}

// WithoutUnknown returns table without the entries whose value is unknown. Lists
// are left alone, since leaving a part out would shift or break their items.
func WithoutUnknown(table Map) Map { return WithoutUnknownAt(table, func(Path) bool { return true }) }

// WithoutUnknownAt is like [WithoutUnknown], for the selected paths only.
func WithoutUnknownAt(table Map, selected func(Path) bool) Map {
	return withoutUnknown(nil, table, selected)
}

func withoutUnknown(at Path, table Map, selected func(Path) bool) Map {
	if !HoldsUnknown(table) {
		return table
	}
	known := make(Map, len(table))
	for key, value := range table {
		if inner, isMap := value.(Map); isMap {
			known[key] = withoutUnknown(at.Child(key), inner, selected)
		} else if !IsUnknown(value) || !selected(at.Child(key)) {
			known[key] = value
		}
	}
	return known
}

// ReplaceUnknown returns table with standIn in the place of every unknown value.
func ReplaceUnknown(table Map, standIn any) Map {
	var changes []Change
	for _, path := range UnknownPaths(table) {
		changes = append(changes, SetTo(path, standIn))
	}
	if changes == nil {
		return table
	}
	return Apply(table, changes...)
}
