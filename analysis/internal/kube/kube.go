package kube

import (
	"cmp"
	"slices"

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

// custom returns the CRD for a kind and the rules of its version. Both are nil if either is missing.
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

// Verdict is what a [Validator] says of an object.
type Verdict struct {
	// Violations holds, sorted by path, every reason that the API server would
	// refuse to create the object, drop a field of it, or accept an absurd quantity.
	Violations []values.Violation
	// NotJudged names each kind whose content nothing judged, as "Widget (example.com/v1)":
	// a custom resource without a usable CRD, a retired API version, or an object
	// on which Kubernetes' code panicked. Only a List can have several.
	NotJudged []string
}

// Validate judges obj, which it does not change. Of an unknown kind, it judges only the metadata.
func (v *Validator) Validate(obj values.Map) Verdict {
	if len(obj) == 0 {
		return Verdict{}
	}
	verdict := v.judge(obj)
	slices.SortStableFunc(verdict.Violations, func(a, b values.Violation) int { return comparePaths(a.Path, b.Path) })
	slices.Sort(verdict.NotJudged)
	verdict.NotJudged = slices.Compact(verdict.NotJudged)
	return verdict
}

func (v *Validator) judge(obj values.Map) Verdict {
	if violations := identityViolations(obj); len(violations) > 0 {
		return Verdict{Violations: violations}
	}
	if items, ok := listItems(obj); ok {
		return v.judgeList(obj, items)
	}
	violations, judged := v.judgeObject(obj)
	if !judged {
		return Verdict{Violations: violations, NotJudged: []string{kindName(obj)}}
	}
	return Verdict{Violations: violations}
}

// judgeObject picks the rules for an object that is not a List.
func (v *Validator) judgeObject(obj values.Map) (violations []values.Violation, judged bool) {
	gvk := kindOf(obj)
	if _, rules := v.custom(gvk); rules != nil {
		return rules.judge(obj)
	}
	if s := builtinShape(gvk); s != nil {
		return judgeBuiltin(obj, gvk, s)
	}
	if retired(gvk.GroupVersion()) {
		return nil, false
	}
	// A chart's values reach only the metadata of a CRD, so nothing is missed there.
	return metadataViolations(obj), isCRD(gvk)
}

// judgeList judges the items of a List, which Helm creates one by one.
func (v *Validator) judgeList(list values.Map, items []any) Verdict {
	var all Verdict
	for i, item := range items {
		obj, _ := item.(values.Map)
		if len(obj) == 0 {
			continue
		}
		if obj["kind"] == nil { // the item inherits its kind from a list such as ConfigMapList
			all.NotJudged = append(all.NotJudged, kindName(list))
			continue
		}
		verdict := v.judge(obj)
		for _, violation := range verdict.Violations {
			violation.Path = values.Path{"items", i}.Child(violation.Path...)
			all.Violations = append(all.Violations, violation)
		}
		all.NotJudged = append(all.NotJudged, verdict.NotJudged...)
	}
	return all
}

// identityViolations checks apiVersion and kind, without which a client cannot send obj.
func identityViolations(obj values.Map) []values.Violation {
	var violations []values.Violation
	for _, key := range []string{"apiVersion", "kind"} {
		if got := obj[key]; got == nil || got == "" {
			violations = append(violations, values.Violation{Kind: values.Missing, Path: values.Path{key}, Got: got, Detail: required})
		} else {
			violations = append(violations, check(got, stringShape, key)...)
		}
	}
	return violations
}

// rejects reports whether any of the violations keeps the server from accepting the object.
func rejects(violations []values.Violation) bool {
	return slices.ContainsFunc(violations, func(f values.Violation) bool { return !f.Harmless })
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

// withoutPanic runs Kubernetes' code, which may panic on input that a server
// would have stopped earlier. After a panic it returns the zero result and false.
func withoutPanic[T any](run func() T) (result T, ok bool) {
	defer func() { _ = recover() }()
	return run(), true
}
