package kube

import (
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// unknownKindShape has the fields that every object has, and allows any others.
var unknownKindShape = sync.OnceValue(func() *shape {
	s := *shapeOf(reflect.TypeFor[metav1.PartialObjectMetadata]())
	s.open = true
	return &s
})

// metadataViolations judges an object of which nothing else is known.
func metadataViolations(obj values.Map) []values.Violation {
	s := unknownKindShape()
	violations := check(obj, s)
	if rejects(violations) {
		return violations
	}
	return withValidationErrors(violations, obj, s, validateMetadata(obj, true, anyName))
}

// anyName checks the one rule for names that all kinds share: a name must fit into a URL's path.
func anyName(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}

// validateMetadata validates the metadata of an object that has no Go type.
func validateMetadata(obj values.Map, namespaced bool, name validation.ValidateNameFunc) field.ErrorList {
	var meta metav1.ObjectMeta
	if decodeInto(obj["metadata"], &meta) != nil {
		return nil
	}
	fillMetadata(&meta, namespaced)
	return validation.ValidateObjectMeta(&meta, namespaced, name, field.NewPath("metadata"))
}

// fillMetadata sets what the client and the server set before validation.
func fillMetadata(meta metav1.Object, namespaced bool) {
	switch {
	case !namespaced:
		meta.SetNamespace("")
	case meta.GetNamespace() == "":
		meta.SetNamespace(metav1.NamespaceDefault)
	}
	if base := meta.GetGenerateName(); base != "" && meta.GetName() == "" {
		meta.SetName(generateName(base))
	}
	meta.SetUID("00000000-0000-0000-0000-000000000000")
	meta.SetGeneration(1)
	meta.SetManagedFields(nil)
}

func generateName(base string) string {
	return base[:min(len(base), names.MaxGeneratedNameLength)] + "xxxxx"
}
