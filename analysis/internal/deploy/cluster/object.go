package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Object is an object as Flux applies it: built, and with its variables replaced.
type Object struct {
	*overlay.Object
	variables *variables
	// inPatches holds the variables that were replaced in the patches of its Kustomization.
	inPatches substitutions
}

// Unbuilt returns an object as it is written. It may be a base with a patch on top.
func Unbuilt(s ...resource.Object) Object { return Object{Object: overlay.Unbuilt(s...)} }

// At returns the path of the given keys and indexes.
func At(steps ...any) values.Path { return steps }

// Raw returns the value at path before variables are replaced, or nil.
func (o Object) Raw(path values.Path) any {
	value, _ := values.Get(o.Value, path)
	return value
}

// Has reports whether there is a value at a path.
func (o Object) Has(steps ...any) bool { return o.Raw(steps) != nil }

// Items returns the paths of the items of a list.
func (o Object) Items(steps ...any) (paths []values.Path) {
	list, _ := o.Raw(steps).([]any)
	for i := range list {
		paths = append(paths, At(steps...).Child(i))
	}
	return paths
}

// dialect returns the placeholders that are left once the variables are replaced.
func (o Object) dialect() tool.Dialect {
	d := resource.Dialect
	if o.variables != nil {
		d.Placeholders = slices.DeleteFunc(slices.Clone(d.Placeholders), func(p tool.Placeholder) bool { return p.Cause == tool.Variable.Cause })
	}
	return d
}

func (o Object) dialectOf(d *tool.Doc) *tool.Doc { return d.With(o.dialect()) }

// Resolve returns the text of the scalar at path, which is "" if there is none or it is unknown.
func (o Object) Resolve(path values.Path) Scalar {
	value := o.Raw(path)
	if value == nil {
		return Scalar{}
	}
	text := o.Text(path)
	if text == nil {
		return Scalar{Cause: tool.WrongShape}
	}
	origin := o.Origin(path)
	v := Scalar{Text: text.String(), at: origin.Span(origin.Node), rewrite: rewriter(origin)}
	if v.Cause = o.dialectOf(origin.Doc).WhyUnknown(v.Text); v.Cause == nil && o.variables.applyTo(v.Text) {
		result, s := o.variables.scalar(v.Text)
		if s.at = cmp.Or(s.at, v.at); result == nil {
			s.Text = ""
		}
		v = s.Scalar
	}
	if v.Cause != nil {
		v.Text = ""
	}
	return v
}

// Lookup is like [tool.Doc.Lookup].
func (o Object) Lookup(steps ...any) (text string, known bool) {
	// Most are plain words, whose origin need not be looked for.
	if text, isString := o.Raw(steps).(string); isString && !strings.ContainsAny(text, "$<") && !embedded.HasHole(text) {
		return text, true
	}
	v := o.Resolve(steps)
	return v.Text, v.Cause == nil
}

// Field is like Lookup, with "" for a scalar that is unknown.
func (o Object) Field(steps ...any) string {
	text, _ := o.Lookup(steps...)
	return text
}

// name returns the name at path. An unknown one keeps its placeholders, which references to the object repeat.
func (o Object) name(steps ...any) string {
	written, _ := o.Raw(steps).(string)
	return cmp.Or(o.Field(steps...), written)
}

// Kind returns the kind.
func (o Object) Kind() string {
	kind, _ := o.Value["kind"].(string)
	return kind
}

// Namespace returns the namespace, or "" if it is missing or unknown.
func (o Object) Namespace() string { return o.Field("metadata", "namespace") }

func (o Object) key() tool.Key { return tool.Key{Kind: o.Kind(), Name: o.name("metadata", "name")} }

// place returns where the object's base is written, which identifies its declaration.
func (o Object) place() source.Span { return placeOf(o.Base()) }

func placeOf(o resource.Object) source.Span { return o.Span(o.Node) }

// isEncrypted reports whether SOPS has encrypted a part of the object.
func (o Object) isEncrypted() bool {
	return slices.ContainsFunc(o.Written(), func(p overlay.Part) bool { return tool.IsEncrypted(p.Node) })
}

// Reference returns what the reference at a path names.
func (o Object) Reference(path values.Path) tool.Ref {
	key := tool.Key{Kind: o.Field(path.Child("kind")...), Name: o.name(path.Child("name")...)}
	return tool.Ref{Key: key, Namespace: cmp.Or(o.Field(path.Child("namespace")...), o.Namespace())}
}

// files lists the files that the object is made of, with those of the variables that it uses.
func (o Object) files() []string {
	paths := o.Files()
	if o.variables != nil {
		for _, m := range variableName.FindAllStringSubmatch(fmt.Sprint(o.Value), -1) {
			paths = append(paths, o.variables.defined[m[1]].at.File)
		}
	}
	for _, s := range o.inPatches {
		paths = append(paths, s.at.File)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
