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
			if at := append(path, key); s.goType == "" || visit(s.goType+"."+key, at, item) {
				eachField(item, s.child(key), at, visit)
			}
		}
	case []any:
		for i, item := range v {
			eachField(item, s.child(i), append(path, i), visit)
		}
	}
}

// A reading is what one version makes of the fields in which versions differ.
type reading struct {
	// undecoded are the fields that this version or the linked one lacks, and dropped those behind a closed gate.
	undecoded, dropped []values.Change
	violations         []values.Violation
}

func readAs(version kubeversion.Minor, obj values.Map, s *shape) (r reading) {
	eachField(obj, s, make(values.Path, 0, 16), func(name string, path values.Path, value any) bool {
		field, differs := kubeversion.FieldOf(name)
		switch {
		case !differs || !field.Present.Has(version) && !field.Present.Has(kubeversion.Newest):
			r.violations = append(r.violations, formerRule(version, name, path, value)...)
			return true
		case !field.Present.Has(version):
			r.undecoded = append(r.undecoded, values.Removal(slices.Clone(path)))
			r.violations = append(r.violations, values.Violation{
				Kind: values.UnknownField, Path: slices.Clone(path), Got: value, Harmless: true,
				NewIn: field.Present.After(version).String(), Detail: unknownFieldDetail,
			})
		case !field.Present.Has(kubeversion.Newest):
			r.undecoded = append(r.undecoded, values.Removal(slices.Clone(path)))
		case field.Dropped.Has(version):
			r.drop(slices.Clone(path), value, field.Gate, version)
		default:
			return true
		}
		return false
	})
	return r
}

func (r *reading) drop(path values.Path, value any, gate string, version kubeversion.Minor) {
	r.dropped = append(r.dropped, values.Removal(path))
	if isEmpty := value == nil || values.TypeOf(value).Collection() && !values.Truthy(value); isEmpty {
		return
	}
	r.violations = append(r.violations, values.Violation{
		Kind: values.Gated, Path: path, Got: value, Harmless: true,
		Detail: fmt.Sprintf("needs the feature gate %s, which is off by default in Kubernetes %s", gate, version),
	})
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
