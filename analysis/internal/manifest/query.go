package manifest

import (
	"slices"
)

// OfKind returns the objects of the given kinds.
func OfKind(objects []Object, kinds ...string) (found []Object) {
	for _, o := range objects {
		if slices.Contains(kinds, o.Kind()) {
			found = append(found, o)
		}
	}
	return found
}

// At returns a field of the object.
func (o Object) At(steps ...any) Field { return Field{o, steps} }

// MayShareNamespace reports whether two objects do not name different namespaces.
func (o Object) MayShareNamespace(other Object) bool {
	a, b := o.At("metadata", "namespace").Text(), other.At("metadata", "namespace").Text()
	return a == "" || b == "" || a == b
}

// Value returns the field's value, or nil.
func (f Field) Value() any {
	value, _ := f.Get()
	return value
}

// Text returns the field's value if that is a string, and "" otherwise.
func (f Field) Text() string {
	text, _ := f.Value().(string)
	return text
}

// Items returns the items of a list, or nil.
func (f Field) Items() []Field {
	list, _ := f.Value().([]any)
	items := make([]Field, len(list))
	for i := range list {
		items[i] = f.Child(i)
	}
	return items
}

// Each is a step of [Field.Find] that stands for every item of a list.
const Each = -1

// Find returns the fields below f that the steps lead to, and that are not null.
func (f Field) Find(steps ...any) (found []Field) {
	i := slices.Index(steps, any(Each))
	if i < 0 {
		if field := f.Child(steps...); field.Value() != nil {
			return []Field{field}
		}
		return nil
	}
	for _, item := range f.Child(steps[:i]...).Items() {
		found = append(found, item.Find(steps[i+1:]...)...)
	}
	return found
}

// Texts returns the strings that the fields hold.
func Texts(fields []Field) (texts []string) {
	for _, f := range fields {
		if text := f.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
