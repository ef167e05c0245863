package kube

import (
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// optsOutOfServerSideApply reports whether an object tells Argo CD to apply it in another way than the rest of its release.
func optsOutOfServerSideApply(obj values.Map) bool {
	options := textAt(obj, "metadata", "annotations", "argocd.argoproj.io/sync-options")
	return strings.Contains(options, "ServerSideApply=false") || strings.Contains(options, "Replace=true")
}

// refuseUnknownFields follows server-side apply, which drops no field.
func refuseUnknownFields(violations []values.Violation) {
	for i, v := range violations {
		if v.Kind == values.UnknownField {
			violations[i].Harmless = false
		}
	}
}

// listViolationsIn returns what server-side apply refuses in the lists of a built-in
// object. It merges a list by the keys of its items, so each item needs keys of its own.
func listViolationsIn(obj values.Map, s *shape) (violations []values.Violation) {
	eachField(obj, s, nil, func(name string, path values.Path, value any) bool {
		keys, unique := kubeversion.ListKeys(name)
		if items, isList := value.([]any); unique && isList {
			violations = append(violations, listViolations(items, keys, path)...)
		}
		return true
	})
	return violations
}

func listViolations(items []any, keys []kubeversion.ListKey, path values.Path) (violations []values.Violation) {
	const refusal = ", which server-side apply refuses"
	seen := map[string]bool{}
	for i, item := range items {
		v := values.Violation{Kind: values.RepeatedItem, Path: path.Child(i), Got: item, Detail: "repeats an earlier item" + refusal}
		identity := fmt.Sprintf("%#v", item)
		if fields, isMap := item.(values.Map); isMap && keys != nil {
			identity, v.Detail = identityOf(fields, keys), "repeats the "+namesOf(keys)+" of an earlier item"+refusal
			if first, isSet := fields[keys[0].Name]; isSet {
				v.Path, v.Got = v.Path.Child(keys[0].Name), first
			}
		}
		if item == nil {
			v.Kind, v.Detail = values.Invalid, "is a null in a list with keys"+refusal
		}
		if item == nil || seen[identity] {
			violations = append(violations, v)
		}
		seen[identity] = true
	}
	return violations
}

func identityOf(item values.Map, keys []kubeversion.ListKey) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key.Default
		if value, isSet := item[key.Name]; isSet {
			parts[i] = fmt.Sprint(value)
		}
	}
	return strings.Join(parts, "\x00")
}

func namesOf(keys []kubeversion.ListKey) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return phrase.List(names, "and")
}
