package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// definitions holds the CRD that is in force for each kind.
type definitions map[schema.GroupKind]*CRD

// newDefinitions puts the first CRD for each group and kind in force.
func newDefinitions(crds []*CRD) definitions {
	d := make(definitions, len(crds))
	for _, crd := range slices.Backward(crds) {
		d[schema.GroupKind{Group: crd.Group, Kind: crd.Kind}] = crd
	}
	return d
}

// CRDFor returns the CRD that judges obj, or nil for built-in and unknown kinds.
func (d definitions) CRDFor(obj values.Map) *CRD {
	crd, _, _ := d.custom(kindOf(obj))
	return crd
}

// custom returns the CRD for a kind and the rules of its version. If either is missing, both are nil and the cause is set.
func (d definitions) custom(gvk schema.GroupVersionKind) (*CRD, *customRules, Cause) {
	if builtinGroup(gvk.Group) {
		return nil, nil, UnknownKind
	}
	crd := d[gvk.GroupKind()]
	if crd == nil {
		return nil, nil, NoCRD
	}
	rules, cause := crd.rules(gvk.Version)
	if rules == nil {
		return nil, nil, cause
	}
	return crd, rules, judged
}
