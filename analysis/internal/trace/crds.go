package trace

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kube"
)

// crds returns the definitions that are at hand for the custom resources of a render, those that it gave itself first.
func (s setup) crds(outputs []namedOutput) (crds []*kube.CRD) {
	for _, output := range outputs {
		crds = append(crds, output.CRDs...)
	}
	return append(crds, s.instance.CRDs().Given()...)
}

// apiVersions returns what the cluster serves beside Kubernetes' own APIs.
func (s setup) apiVersions() []string {
	return slices.Concat(s.instance.Target.APIVersions, s.instance.CRDs().APIVersions())
}
