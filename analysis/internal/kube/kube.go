// Package kube says, offline, what an API server would make of an object.
//
// Built-in types and CRD schemas both become a [shape], against which one walk
// finds wrong types, bad quantities and unknown fields. Kubernetes' own code
// then defaults and validates the object, and its errors are traced back to
// the paths of the manifest and reworded for users.
package kube

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Version is the Kubernetes version whose rules are built in.
const Version = "1.37"

// Validator judges objects of built-in kinds and of the CRDs it was given. It is safe for concurrent use.
type Validator struct {
	crds map[schema.GroupKind]*CRD
}

// NewValidator returns a validator in which the first CRD for each group and kind is in force.
func NewValidator(crds ...*CRD) *Validator {
	v := &Validator{crds: make(map[schema.GroupKind]*CRD, len(crds))}
	for _, crd := range slices.Backward(crds) {
		v.crds[schema.GroupKind{Group: crd.Group, Kind: crd.Kind}] = crd
	}
	return v
}

// CRDFor returns the CRD that judges obj, or nil for built-in and unknown kinds.
func (v *Validator) CRDFor(obj values.Map) *CRD {
	crd, _ := v.custom(kindOf(obj))
	return crd
}

// custom returns the CRD for a kind with the rules of its version, or neither.
func (v *Validator) custom(gvk schema.GroupVersionKind) (*CRD, *customRules) {
	crd := v.crds[gvk.GroupKind()]
	if crd == nil || builtinGroup(gvk.Group) {
		return nil, nil
	}
	rules := crd.rules(gvk.Version)
	if rules == nil {
		return nil, nil
	}
	return crd, rules
}

// Validate returns, sorted by path, every reason that the API server would
// refuse to create obj, drop a field of it, or accept an absurd quantity.
// Unknown kinds get the checks of metadata only. It does not change obj.
func (v *Validator) Validate(obj values.Map) []values.Violation {
	if len(obj) == 0 {
		return nil
	}
	faults := v.faults(obj)
	slices.SortStableFunc(faults, func(a, b values.Violation) int { return comparePaths(a.Path, b.Path) })
	return faults
}

func (v *Validator) faults(obj values.Map) []values.Violation {
	if faults := identityFaults(obj); len(faults) > 0 {
		return faults
	}
	if items, ok := listItems(obj); ok {
		return v.listFaults(items)
	}
	gvk := kindOf(obj)
	if _, rules := v.custom(gvk); rules != nil {
		return rules.faults(obj)
	}
	if s := builtinShape(gvk); s != nil {
		return builtinFaults(obj, gvk, s)
	}
	if retired(gvk.GroupVersion()) {
		return nil
	}
	return metadataFaults(obj)
}

// listFaults judges the items of a List, which Helm creates one by one.
func (v *Validator) listFaults(items []any) []values.Violation {
	var faults []values.Violation
	for i, item := range items {
		obj, _ := item.(values.Map)
		if obj["kind"] == nil { // an item may inherit its kind from the list
			continue
		}
		for _, fault := range v.faults(obj) {
			fault.Path = values.Path{"items", i}.Child(fault.Path...)
			faults = append(faults, fault)
		}
	}
	return faults
}

func listItems(obj values.Map) (items []any, isList bool) {
	kind := kindOf(obj).Kind
	items, hasItems := obj["items"].([]any)
	return items, strings.HasSuffix(kind, "List") && (hasItems || obj["metadata"] == nil) || kind == "List"
}

func kindOf(obj values.Map) schema.GroupVersionKind {
	apiVersion, _ := obj["apiVersion"].(string)
	kind, _ := obj["kind"].(string)
	return schema.FromAPIVersionAndKind(apiVersion, kind)
}

// identityFaults reports what keeps a client from knowing where to send obj.
func identityFaults(obj values.Map) []values.Violation {
	var faults []values.Violation
	for _, key := range []string{"apiVersion", "kind"} {
		if got := obj[key]; got == nil || got == "" {
			faults = append(faults, values.Violation{Kind: values.Missing, Path: values.Path{key}, Got: got, Detail: required})
		} else {
			faults = append(faults, check(got, stringShape, key)...)
		}
	}
	return faults
}

// blocked reports whether any of the faults is a refusal.
func blocked(faults []values.Violation) bool {
	return slices.ContainsFunc(faults, func(f values.Violation) bool { return !f.Harmless })
}

func comparePaths(p, q values.Path) int {
	return slices.CompareFunc(p, q, func(a, b any) int {
		i, _ := a.(int)
		j, _ := b.(int)
		x, _ := a.(string)
		y, _ := b.(string)
		return cmp.Or(cmp.Compare(i, j), cmp.Compare(x, y))
	})
}

// guarded runs Kubernetes' code, which may panic on input that a server would
// have stopped earlier. A panic is no verdict, so it gives the zero result.
func guarded[T any](run func() T) (result T) {
	defer func() { _ = recover() }()
	return run()
}
