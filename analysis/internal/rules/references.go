package rules

import (
	"cmp"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// This file holds where objects refer to others by name.

const each = manifest.Each

// The fields that name an object of each kind, in a pod's spec and in a container.
var (
	podReferences = map[string][]values.Path{
		"ServiceAccount":        {{"serviceAccountName"}},
		"PersistentVolumeClaim": {{"volumes", each, "persistentVolumeClaim", "claimName"}},
		"ConfigMap":             {{"volumes", each, "configMap", "name"}, {"volumes", each, "projected", "sources", each, "configMap", "name"}},
		"Secret": {
			{"imagePullSecrets", each, "name"}, {"volumes", each, "secret", "secretName"}, {"volumes", each, "projected", "sources", each, "secret", "name"},
		},
	}
	containerReferences = map[string][]values.Path{
		"ConfigMap": {{"envFrom", each, "configMapRef", "name"}, {"env", each, "valueFrom", "configMapKeyRef", "name"}},
		"Secret":    {{"envFrom", each, "secretRef", "name"}, {"env", each, "valueFrom", "secretKeyRef", "name"}},
	}
)

// referencesIn returns the fields that name another object, by its kind.
func referencesIn(objects []manifest.Object) map[string][]manifest.Field {
	references := map[string][]manifest.Field{}
	add := func(within manifest.Field, places map[string][]values.Path) {
		for kind, paths := range places {
			for _, path := range paths {
				references[kind] = append(references[kind], within.Find(path...)...)
			}
		}
	}
	for _, pod := range manifest.Pods(objects) {
		add(pod.Spec, podReferences)
		for _, container := range pod.Containers() {
			add(container, containerReferences)
		}
	}
	for _, backend := range serviceBackends(objects) {
		add(backend, map[string][]values.Path{"Service": {{"name"}}})
	}
	for _, route := range manifest.OfKind(objects, "HTTPRoute", "GRPCRoute") {
		add(route.At("spec"), map[string][]values.Path{"Service": {{"rules", each, "backendRefs", each, "name"}}})
	}
	return references
}

// namesMade returns the names of the objects of a kind, with those of the Secrets that common operators make.
func namesMade(objects []manifest.Object, kind string) (names []string) {
	for _, o := range objects {
		switch {
		case o.Kind() == kind:
			names = append(names, o.Name())
		case kind == "Secret" && o.Kind() == "Certificate":
			names = append(names, o.At("spec", "secretName").Text())
		case kind == "Secret" && strings.Contains(o.Kind(), "Secret"): // such as ExternalSecret or SealedSecret
			names = append(names, cmp.Or(o.At("spec", "target", "name").Text(), o.Name()))
		}
	}
	return names
}
