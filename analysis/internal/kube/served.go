package kube

import (
	"cmp"
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// unserved returns the violation of an object whose kind no CRD can define, if the server cannot have that kind.
func (s Server) unserved(obj values.Map) []values.Violation {
	apiVersion, kind := textAt(obj, "apiVersion"), textAt(obj, "kind")
	serving := kubeversion.Serving(apiVersion, kind)
	if s.mayServe(serving) {
		return nil
	}
	version := cmp.Or(s.Version, kubeversion.Newest)
	v := values.Violation{Kind: values.Unserved, Path: values.Keys("apiVersion"), Got: apiVersion}
	elsewhere, siblings := version.APIVersionOf(kind), version.Kinds(apiVersion)
	switch {
	case serving.After(version) != 0:
		v.Detail = fmt.Sprintf("is in %s only from Kubernetes %s on", apiVersion, serving.After(version))
	case serving != 0:
		v.Detail = fmt.Sprintf("was removed from %s in Kubernetes %s", apiVersion, serving.Before(version)+1)
	case elsewhere == "" && siblings != nil:
		choices := anys(siblings)
		v = values.Violation{Kind: values.NotAChoice, Path: values.Keys("kind"), Got: kind, Choices: choices, Detail: oneOf(choices)}
	default:
		v.Detail = "is not a kind of that API version"
	}
	if elsewhere != "" {
		v.Detail += "; it is served in " + elsewhere
	}
	return []values.Violation{v}
}

// mayServe reports whether the server may have a kind that the given versions can serve.
func (s Server) mayServe(serving kubeversion.Set) bool {
	isBeyondTables := s.Version > kubeversion.Newest
	switch {
	case s.Version == 0:
		return serving&kubeversion.Supported != 0
	case isBeyondTables && serving == 0:
		return true
	}
	return serving.Has(s.Version)
}
