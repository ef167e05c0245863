package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var missingFile = &check.Rule{
	Code:      finding.MissingFile,
	Severity:  finding.Information,
	Summary:   "A layer that a release names cannot be read.",
	Doc:       "valuesls does not report a missing value that the layer might supply.",
	Unchecked: true,
	File:      check.Relay,
}
