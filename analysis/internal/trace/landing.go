package trace

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Marker is a string that no chart holds, and that is valid as a name, a label and a key.
const Marker = "vlsmarker"

// Landing is where a value shows in the manifests.
type Landing struct {
	Fields []manifest.Field
	// Given lists the switches that had to be set for it to show.
	Given []values.Change
}

// maxSwitchSets bounds the ways of switching a feature on that are tried.
const maxSwitchSets = 3

// Land finds the fields that the value at path reaches. For a map or list, these
// are the fields that it is passed into whole. value is what Helm now has there.
func (b *Baseline) Land(ctx context.Context, path values.Path, value any) (Landing, error) {
	for _, given := range b.switchSets(path) {
		for _, changed := range variations(value) {
			effect, err := b.Try(ctx, given, values.SetTo(path, changed))
			if err != nil {
				return Landing{}, err
			}
			if fields := effect.Landings(changed); len(fields) > 0 {
				return Landing{fields, given}, nil
			}
		}
	}
	return Landing{}, nil
}

// Variation returns another value of the same type, which stands out in the output.
func Variation(value any) any { return variations(value)[0] }

func variations(value any) []any {
	switch v := value.(type) {
	case bool:
		return []any{!v}
	case float64:
		return []any{v + 1}
	case int64:
		return []any{v + 1}
	case values.Map:
		return []any{values.Merge(v, values.Map{Marker: Marker})}
	case []any:
		return []any{append(slices.Clip(v), values.Map{Marker: Marker}), append(slices.Clip(v), Marker)}
	case nil:
		return []any{Marker, values.Map{Marker: Marker}, []any{values.Map{Marker: Marker}}}
	}
	return []any{Marker}
}

// Landings returns the fields that a value reaches, given the effect of setting it to a [Variation].
func (e Effect) Landings(variation any) (fields []manifest.Field) {
	if e.Failed {
		return nil
	}
	kind := values.TypeOf(variation)
	for _, diff := range e.Diffs {
		if kind != values.String && !kind.Collection() {
			fields = append(fields, diff.Field) // a number or boolean cannot carry the marker
			continue
		}
		field, ok := markerIn(diff)
		if !ok {
			continue
		}
		// The marker is an entry or item that was added, and the value is what holds it.
		if field.Path.Key() == Marker && kind.Collection() {
			field = field.Parent()
		}
		if n := len(field.Path); kind == values.Array && n > 0 && values.IsIndex(field.Path[n-1]) {
			field = field.Parent()
		}
		fields = append(fields, field)
	}
	return fields
}

// markerIn returns the field within a difference that holds the marker.
func markerIn(diff manifest.FieldDiff) (manifest.Field, bool) {
	if diff.NowText(Marker) {
		return diff.Field, true
	}
	for path, value := range values.All(diff.Now) {
		if text, _ := value.(string); strings.Contains(text, Marker) {
			return diff.Child(path...), true
		}
	}
	return manifest.Field{}, false
}

// switchSets lists ways to reach the reads of path: as things are, and then with their guards satisfied.
func (s setup) switchSets(path values.Path) [][]values.Change {
	sets, known := [][]values.Change{nil}, values.Merge(s.instance.Defaults.All, s.instance.Values)
	for _, read := range s.instance.Index().Reads(path) {
		var set []values.Change
		for _, guard := range read.Guards {
			if !guard.Path.Overlaps(path) && needsSetting(guard, known) {
				set = append(set, values.SetTo(guard.Path, guard.Want))
			}
		}
		same := func(other []values.Change) bool {
			return slices.EqualFunc(set, other, func(a, b values.Change) bool { return a.Path.Equal(b.Path) })
		}
		if !slices.ContainsFunc(sets, same) {
			sets = append(sets, set)
		}
	}
	slices.SortStableFunc(sets, func(a, b []values.Change) int { return len(a) - len(b) })
	return sets[:min(len(sets), 1+maxSwitchSets)]
}

// needsSetting reports whether a guard is not satisfied, and could be by setting one scalar.
func needsSetting(guard tmplindex.Guard, known values.Map) bool {
	now, _ := values.Get(known, guard.Path)
	if slices.Contains(guard.Path, tmplindex.Any) || values.TypeOf(now).Collection() {
		return false
	}
	if want, isSwitch := guard.Want.(bool); isSwitch {
		return values.Truthy(now) != want
	}
	return !values.Equal(now, guard.Want)
}
