package render

import (
	"errors"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

type helm4 struct{}

func (helm4) processDependencies(c *chart.Chart, user values.Map) (*chart.Chart, error) {
	// Helm copies a subchart for each alias. A copy keeps its Raw files, by which the original is found again.
	originals := map[*common.File]*chart.Chart{}
	processed := toHelm4(c, func(from *chart.Chart, to *chart4.Chart) {
		to.Raw = []*common.File{{}}
		originals[to.Raw[0]] = from
	})
	if err := chartutil4.ProcessDependencies(processed, user); err != nil {
		return nil, err
	}
	return fromHelm4(processed, originals), nil
}

func (helm4) coalesce(c *chart.Chart, user values.Map) (values.Map, error) {
	return commonutil.CoalesceValues(toHelm4(c, func(*chart.Chart, *chart4.Chart) {}), user)
}

func (helm4) render(c *chart.Chart, merged values.Map, t Target, apis []string) (map[string]string, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = apis
	capabilities.HelmVersion.Version = withPatch(capabilities.HelmVersion.Version)
	if version, err := common.ParseKubeVersion(withPatch(t.KubeVersion)); err == nil {
		capabilities.KubeVersion = *version
	}
	withFiles := toHelm4(c, func(from *chart.Chart, to *chart4.Chart) {
		to.Templates, to.Files = filesToHelm4(from.Templates), filesToHelm4(from.Files)
	})
	output, err := engine.Render(withFiles, common.Values{"Values": common.Values(merged), "Capabilities": capabilities, "Release": releaseOf(t)})
	if err != nil {
		return nil, errors.New(onOneLine(err.Error()))
	}
	return output, nil
}

// AsHelm4Defaults returns what Helm 4 makes of a chart's own values when the user gives none: it drops their nulls.
func AsHelm4Defaults(own values.Map) values.Map {
	merged, err := commonutil.CoalesceValues(&chart4.Chart{Metadata: &chart4.Metadata{}, Values: own}, nil)
	if err != nil {
		return own
	}
	return merged
}

// traceStep matches the start of one step in the trace that Helm 4 makes of some errors:
//
//	c/templates/a.yaml:1:3
//	  executing "c/templates/a.yaml" at <include "h" .>:
//	    error calling include:
var traceStep = lazyregexp.New(`(?:^|\n)(.*:\d+:\d+)\n  (executing .*:)\n    `)

// onOneLine turns such a trace back into the error of text/template.
func onOneLine(text string) string {
	if joined := traceStep.ReplaceAllString(text, " template: $1: $2 "); joined != text {
		return strings.Replace(joined[1:], ":\ntemplate: no template", ": template: no template", 1)
	}
	return text
}

// toHelm4 converts the metadata and values of a chart and its subcharts. It calls complete with each of them.
func toHelm4(c *chart.Chart, complete func(from *chart.Chart, to *chart4.Chart)) *chart4.Chart {
	m := c.Metadata
	converted := &chart4.Chart{Values: c.Values, Metadata: &chart4.Metadata{
		Name: m.Name, Home: m.Home, Sources: m.Sources, Version: m.Version, Description: m.Description, Keywords: m.Keywords,
		Icon: m.Icon, APIVersion: m.APIVersion, Condition: m.Condition, Tags: m.Tags, AppVersion: m.AppVersion,
		Deprecated: m.Deprecated, Annotations: m.Annotations, KubeVersion: m.KubeVersion, Type: m.Type,
	}}
	for _, maintainer := range m.Maintainers {
		converted.Metadata.Maintainers = append(converted.Metadata.Maintainers, (*chart4.Maintainer)(maintainer))
	}
	for _, d := range m.Dependencies {
		converted.Metadata.Dependencies = append(converted.Metadata.Dependencies, new(chart4.Dependency(*d)))
	}
	complete(c, converted)
	for _, sub := range c.Dependencies() {
		converted.AddDependency(toHelm4(sub, complete))
	}
	return converted
}

// fromHelm4 returns copies of the originals, with the changes that dependency processing made.
func fromHelm4(c *chart4.Chart, originals map[*common.File]*chart.Chart) *chart.Chart {
	converted := *originals[c.Raw[0]]
	converted.Values, converted.Metadata = c.Values, new(*converted.Metadata)
	converted.Metadata.Name, converted.Metadata.Dependencies = c.Name(), nil
	for _, d := range c.Metadata.Dependencies {
		converted.Metadata.Dependencies = append(converted.Metadata.Dependencies, (*chart.Dependency)(d))
	}
	converted.SetDependencies()
	for _, sub := range c.Dependencies() {
		converted.AddDependency(fromHelm4(sub, originals))
	}
	return &converted
}

func filesToHelm4(files []*chart.File) []*common.File {
	converted := make([]*common.File, len(files))
	for i, file := range files {
		converted[i] = &common.File{Name: file.Name, Data: file.Data}
	}
	return converted
}
