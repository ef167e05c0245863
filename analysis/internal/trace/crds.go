package trace

import "github.com/valuesls/valuesls/analysis/internal/kube"

// crds returns the definitions that judge the custom resources of a render, those that it gave itself first.
func (s setup) crds(outputs []namedOutput) (crds []*kube.CRD) {
	for _, output := range outputs {
		crds = append(crds, output.CRDs...)
	}
	return append(crds, s.instance.CRDs()...)
}

// apiVersions returns what the cluster serves beside Kubernetes' own APIs.
func (s setup) apiVersions() []string { return s.instance.Target.APIVersions }
