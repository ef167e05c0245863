package render

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
)

// servedAPIs returns .Capabilities.APIVersions as a cluster reports it: versions with their kinds. Without
// a cluster Helm lists no kinds and every beta, which sends charts down their paths for old clusters.
func servedAPIs(t Target, asked []string) []string {
	minor, _ := kubeversion.Parse(t.KubeVersion)
	if !t.AssumeAPIs {
		asked = nil
	}
	return slices.Concat(minor.APIs(), t.APIVersions, asked)
}

// withPatch turns 1.34 into 1.34.0, since clusters and released builds of Helm report three parts.
func withPatch(version string) string {
	if strings.Count(version, ".") == 1 {
		return version + ".0"
	}
	return version
}
