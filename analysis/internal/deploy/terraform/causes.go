package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	unknownVariable   = &values.Cause{Name: "Terraform variable", Cure: "give it a default that no .tfvars file overrides"}
	unknownExpression = &values.Cause{Name: "Terraform expression", Cure: "write the value out"}
	templateFile      = &values.Cause{Name: "templatefile placeholder", Cure: embedded.RenderFirst}
	otherBranch       = &values.Cause{Name: "Terraform condition", Cure: "write the values out"}
	overrideFile      = &values.Cause{Name: "Terraform override file", Cure: "merge it into the resource"}
	reusedValues      = &values.Cause{Name: "reuse_values"}
	moduleCall        = &values.Cause{Name: "Terraform module call"}
	jsonSyntax        = &values.Cause{Name: "Terraform in JSON", Cure: "list the release's files under releases in .valuesls.yaml"}
)

// causeOf returns why e, which may be nil, is unknown.
func (m *module) causeOf(e expression) *values.Cause {
	if e = m.follow(e); e == nil {
		return unknownExpression
	}
	isUnknownVariable := func(reference hcl.Traversal) bool {
		name, _ := stepName(reference, 1)
		return reference.RootName() == "var" && !m.named("var", name).IsWhollyKnown()
	}
	if slices.ContainsFunc(e.Variables(), isUnknownVariable) {
		return unknownVariable
	}
	return unknownExpression
}
