package kube

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Kind is a kind of object in one version of its group.
type Kind = schema.GroupVersionKind

// A Search looks for the CRD of a kind. It may return one that lacks the version, and returns nil if there is none at all.
type Search func(Kind) *CRD

// definitions holds the CRDs of a validator.
type definitions struct {
	given  []*CRD
	search Search    // may be nil
	chosen *sync.Map // of func() *CRD, by Kind
}

func newDefinitions(crds []*CRD) definitions { return definitions{given: crds, chosen: new(sync.Map)} }

// WithSearch returns a validator that asks search, once, about each kind for whose version it was given no CRD.
func (v *Validator) WithSearch(search Search) *Validator {
	extended := *v
	extended.search, extended.chosen = search, new(sync.Map)
	return &extended
}

// CRDFor returns the CRD that judges obj, or nil for built-in and unknown kinds. For a List, it is that of the first item with one.
func (d definitions) CRDFor(obj values.Map) *CRD {
	items, _ := listItems(obj)
	for _, item := range items {
		inner, _ := item.(values.Map)
		if crd := d.CRDFor(inner); crd != nil {
			return crd
		}
	}
	crd, _, _ := d.custom(kindOf(obj))
	return crd
}

// custom returns the CRD for a kind and the rules of its version. If either is missing, both are nil and the cause is set.
func (d definitions) custom(gvk Kind) (*CRD, *customRules, Cause) {
	if builtinGroup(gvk.Group) {
		return nil, nil, UnknownKind
	}
	crd := d.crdOf(gvk)
	if crd == nil {
		return nil, nil, NoCRD
	}
	rules, cause := crd.rules(gvk.Version)
	if rules == nil {
		return nil, nil, cause
	}
	return crd, rules, judged
}

func (d definitions) crdOf(kind Kind) *CRD {
	if d.search == nil {
		return First(d.given, kind)
	}
	once, known := d.chosen.Load(kind)
	if !known {
		once, _ = d.chosen.LoadOrStore(kind, sync.OnceValue(func() *CRD { return d.choose(kind) }))
	}
	return once.(func() *CRD)()
}

func (d definitions) choose(kind Kind) *CRD {
	given := First(d.given, kind)
	if given.Has(kind) {
		return given
	}
	// A schema from elsewhere cannot vouch for a version that the release's own CRD lacks.
	if found := d.search(kind); given == nil || (found.Has(kind) && found.Origin == Installed) {
		return found
	}
	return given
}

// First returns the first of the CRDs that has the kind in its version, else the first that has it in any, else nil.
func First(crds []*CRD, kind Kind) *CRD {
	i := slices.IndexFunc(crds, func(c *CRD) bool { return c.Has(kind) })
	if i < 0 {
		i = slices.IndexFunc(crds, func(c *CRD) bool { return c.Defines(kind) })
	}
	if i < 0 {
		return nil
	}
	return crds[i]
}

// HoldsCustom reports whether obj is a custom resource, or a List with one.
func HoldsCustom(obj values.Map) bool {
	items, _ := listItems(obj)
	return IsCustom(obj) || slices.ContainsFunc(items, func(item any) bool {
		inner, _ := item.(values.Map)
		return HoldsCustom(inner)
	})
}

// IsCustomGroup reports whether CRDs may define the kinds of an API group.
func IsCustomGroup(group string) bool { return !builtinGroup(group) }

// ParseKind returns the kind that was not judged.
func (n NotJudged) ParseKind() Kind {
	kind, apiVersion, _ := strings.Cut(strings.TrimSuffix(n.Kind, ")"), " (")
	return schema.FromAPIVersionAndKind(apiVersion, kind)
}
