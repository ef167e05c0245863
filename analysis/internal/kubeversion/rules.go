package kubeversion

import "strings"

var (
	gates   = table("gates", 1, parseSet)
	options = table("options", 1, parseSet)
	fields  = table("fields", 1, func(columns []string) Field { return Field{parseSet(columns), parseSet(columns[1:]), columns[2]} })
	lists   = table("lists", 1, parseListKeys)
)

// Gate returns the versions in which a feature gate is on by default, unless that is all or none of the supported ones.
func Gate(name string) (on Set, differs bool) {
	on, differs = gates()[name]
	return on, differs
}

// HasOption reports whether the validation of m has an option of the newest version,
// and with it the rule from which that option excuses older objects.
func (m Minor) HasOption(name string) bool {
	present, differs := options()[name]
	return !differs || present.Has(m)
}

// Field is a field that some supported version lacks or drops.
type Field struct {
	Present Set
	// Dropped holds the versions that drop the field unless the cluster opens its Gate.
	Dropped Set
	Gate    string
}

// FieldOf returns such a field by a name like "core.v1.PodSpec.hostnameOverride".
func FieldOf(name string) (f Field, differs bool) {
	f, differs = fields()[name]
	return f, differs
}

// ListKey is a field that tells the items of a list apart.
type ListKey struct{ Name, Default string }

// ListKeys reports whether server-side apply wants the items of a list to differ: in the keys, or else as a whole.
func ListKeys(field string) (keys []ListKey, unique bool) {
	keys, unique = lists()[field]
	return keys, unique
}

func parseListKeys(columns []string) (keys []ListKey) {
	for _, column := range columns {
		name, fallback, _ := strings.Cut(column, "=")
		keys = append(keys, ListKey{name, fallback})
	}
	return keys
}
