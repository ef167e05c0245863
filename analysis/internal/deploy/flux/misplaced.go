package flux

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// specFields are the fields of a HelmRelease's spec, in any version of its API.
var specFields = []string{
	"chart", "chartRef", "commonMetadata", "dependsOn", "driftDetection", "healthCheckExprs", "install", "interval", "kubeConfig",
	"maxHistory", "persistentClient", "postRenderStrategy", "postRenderers", "releaseName", "rollback", "serviceAccountName",
	"storageNamespace", "suspend", "targetNamespace", "test", "timeout", "uninstall", "upgrade", "values", "valuesFrom", "waitStrategy",
}

// reportMisplaced reports values that are written where a HelmRelease has no such field:
//
//	spec:
//	  values:
//	    replicas: 2
//	  resources: {}   # lacks two spaces
func reportMisplaced(r resource.Reader, o resource.Object) {
	if o.WhyIncomplete(o.Node) != nil {
		return
	}
	report := func(n *values.Node, advice string) {
		r.Report(finding.Finding{
			Code: finding.IgnoredValues, Severity: finding.Warning, Span: o.KeySpan(n),
			Message: "a HelmRelease has no such field here, so this never reaches the chart: " + advice,
		})
	}
	for _, parent := range []*values.Node{o.Node, o.At("spec", "chart"), o.At("spec", "chart", "spec"), o.At("spec", "chartRef")} {
		for _, field := range []string{"values", "valuesFrom"} {
			if n := parent.Child(field); n != nil {
				report(n, "move it to spec."+field)
			}
		}
	}
	if !tool.Is(o.At("spec"), values.Object) {
		return
	}
	followsValues := false
	for _, n := range o.At("spec").Children {
		isField := slices.Contains(specFields, n.KeyText) || n.KeyText == "$patch"
		switch meant := tool.Misspelt(n.KeyText, []string{"values", "valuesFrom"}); {
		case isField || o.IsUnknown(n.KeyText) || n.Anchor != "":
			followsValues = n.KeyText == "values"
		case meant != "":
			report(n, "did you mean "+meant+"?")
		case followsValues: // Elsewhere, it may be a field of a newer Flux.
			report(n, "indent it below values")
		}
	}
}
