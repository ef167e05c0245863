// Package manifest holds what a chart renders: Kubernetes objects, the
// verdict of the API server on each, and the differences between two renders.
package manifest

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Object is a rendered Kubernetes object.
type Object struct {
	File  string // Helm's name for its template
	Value values.Map

	document  *document
	validator *kube.Validator
}

// Kind returns the object's kind.
func (o Object) Kind() string {
	kind, _ := o.Value["kind"].(string)
	return kind
}

// Name returns the object's name, or "".
func (o Object) Name() string {
	name, _ := values.Get(o.Value, values.Keys("metadata", "name"))
	text, _ := name.(string)
	return text
}

// Title names the object by its kind and name.
func (o Object) Title() string { return strings.TrimSpace(o.Kind() + " " + o.Name()) }

// IsCustom reports whether the object is a custom resource.
func (o Object) IsCustom() bool { return kube.IsCustom(o.Value) }

// CRD returns the definition that judges the object, or nil.
func (o Object) CRD() *kube.CRD { return o.validator.CRDFor(o.Value) }

// Verdict returns what the API server would say to the object.
func (o Object) Verdict() kube.Verdict { return o.document.validate(o.validator) }

// BeyondSchema returns the first field that its CRD lacks, or lacks the choice of, while the cluster's may not.
func (o Object) BeyondSchema() (Field, bool) {
	if crd := o.CRD(); crd != nil {
		for _, violation := range crd.Beyond(context.Background(), o.Value) {
			if !RestsOnStandIn(violation) && !render.HoldsStandIn(violation.Path.String()) {
				return Field{o, violation.Path}, true
			}
		}
	}
	return Field{}, false
}

// Field is a place in an object. An empty path is the whole object.
type Field struct {
	Object Object
	Path   values.Path
}

// Parent returns the map or list that holds the field.
func (f Field) Parent() Field { return Field{f.Object, f.Path.Parent()} }

// Child returns a field below this one.
func (f Field) Child(steps ...any) Field { return Field{f.Object, f.Path.Child(steps...)} }

// Get returns the field's value, and whether the object has the field.
func (f Field) Get() (any, bool) { return values.Get(f.Object.Value, f.Path) }

// PlainText is like [Field.Text], but decodes a Secret's data.
func (f Field) PlainText() string {
	text, _ := f.decode(f.Value()).(string)
	return text
}

// SameAs reports whether two fields have the same path in the output of the same template.
func (f Field) SameAs(other Field) bool {
	return f.Object.File == other.Object.File && f.Path.Equal(other.Path)
}

// IsData reports whether the field is part of the data of a ConfigMap or Secret.
func (f Field) IsData() bool {
	return len(f.Path) > 0 && (f.Path[0] == "data" || f.Path[0] == "stringData")
}

// IsSecret reports whether the field is part of a Secret's data.
func (f Field) IsSecret() bool { return f.Object.Kind() == "Secret" && f.IsData() }

// Describe returns what Kubernetes or a CRD says of the field.
func (f Field) Describe() (kube.Field, bool) {
	return f.Object.validator.Describe(f.Object.Value, f.Path)
}

// Detached returns a field that can still be described, but keeps nothing of its render in memory.
func (f Field) Detached() Field {
	object := Object{Value: values.Map{"apiVersion": f.Object.Value["apiVersion"], "kind": f.Object.Kind()}, validator: kube.NewValidator()}
	if crd := f.Object.CRD(); crd != nil {
		object.validator = kube.NewValidator(crd)
	}
	return Field{object, f.Path}
}

// String names the field, and leaves out the middle of a long path:
// "Deployment spec...resources.limits.memory".
func (f Field) String() string {
	const tail = 3
	p := f.Path
	switch {
	case len(p) == 0:
		return "a " + f.Object.Kind()
	case len(p) <= tail+2:
		return fmt.Sprintf("%s %s", f.Object.Kind(), phrase.Path(p))
	}
	from := len(p) - tail
	if values.IsIndex(p[from]) {
		from--
	}
	return fmt.Sprintf("%s %s...%s", f.Object.Kind(), p[0], phrase.Path(p[from:]))
}

// decode returns the plain text of a Secret's base64, and any other value as it is.
func (f Field) decode(v any) any {
	text, isText := v.(string)
	if !isText || !f.IsSecret() || f.Path[0] != "data" {
		return v
	}
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(plain)
	}
	return v
}
