package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var unrenderedTemplate = &check.Rule{
	Code:     finding.UnrenderedTemplate,
	Severity: finding.Warning,
	Summary:  "A values file has helmfile's template actions, but its name does not end in `.gotmpl`.",
	Doc: "helmfile passes such a file on as it is. valuesls reports only the actions that a chart's `tpl` could not work out either, " +
		"such as those that read `.Environment` or call `requiredEnv`.",
	File: check.RelayPublic,
}
