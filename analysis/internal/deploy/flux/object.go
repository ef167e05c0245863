package flux

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// object is an object as Flux applies it: built, and with its variables replaced.
type object struct {
	*overlay.Object
	variables *variables
	// inPatches holds the variables that were replaced in the patches of its Kustomization.
	inPatches substitutions
}

func unbuilt(s ...resource.Object) object { return object{Object: overlay.Unbuilt(s)} }

// at returns the path of the given keys and indexes.
func at(steps ...any) values.Path { return steps }

// raw returns the value at path before variables are replaced, or nil.
func (o object) raw(path values.Path) any {
	value, _ := values.Get(o.Value, path)
	return value
}

func (o object) has(steps ...any) bool { return o.raw(steps) != nil }

// items returns the paths of the items of a list.
func (o object) items(steps ...any) (paths []values.Path) {
	list, _ := o.raw(steps).([]any)
	for i := range list {
		paths = append(paths, at(steps...).Child(i))
	}
	return paths
}

// dialect returns the placeholders that are left once the variables are replaced.
func (o object) dialect() tool.Dialect {
	d := resource.Dialect
	if o.variables != nil {
		d.Placeholders = slices.DeleteFunc(slices.Clone(d.Placeholders), func(p tool.Placeholder) bool { return p.Cause == tool.Variable.Cause })
	}
	return d
}

// resolve returns the text of the scalar at path, which is "" if there is none or it is unknown.
func (o object) resolve(path values.Path) variable {
	value := o.raw(path)
	if value == nil {
		return variable{}
	}
	text := o.Text(path)
	if text == nil {
		return variable{cause: tool.WrongShape}
	}
	origin := o.Origin(path)
	v := variable{text: text.String(), at: origin.Span(origin.Node)}
	if v.cause = origin.With(o.dialect()).WhyUnknown(v.text); v.cause == nil && o.variables.applyTo(v.text) {
		result, s := o.variables.scalar(v.text)
		if s.at = cmp.Or(s.at, v.at); result == nil {
			s.text = ""
		}
		v = s.variable
	}
	if v.cause != nil {
		v.text = ""
	}
	return v
}

// lookup is like [tool.Doc.Lookup].
func (o object) lookup(steps ...any) (text string, known bool) {
	v := o.resolve(steps)
	return v.text, v.cause == nil
}

// field is like lookup, with "" for a scalar that is unknown.
func (o object) field(steps ...any) string { return o.resolve(steps).text }

// name returns the name at path. An unknown one keeps its placeholders, which references to the object repeat.
func (o object) name(steps ...any) string {
	written, _ := o.raw(steps).(string)
	return cmp.Or(o.field(steps...), written)
}

func (o object) kind() string { return o.name("kind") }

func (o object) namespace() string { return o.field("metadata", "namespace") }

func (o object) key() tool.Key { return tool.Key{Kind: o.kind(), Name: o.name("metadata", "name")} }

// place returns where the object's base is written, which identifies its declaration.
func (o object) place() source.Span { return placeOf(o.Base()) }

func placeOf(o resource.Object) source.Span { return o.Span(o.Node) }

// isEncrypted reports whether SOPS has encrypted a part of the object.
func (o object) isEncrypted() bool {
	return slices.ContainsFunc(o.Written(), func(p overlay.Part) bool { return tool.IsEncrypted(p.Node) })
}

// files lists the files that the object is made of.
func (o object) files() (paths []string) {
	for _, p := range o.Written() {
		paths = append(paths, p.Text.File)
		for _, file := range p.GeneratorFiles() {
			paths = append(paths, file.Path)
		}
	}
	if o.variables != nil {
		for _, v := range o.variables.defined {
			paths = append(paths, v.at.File)
		}
	}
	for _, s := range o.inPatches {
		paths = append(paths, s.at.File)
	}
	return paths
}
