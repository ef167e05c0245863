package probe

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Marker is a string that no chart holds, valid as a name, a label and a key.
const Marker = "vlsmarker"

// Landing is where a value shows in the manifests.
type Landing struct {
	Fields []Field
	// Given lists the switches that had to be set for it to show.
	Given []values.Change
}

// maxGuardSets bounds the ways of turning a feature on that are tried.
const maxGuardSets = 3

// Land finds the fields that the value at path reaches. For a map or list, these
// are the fields that it is passed into whole. value is what Helm now has there.
func (l *Lab) Land(ctx context.Context, path values.Path, value any) (Landing, error) {
	for _, given := range l.switchSets(path) {
		for _, changed := range variations(value) {
			effect, err := l.EffectGiven(ctx, given, values.SetTo(path, changed))
			if err != nil {
				return Landing{}, err
			}
			if fields := landed(effect, changed); len(fields) > 0 {
				return Landing{fields, given}, nil
			}
		}
	}
	return Landing{}, nil
}

// LandsNow is like [Lab.Land], but turns nothing on.
func (l *Lab) LandsNow(ctx context.Context, path values.Path, value any) ([]Field, error) {
	changed := Variation(value)
	effect, err := l.Effect(ctx, values.SetTo(path, changed))
	return landed(effect, changed), err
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

func landed(effect Effect, changed any) (fields []Field) {
	if effect.Failed {
		return nil
	}
	kind := values.TypeOf(changed)
	for _, shift := range effect.Shifts {
		if kind != values.String && !kind.Collection() {
			fields = append(fields, shift.Field)
			continue
		}
		if at, ok := markerIn(shift); ok {
			if at.Key() == Marker && kind.Collection() {
				at = at.Parent()
			}
			if kind == values.Array && len(at) > 0 && values.IsIndex(at[len(at)-1]) {
				at = at.Parent()
			}
			fields = append(fields, Field{shift.Object, at})
		}
	}
	return fields
}

// markerIn returns the path of the marker within a shift.
func markerIn(s Shift) (values.Path, bool) {
	if text, ok := s.Now.(string); ok {
		return s.Path, strings.Contains(text, Marker)
	}
	for path, value := range values.All(s.Now) {
		if text, _ := value.(string); strings.Contains(text, Marker) {
			return s.Path.Child(path...), true
		}
	}
	return nil, false
}

// switchSets lists ways to reach the reads of path: as things are, and then with their guards set.
func (l *Lab) switchSets(path values.Path) [][]values.Change {
	sets, known := [][]values.Change{nil}, values.Merge(l.Defaults.All, l.Values)
	for _, read := range l.Index.Reads(path) {
		var set []values.Change
		for _, guard := range read.Guards {
			now, _ := values.Get(known, guard.Path)
			want, isSwitch := guard.Want.(bool)
			if !guard.Path.Overlaps(path) && !slices.Contains(guard.Path, tmplindex.Any) && !values.TypeOf(now).Collection() &&
				(isSwitch && values.Truthy(now) != want || !isSwitch && !values.Equal(now, guard.Want)) {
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
	return sets[:min(len(sets), 1+maxGuardSets)]
}
