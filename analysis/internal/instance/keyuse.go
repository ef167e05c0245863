package instance

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// KeyUse says which files set which keys. It holds none of their values, and is immutable once it is built.
type KeyUse struct {
	files map[mapID]map[string][]string // by map and key
}

// Scope says which maps count as the same as a given one.
type Scope uint8

// The scopes.
const (
	SameMap          Scope = iota // at the same path of the same chart, where one item of a list stands for all
	NamesakesInChart              // of the same name in the same chart
	Namesakes                     // of the same name in any chart, such as every securityContext
	FellowEntries                 // directly within namesakes of its parent, such as all entries of every extraVolumes
	scopeCount
)

// A mapID is the same for the maps of a scope.
type mapID struct {
	scope       Scope
	chart, name string
}

func idOf(scope Scope, chart release.ChartRef, path values.Path) mapID {
	switch scope {
	case SameMap:
		return mapID{scope, chartID(chart), withoutIndexes(path)}
	case NamesakesInChart:
		return mapID{scope, chartID(chart), mapName(path)}
	case Namesakes:
		return mapID{scope, "", mapName(path)}
	}
	return mapID{scope, "", mapName(path.Parent())}
}

// Setters holds, for each key of a map, the files that set it. The caller must not change it.
type Setters = map[string][]string

// In returns who sets the keys of the maps that are like the one at path in a chart's values. u may be nil.
func (u *KeyUse) In(scope Scope, chart release.ChartRef, path values.Path) Setters {
	if u == nil {
		return nil
	}
	return u.files[idOf(scope, chart, path)]
}

// chartID is the same for all versions of a chart.
func chartID(chart release.ChartRef) string { return cmp.Or(chart.Name, chart.Path) }

func withoutIndexes(path values.Path) string {
	path = slices.Clone(path)
	for i, step := range path {
		if values.IsIndex(step) {
			path[i] = 0
		}
	}
	return path.String()
}

// mapName returns the last word of the last key, so that podAnnotations and annotations are namesakes.
func mapName(path values.Path) string {
	for _, step := range slices.Backward(path) {
		if key, isKey := step.(string); isKey {
			lastCapital := strings.LastIndexFunc(key, func(r rune) bool { return 'A' <= r && r <= 'Z' })
			return strings.ToLower(key[max(lastCapital, 0):])
		}
	}
	return ""
}

func newKeyUse() *KeyUse { return &KeyUse{map[mapID]map[string][]string{}} }

// add records the keys below n, which lies at path in the values of a chart. fileOf names the file that a key counts for.
func (u *KeyUse) add(chart release.ChartRef, path values.Path, n *values.Node, fileOf func(*values.Node) string) {
	if len(n.Children) == 0 {
		return
	}
	var ids []mapID
	for scope := range scopeCount {
		ids = append(ids, idOf(scope, chart, path))
	}
	for _, child := range n.Children {
		if key, isKey := child.Step.(string); isKey {
			for _, id := range ids {
				u.addSetter(id, key, fileOf(child))
			}
		}
		u.add(chart, path.Child(child.Step), child, fileOf)
	}
}

// maxSetters is the number of files from which a key is simply common.
const maxSetters = 100

func (u *KeyUse) addSetter(id mapID, key, file string) {
	if u.files[id] == nil {
		u.files[id] = Setters{}
	}
	if known := u.files[id][key]; len(known) < maxSetters && !slices.Contains(known, file) {
		u.files[id][strings.Clone(key)] = append(known, file) // the key must not keep its file's text in memory
	}
}
