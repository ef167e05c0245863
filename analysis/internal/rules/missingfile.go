package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var missingFile = &check.Rule{
	Code:     finding.MissingFile,
	Severity: finding.Information,
	Summary:  "A values file, chart or source that a release names is missing or cannot be read.",
	Doc: "It is an error where the deploy tool is [certain to fail](deploy-tools.md#missing-files-and-charts) on it. " +
		"valuesls does not report a missing value that the file might supply.",
	Unchecked: true,
	File:      check.RelayPublic,
}
