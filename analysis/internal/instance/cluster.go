package instance

import (
	"cmp"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Server returns the API server that the instance's objects are judged for.
func (in *Instance) Server() kube.Server {
	minor, _ := kubeversion.Parse(in.Target.KubeVersion)
	return kube.Server{Version: minor, ServerSideApply: in.Target.Apply == release.ServerSide}
}

// KubeVersionToRender returns the version that templates see. If none is stated, that is the newest that the chart allows.
func (in *Instance) KubeVersionToRender() string {
	if in.Server().Version != 0 {
		return in.Target.KubeVersion
	}
	return cmp.Or(newestAllowed(in.Chart), kubeversion.Newest).String()
}

// ChartAllowsKubeVersion reports whether the chart's kubeVersion allows the stated version, or else
// some supported one. Helm does not look at that of a subchart.
func (in *Instance) ChartAllowsKubeVersion() bool {
	if in.Server().Version == 0 {
		return newestAllowed(in.Chart) != 0
	}
	return allows(in.Chart, version.MustParseGeneric(in.Target.KubeVersion))
}

// newestAllowed returns the newest supported version that a chart allows, or zero.
func newestAllowed(c *charts.Chart) kubeversion.Minor {
	type key struct{}
	return charts.Derive(c, key{}, func() kubeversion.Minor {
		for minor := kubeversion.Newest; minor >= kubeversion.Oldest; minor-- {
			if allows(c, version.MajorMinor(1, uint(minor))) {
				return minor
			}
		}
		return 0
	})
}

// allows takes a version without a patch for any of its patches.
func allows(c *charts.Chart, v *version.Version) bool {
	const latestPatch = 99
	candidates := []*version.Version{v}
	if len(v.Components()) == 2 {
		candidates = append(candidates, v.WithPatch(latestPatch))
	}
	constraint := c.Helm.Metadata.KubeVersion
	return constraint == "" || slices.ContainsFunc(candidates, func(v *version.Version) bool { return chartutil.IsCompatibleRange(constraint, v.String()) })
}
