package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// eachField visits the entries of the Go structs in v, each under a name such as "core.v1.PodSpec.volumes".
// It looks into an entry if visit returns true. The path is valid only during the call.
func eachField(v any, s *shape, path values.Path, visit func(name string, path values.Path, value any) bool) {
	if s == nil || s == anyShape {
		return
	}
	switch v := v.(type) {
	case values.Map:
		for key, item := range v {
			if path := append(path, key); s.goType == "" || visit(s.goType+"."+key, path, item) {
				eachField(item, s.child(key), path, visit)
			}
		}
	case []any:
		for i, item := range v {
			eachField(item, s.child(i), append(path, i), visit)
		}
	}
}

// withoutLacking takes out the fields that a version lacks, which are violations, and those that only the linked one lacks.
func withoutLacking(version kubeversion.Minor, obj values.Map, s *shape) (rest values.Map, violations []values.Violation) {
	var lacking []values.Path
	eachField(obj, s, make(values.Path, 0, 16), func(name string, path values.Path, value any) bool {
		field, differs := kubeversion.FieldOf(name)
		if !differs || field.Present.Has(version) == field.Present.Has(kubeversion.Newest) {
			return true
		}
		path = slices.Clone(path)
		lacking = append(lacking, path)
		if !field.Present.Has(version) {
			violations = append(violations, values.Violation{
				Kind: values.UnknownField, Path: path, Got: value, Harmless: true,
				NewIn: field.Present.After(version).String(), Detail: unknownFieldDetail,
			})
		}
		return false
	})
	return without(obj, lacking), violations
}

// withoutGated takes out the fields that a version drops before it validates. Its
// violations are those fields, and what breaks a rule that the linked version no longer has.
func withoutGated(version kubeversion.Minor, obj values.Map, s *shape) (rest values.Map, violations []values.Violation) {
	var gated []values.Path
	eachField(obj, s, make(values.Path, 0, 16), func(name string, path values.Path, value any) bool {
		field, _ := kubeversion.FieldOf(name)
		if !field.Dropped.Has(version) {
			violations = append(violations, formerRule(version, name, path, value)...)
			return true
		}
		path = slices.Clone(path)
		gated = append(gated, path)
		if values.Truthy(value) || values.TypeOf(value) == values.Integer {
			violations = append(violations, values.Violation{
				Kind: values.Gated, Path: path, Got: value, Harmless: true,
				Detail: fmt.Sprintf("needs the feature gate %s, which is off by default in Kubernetes %s", field.Gate, version),
			})
		}
		return false
	})
	return without(obj, gated), violations
}

// without keeps the maps that it empties, as a server does.
func without(obj values.Map, fields []values.Path) values.Map {
	if fields != nil {
		obj = values.Clone(obj)
	}
	for _, path := range fields {
		parent, _ := values.Get(obj, path.Parent())
		delete(parent.(values.Map), path.Key())
	}
	return obj
}

// formerRule applies the rules that a feature gate relaxed, and that left the linked code along with their gate.
func formerRule(version kubeversion.Minor, name string, path values.Path, value any) (violations []values.Violation) {
	refuse := func(path values.Path, got any, detail string) {
		violations = append(violations, values.Violation{Kind: values.Invalid, Path: path, Got: got, Detail: detail})
	}
	switch {
	case name == "core.v1.SleepAction.seconds":
		if value == int64(0) && !isOpen("PodLifecycleSleepActionAllowZero", version) {
			refuse(slices.Clone(path), value, "must be greater than 0")
		}
	case name == "core.v1.PodDNSConfig.searches" && !isOpen("RelaxedDNSSearchValidation", version):
		searches, _ := value.([]any)
		for i, search := range searches {
			if text, ok := search.(string); ok && validation.IsDNS1123Subdomain(strings.TrimSuffix(text, ".")) != nil {
				refuse(path.Child(i), text, "must be a domain of lower-case letters, digits, '-' and '.'")
			}
		}
	}
	return violations
}

// goTypeName names a struct as the tables of versions do.
func goTypeName(t reflect.Type) string {
	folders := strings.Split(t.PkgPath(), "/")
	return strings.Join(append(folders[max(len(folders)-2, 0):], t.Name()), ".")
}
