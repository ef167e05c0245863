package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var setSyntax = &check.Rule{
	Code:     finding.SetSyntax,
	Severity: finding.Error,
	Summary:  "The text of a `set` entry is not read as it looks.",
	Doc:      "A comma ends the assignment. The finding is a warning where the rest happens to parse, so that the value is cut short.",
	File:     check.Relay,
}
