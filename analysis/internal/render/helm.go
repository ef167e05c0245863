package render

import (
	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// helm is one major version of Helm. Both take charts in the types of Helm 3, in which they are loaded.
type helm interface {
	// processDependencies returns a copy of the chart with only its enabled subcharts, each under its alias.
	processDependencies(c *chart.Chart, user values.Map) (*chart.Chart, error)
	// coalesce lays the user's values over the defaults of a processed chart.
	coalesce(c *chart.Chart, user values.Map) (values.Map, error)
	// render runs the templates of a processed chart. Its errors are worded as text/template words them.
	render(c *chart.Chart, merged values.Map, t Target, apis []string) (map[string]string, error)
}

func helmOf(version release.Helm) helm {
	if version == release.Helm4 {
		return helm4{}
	}
	return helm3{}
}

// releaseOf returns .Release.
func releaseOf(t Target) map[string]any {
	return map[string]any{
		"Name": t.Name, "Namespace": t.Namespace, "Service": "Helm",
		"IsInstall": !t.IsUpgrade, "IsUpgrade": t.IsUpgrade, "Revision": t.Earlier + 1,
	}
}
