package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// FieldDiff is a field that differs between two renders. A Secret's data is decoded.
type FieldDiff struct {
	Field
	Was, Now any
}

// WasText reports whether the field was a string that held text.
func (d FieldDiff) WasText(text string) bool { return holds(d.Was, text) }

// NowText reports whether the field now is a string that holds text.
func (d FieldDiff) NowText(text string) bool { return holds(d.Now, text) }

func holds(field any, text string) bool {
	whole, _ := field.(string)
	return strings.Contains(whole, text)
}

// Diff compares the objects that the given templates gave, or all objects if files is nil.
// Checksums are left out, as they only echo a difference elsewhere.
func Diff(before, after []Object, files []string) []FieldDiff {
	was, now := byFile(before), byFile(after)
	if files == nil {
		files = slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
		slices.Sort(files)
		files = slices.Compact(files)
	}
	var d differ
	for _, file := range files {
		d.objects(was[file], now[file])
	}
	return d.found
}

func byFile(objects []Object) map[string][]Object {
	grouped := map[string][]Object{}
	for _, o := range objects {
		grouped[o.File] = append(grouped[o.File], o)
	}
	return grouped
}

type differ struct{ found []FieldDiff }

// objects pairs the objects of one template: by position if none came or went, so that
// a changed name is a changed field, and otherwise by kind and name.
func (d *differ) objects(was, now []Object) {
	if len(was) == len(now) {
		for i, o := range was {
			d.values(Field{Object: o}, o.Value, now[i].Value)
		}
		return
	}
	for _, o := range was {
		i := slices.IndexFunc(now, func(other Object) bool { return other.Kind() == o.Kind() && other.Name() == o.Name() })
		if i < 0 {
			d.found = append(d.found, FieldDiff{Field: Field{Object: o}, Was: o.Value})
			continue
		}
		d.values(Field{Object: o}, o.Value, now[i].Value)
		now = slices.Delete(now, i, i+1)
	}
	for _, o := range now {
		d.found = append(d.found, FieldDiff{Field: Field{Object: o}, Now: o.Value})
	}
}

var checksum = lazyregexp.New(`^[0-9a-f]{32,128}$`)

func (d *differ) values(at Field, was, now any) {
	if values.Equal(was, now) {
		return
	}
	switch a := was.(type) {
	case values.Map:
		if b, ok := now.(values.Map); ok {
			d.maps(at, a, b)
			return
		}
	case []any:
		if b, ok := now.([]any); ok && len(a) == len(b) {
			for i := range a {
				d.values(at.Child(i), a[i], b[i])
			}
			return
		}
	case string:
		if b, ok := now.(string); ok && checksum.MatchString(a) && checksum.MatchString(b) {
			return
		}
	}
	d.found = append(d.found, FieldDiff{at, at.decode(was), at.decode(now)})
}

func (d *differ) maps(at Field, was, now values.Map) {
	for _, key := range slices.Sorted(maps.Keys(values.Merge(was, now))) {
		a, inWas := was[key]
		b, inNow := now[key]
		if nullCameOrWent := inWas != inNow && a == nil && b == nil; nullCameOrWent {
			d.found = append(d.found, FieldDiff{Field: at.Child(key)})
		}
		d.values(at.Child(key), a, b)
	}
}
