package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// lastWithBetas is the last minor version of Kubernetes that served beta APIs which charts still ask about.
const lastWithBetas = 25

// CheckKubeVersion reports whether Helm would take version for --kube-version.
func CheckKubeVersion(version string) error {
	_, err := chartutil.ParseKubeVersion(version)
	return err
}

func capabilities(t Target, asked []string) *chartutil.Capabilities {
	caps := chartutil.DefaultCapabilities.Copy()
	if strings.Count(t.KubeVersion, ".") == 1 {
		t.KubeVersion += ".0"
	}
	if version, err := chartutil.ParseKubeVersion(t.KubeVersion); err == nil {
		caps.KubeVersion = *version
	}
	if minor, _ := strconv.Atoi(caps.KubeVersion.Minor); minor > lastWithBetas {
		caps.APIVersions = stableAPIs()
	}
	if t.Helm == release.Helm4 {
		caps.HelmVersion.Version = "v4.2.0"
	}
	caps.APIVersions = slices.Concat(caps.APIVersions, t.APIVersions)
	if t.AssumeAPIs {
		caps.APIVersions = slices.Concat(caps.APIVersions, asked)
	}
	return caps
}

// stableAPIs lists what a cluster reports: versions with their kinds. Without a
// cluster Helm lists no kinds, which sends charts down their paths for old clusters.
var stableAPIs = sync.OnceValue(func() chartutil.VersionSet {
	apis := map[string]bool{"apiregistration.k8s.io/v1": true, "apiregistration.k8s.io/v1/APIService": true}
	for kind := range scheme.Scheme.AllKnownTypes() {
		if isStable := !strings.ContainsAny(kind.Version, "ab_"); isStable { // not v1alpha1, v1beta1 or __internal
			apis[kind.GroupVersion().String()] = true
			apis[kind.GroupVersion().String()+"/"+kind.Kind] = true
		}
	}
	return slices.Sorted(maps.Keys(apis))
})
