package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var unreadEnvironmentValue = &check.Rule{
	Code:     finding.UnreadEnvironmentValue,
	Severity: finding.Warning,
	Summary:  "No template reads a value of a helmfile environment.",
	Doc: "helmfile gives an environment's values to its own templates, and never to a chart. " +
		"valuesls reports a key only if no helmfile template in the workspace names it, and none reads the map that holds it as a whole.",
	File: check.RelayPublic,
}
