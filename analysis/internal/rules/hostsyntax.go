package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

var hostSyntax = &check.Rule{
	Code:     finding.HostSyntax,
	Severity: finding.Error,
	Summary:  "The deploy tool does not accept how the values are given.",
	Doc:      "For example, version 3 of Terraform's Helm provider takes `set` as a list, and version 2 takes it as blocks.",
	File:     check.Relay,
}
