package kube

import (
	"math"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Constraint is what the API server demands of a field, whatever the rest of the object holds.
// It leaves out what depends on other fields, and what the cluster's own copy of a CRD may not demand.
type Constraint struct {
	Name     string        // of a built-in struct, as in "core.v1.Toleration"
	Types    []values.Type // empty if any type is accepted
	Choices  []any
	Syntax   Syntax  // of a string
	Min, Max float64 // of a number; both are zero if it has no range

	Fields  map[string]*Constraint
	Docs    map[string]string // of the fields
	Entries *Constraint       // of the items of a list or the values of a map; may be nil
}

// Syntax is a form that a string must have.
type Syntax uint8

// The syntaxes.
const (
	AnyText Syntax = iota
	QuantitySyntax
	DNSLabel
	DNSSubdomain
	LabelValue
)

// Accepts reports whether the field takes some values of a type.
func (c *Constraint) Accepts(t values.Type) bool { return (&shape{types: c.Types}).accepts(t) }

// ConstraintAt returns the constraint on the field at path in objects of obj's kind, or nil if there is none.
func (v *Validator) ConstraintAt(obj values.Map, path values.Path) *Constraint {
	if _, isList := listItems(obj); isList && len(path) >= 2 {
		item, _ := values.Get(obj, path[:2])
		inner, _ := item.(values.Map)
		return v.ConstraintAt(inner, path[2:])
	}
	_, documented := v.shapesOf(obj)
	root, crd := documented(), v.CRDFor(obj)
	b := constraintBuilder{knowsChoices: crd == nil || crd.Origin == Installed}
	c := b.build(root.at(path))
	switch {
	case c == nil:
	case path.Equal(values.Keys("metadata", "name")) && !hasFreeName(obj):
		c.Syntax = DNSSubdomain
	default:
		addValidation(c, root.at(path.Parent()), path.Key())
		if holdsLabels(root.at(path.Parent().Parent()), path.Parent().Key()) {
			c.Syntax = LabelValue
		}
	}
	return c
}

// hasFreeName reports the kinds whose names may be such as system:auth-delegator.
func hasFreeName(obj values.Map) bool {
	return slices.Contains([]string{"rbac.authorization.k8s.io", "certificates.k8s.io", "policy"}, kindOf(obj).Group)
}

type constraintBuilder struct {
	knowsChoices bool
	around       []*shape // a Go type may hold itself
}

func (b constraintBuilder) build(s *shape) *Constraint {
	if s == nil || s == anyShape || slices.Contains(b.around, s) {
		return nil
	}
	b.around = append(slices.Clip(b.around), s)
	c := &Constraint{Name: s.goType, Types: s.types, Entries: b.build(s.entries)}
	if b.knowsChoices {
		c.Choices = s.choices
	}
	switch s.format {
	case quantityFormat, quantityPatternFormat:
		c.Syntax = QuantitySyntax
	case int32Format:
		c.Min, c.Max = math.MinInt32, math.MaxInt32
	}
	if len(s.fields) > 0 {
		c.Fields, c.Docs = map[string]*Constraint{}, map[string]string{}
	}
	for name, field := range s.fields {
		if inner := b.build(field); inner != nil {
			addValidation(inner, s, name)
			c.Fields[name], c.Docs[name] = inner, s.doc(values.Keys(name))
		}
	}
	return c
}

// addValidation adds what Kubernetes' validation demands of a struct's field beyond its type.
func addValidation(c *Constraint, owner *shape, field string) {
	if owner == nil {
		return
	}
	switch owner.goType + "." + field {
	case "core.v1.ContainerPort.containerPort", "core.v1.ContainerPort.hostPort", "core.v1.EndpointPort.port",
		"core.v1.ServicePort.port", "core.v1.ServicePort.targetPort", "core.v1.ServicePort.nodePort",
		"core.v1.HTTPGetAction.port", "core.v1.TCPSocketAction.port", "core.v1.GRPCAction.port",
		"networking.v1.NetworkPolicyPort.port", "networking.v1.ServiceBackendPort.number",
		"admissionregistration.v1.ServiceReference.port":
		c.Min, c.Max = 0, math.MaxUint16 // 0 is the same as unset
	case "apps.v1.DeploymentSpec.replicas", "apps.v1.StatefulSetSpec.replicas",
		"core.v1.Probe.initialDelaySeconds", "core.v1.Probe.timeoutSeconds", "core.v1.Probe.periodSeconds",
		"core.v1.Probe.successThreshold", "core.v1.Probe.failureThreshold":
		c.Min = 0
	case "core.v1.Container.name", "core.v1.ContainerPort.name", "core.v1.ServicePort.name", "core.v1.Volume.name":
		c.Syntax = DNSLabel
	case "core.v1.PodSpec.serviceAccountName", "core.v1.PodSpec.priorityClassName":
		c.Syntax = DNSSubdomain
	}
	if holdsLabels(owner, field) && c.Entries != nil {
		c.Entries.Syntax = LabelValue
	}
}

func holdsLabels(owner *shape, field string) bool {
	return owner != nil && slices.Contains([]string{
		"meta.v1.ObjectMeta.labels", "meta.v1.LabelSelector.matchLabels", "core.v1.PodSpec.nodeSelector", "core.v1.ServiceSpec.selector",
	}, owner.goType+"."+field)
}
