package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

type helm3 struct{}

func (helm3) processDependencies(c *chart.Chart, user values.Map) (*chart.Chart, error) {
	processed := copyTree(c)
	return processed, chartutil.ProcessDependenciesWithMerge(processed, user)
}

func (helm3) render(c *chart.Chart, merged values.Map, t Target, apis []string) (map[string]string, error) {
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = apis
	capabilities.HelmVersion.Version = withPatch(capabilities.HelmVersion.Version)
	if version, err := chartutil.ParseKubeVersion(withPatch(t.KubeVersion)); err == nil {
		capabilities.KubeVersion = *version
	}
	return engine.Render(c, chartutil.Values{"Values": chartutil.Values(merged), "Capabilities": capabilities, "Release": releaseOf(t)})
}
