package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

const crdKind = "CustomResourceDefinition"

// IsCustom reports whether a CRD may define the kind of obj.
func IsCustom(obj values.Map) bool { return !builtinGroup(kindOf(obj).Group) }

func isCRD(gvk schema.GroupVersionKind) bool {
	return gvk.Group == "apiextensions.k8s.io" && gvk.Kind == crdKind
}

func kindOf(obj values.Map) schema.GroupVersionKind {
	apiVersion, _ := obj["apiVersion"].(string)
	kind, _ := obj["kind"].(string)
	return schema.FromAPIVersionAndKind(apiVersion, kind)
}

// kindName names the kind of obj for users: "Widget (example.com/v1)".
func kindName(obj values.Map) string {
	return textAt(obj, "kind") + " (" + textAt(obj, "apiVersion") + ")"
}

// listItems returns the items of a List, or of a typed list such as ConfigMapList.
func listItems(obj values.Map) (items []any, isList bool) {
	kind := kindOf(obj).Kind
	items, hasItems := obj["items"].([]any)
	switch {
	case kind == "List":
		return items, true
	case strings.HasSuffix(kind, "List"):
		// A custom kind such as AllowList has metadata and no items.
		return items, hasItems || obj["metadata"] == nil
	}
	return items, false
}
