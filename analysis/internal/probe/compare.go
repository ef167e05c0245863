package probe

import (
	"context"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Field is a place in a rendered object. An empty path is the whole object.
type Field struct {
	Object Object
	Path   values.Path
}

// Secret reports whether the field is part of a Secret's data.
func (f Field) Secret() bool { return f.Object.Kind() == "Secret" && f.Data() }

// Data reports whether the field is part of the data of a ConfigMap or Secret.
func (f Field) Data() bool {
	return len(f.Path) > 0 && (f.Path[0] == "data" || f.Path[0] == "stringData")
}

// Shift is a field that a change altered. A Secret's data is decoded.
type Shift struct {
	Field
	Was, Now any
}

// Effect is what a change did to the manifests.
type Effect struct {
	Shifts []Shift
	// Failed reports that the render broke, so that nothing is known of the fields.
	Failed bool
	// Refused reports that it broke, or that an object gained a fault.
	Refused bool
}

// None reports whether the manifests are known to be the same.
func (e Effect) None() bool { return !e.Failed && len(e.Shifts) == 0 }

// Effect renders the baseline with the changes made, and compares.
func (l *Lab) Effect(ctx context.Context, changes ...values.Change) (Effect, error) {
	return l.EffectGiven(ctx, nil, changes...)
}

// EffectGiven is like [Lab.Effect], with the given changes made on both sides.
func (l *Lab) EffectGiven(ctx context.Context, given []values.Change, changes ...values.Change) (Effect, error) {
	if !l.Rendered() {
		return Effect{Failed: true, Refused: true}, nil
	}
	files := l.filesFor(changes)
	if len(files) == 0 {
		return Effect{}, nil
	}
	after, err := l.try(ctx, files, slices.Concat(given, changes)...)
	if err != nil || after.Failure != nil {
		return Effect{Failed: true, Refused: true}, err
	}
	before := l.baseline
	if given != nil {
		if before, err = l.try(ctx, files, given...); err != nil || before.Failure != nil {
			return Effect{Failed: true, Refused: true}, err
		}
	}
	effect, known := Effect{Shifts: shifts(before, after, files)}, tallyOf(before)
	for _, p := range after.Problems {
		if known.kinds[p.kind()] == 0 {
			effect.Failed = effect.Failed || p.Garbled != nil
			effect.Refused = effect.Refused || !p.Fault.Harmless || p.Fault.Kind == values.UnknownField
		}
	}
	if len(effect.Shifts) == 0 || given != nil {
		return effect, nil
	}
	// A field that differs without any change, through chance in a tpl or a file left out, proves nothing.
	again, err := l.try(ctx, files)
	if err != nil || again.Failure != nil {
		return Effect{Failed: true, Refused: true}, err
	}
	for _, noise := range shifts(before, again, files) {
		effect.Shifts = slices.DeleteFunc(effect.Shifts, func(s Shift) bool { return s.Object.File == noise.Object.File && s.Path.Equal(noise.Path) })
	}
	return effect, nil
}

// Inert reports whether the changes leave every manifest of the chart alone. It does not rely on the index.
func (l *Lab) Inert(ctx context.Context, changes ...values.Change) (bool, error) {
	after, err := l.try(ctx, nil, changes...)
	if err != nil || after.Failure != nil {
		return false, err
	}
	found := shifts(l.baseline, after, nil)
	// Chance in a tpl changes fields too, but does not put the marker in them.
	return !slices.ContainsFunc(found, func(s Shift) bool {
		was, _ := s.Was.(string)
		now, _ := s.Now.(string)
		return was == "" || len(was) != len(now) || strings.Contains(now, Marker)
	}), nil
}

// SameManifests reports whether two outcomes hold the same objects. A changed
// checksum counts, as it restarts pods.
func SameManifests(a, b *Outcome) bool {
	return a.Failure == nil && b.Failure == nil && len(a.Problems) == len(b.Problems) &&
		slices.EqualFunc(a.Objects, b.Objects, func(x, y Object) bool { return values.Equal(x.Value, y.Value) })
}

func shifts(before, after *Outcome, files []string) (found []Shift) {
	was, now := byFile(before), byFile(after)
	if files == nil {
		files = slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
		slices.Sort(files)
		files = slices.Compact(files)
	}
	for _, file := range files {
		a, b := was[file], now[file]
		if len(a) == len(b) {
			for i := range a {
				found = diff(found, a[i], nil, a[i].Value, b[i].Value)
			}
			continue
		}
		for _, o := range a {
			i := slices.IndexFunc(b, func(other Object) bool { return other.Kind() == o.Kind() && other.Name() == o.Name() })
			if i < 0 {
				found = append(found, Shift{Field: Field{Object: o}, Was: o.Value})
				continue
			}
			found, b = diff(found, o, nil, o.Value, b[i].Value), slices.Delete(b, i, i+1)
		}
		for _, o := range b {
			found = append(found, Shift{Field: Field{Object: o}, Now: o.Value})
		}
	}
	return found
}

func byFile(o *Outcome) map[string][]Object {
	objects := map[string][]Object{}
	for _, object := range o.Objects {
		objects[object.File] = append(objects[object.File], object)
	}
	return objects
}

var checksum = regexp.MustCompile(`^[0-9a-f]{32,128}$`)

func diff(found []Shift, o Object, at values.Path, was, now any) []Shift {
	if values.Equal(was, now) {
		return found
	}
	switch a := was.(type) {
	case values.Map:
		if b, ok := now.(values.Map); ok {
			for _, key := range slices.Sorted(maps.Keys(values.Merge(a, b))) {
				_, inA := a[key]
				if _, inB := b[key]; inA != inB && a[key] == nil && b[key] == nil {
					found = append(found, Shift{Field: Field{o, at.Child(key)}}) // a null came or went
				}
				found = diff(found, o, at.Child(key), a[key], b[key])
			}
			return found
		}
	case []any:
		if b, ok := now.([]any); ok && len(a) == len(b) {
			for i := range a {
				found = diff(found, o, at.Child(i), a[i], b[i])
			}
			return found
		}
	case string:
		if b, ok := now.(string); ok && checksum.MatchString(a) && checksum.MatchString(b) {
			return found
		}
	}
	field := Field{o, at}
	return append(found, Shift{field, decoded(field, was), decoded(field, now)})
}

func decoded(f Field, v any) any {
	if text, ok := v.(string); ok && f.Secret() && f.Path[0] == "data" {
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
			return string(plain)
		}
	}
	return v
}
