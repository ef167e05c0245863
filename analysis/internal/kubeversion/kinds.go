package kubeversion

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// kinds is keyed as .Capabilities.APIVersions is: "apps/v1/Deployment".
var kinds = table("kinds", 2, parseSet)

// Serving returns the versions that can serve a kind, if need be after its API is switched on.
func Serving(apiVersion, kind string) Set { return kinds()[apiVersion+"/"+kind] }

var groups = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for api := range kinds() {
		all[path.Dir(path.Dir(api))] = true
	}
	return all
})

// HasGroup reports whether a named API group is, or once was, part of Kubernetes.
func HasGroup(group string) bool { return groups()[group] }

// lastWithOpenBetas is the last version whose new beta APIs were switched on by default.
const lastWithOpenBetas Minor = 23

func isOnByDefault(api string, serving Set) bool {
	switch version := path.Base(path.Dir(api)); {
	case strings.Contains(version, "alpha"):
		return false
	case strings.Contains(version, "beta"):
		return serving.After(0) <= lastWithOpenBetas
	}
	return true
}

var apisByVersion sync.Map

// APIs returns what a cluster serves by default, sorted: "apps/v1", "apps/v1/Deployment" and so on.
// The caller must not change the result.
func (m Minor) APIs() []string {
	if known, ok := apisByVersion.Load(m); ok {
		return known.([]string)
	}
	served := map[string]bool{}
	for api, serving := range kinds() {
		if serving.Has(m) && isOnByDefault(api, serving) {
			served[api], served[path.Dir(api)] = true, true
		}
	}
	apis := slices.Sorted(maps.Keys(served))
	apisByVersion.Store(m, apis)
	return apis
}

// Kinds returns those that m serves by default in an API version, sorted.
func (m Minor) Kinds(apiVersion string) (names []string) {
	for _, api := range m.APIs() {
		if path.Dir(api) == apiVersion && kinds()[api] != 0 {
			names = append(names, path.Base(api))
		}
	}
	return names
}

// APIVersionOf returns the last by name of the API versions in which m serves a kind by default, or "".
func (m Minor) APIVersionOf(kind string) string {
	for _, api := range slices.Backward(m.APIs()) {
		if path.Base(api) == kind && kinds()[api] != 0 {
			return path.Dir(api)
		}
	}
	return ""
}
