package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var ignoredValues = &check.Rule{
	Code:     finding.IgnoredValues,
	Severity: finding.Warning,
	Summary:  "The deploy tool drops values that are written in its file.",
	Doc:      "For example, Argo CD ignores `values` beside `valuesObject`.",
	File:     check.Relay,
}
