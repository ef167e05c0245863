package kube

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/panics"
)

// judgeUpdateAs judges the update of a built-in kind as one supported version does.
func (s Server) judgeUpdateAs(version kubeversion.Minor, installed, obj values.Map, shape *shape) []values.Violation {
	if violations, _ := s.judgeAs(version, installed, shape); rejects(violations) || rejects(check(obj, shape)) {
		return nil
	}
	asKept := func(obj values.Map) values.Map {
		obj, _ = withoutLacking(version, withoutStatus(obj), shape)
		obj, _ = withoutGated(version, obj, shape)
		return obj
	}
	var refusals []refusal
	_ = panics.Catch(func() (err error) { // an update that cannot be worked out is not refused
		gates.as(version, func() { refusals, err = s.refusalsOf(strategy{version}, asKept(installed), asKept(obj)) })
		return err
	})
	if len(refusals) == 0 {
		return nil
	}
	own, _ := s.judgeAs(version, obj, shape)
	return withoutRepeats(violationsOf(refusals, installed, obj), own)
}

// withoutRepeats leaves out the violations of an update that may only follow from the object's own.
func withoutRepeats(violations, own []values.Violation) []values.Violation {
	return slices.DeleteFunc(violations, func(v values.Violation) bool {
		return slices.ContainsFunc(own, func(other values.Violation) bool {
			return !other.Harmless && (v.Kind == values.Conflict || other.Path.Overlaps(v.Path))
		})
	})
}

// refusalsOf takes the installed manifest through a create, and obj through an update of the result.
func (s Server) refusalsOf(strategy strategy, installed, obj values.Map) ([]refusal, error) {
	created, err := toInternal(installed)
	if err != nil {
		return nil, err
	}
	wanted, err := toInternal(obj)
	if err != nil {
		return nil, err
	}
	strategy.validate(created) // which also prepares it
	allocate(created, wanted)
	stored, err := toManifest(created, kindOf(obj))
	if err != nil {
		return nil, err
	}
	validate := func(updated values.Map) field.ErrorList {
		internal, err := toInternal(updated)
		if err != nil {
			return nil
		}
		return strategy.validateUpdate(internal, created.DeepCopyObject())
	}
	known := strategy.validate(wanted)
	refusalsOf := func(manifest values.Map) ([]refusal, error) {
		updated, err := s.send(installed, stored, manifest)
		if err != nil {
			return nil, err
		}
		return update{stored, updated, validate}.refusals(known), nil
	}
	refusals, err := refusalsOf(obj)
	if len(refusals) == 0 {
		return nil, err
	}
	// Replacing a bound claim is always refused, for one, which is not due to any change.
	always, err := refusalsOf(installed)
	return slices.DeleteFunc(refusals, func(r refusal) bool {
		return slices.ContainsFunc(always, func(other refusal) bool { return other.path.Equal(r.path) })
	}), err
}

// allocate fills in what a cluster gives a new object. Where that can be anything and the wanted
// object names a value, it is taken to be that value: people pin the address or the volume that they were given.
// For the same reason a claim gets no default class, so that any may be named.
func allocate(created, wanted runtime.Object) {
	switch o := created.(type) {
	case *core.Service:
		allocateService(o, wanted.(*core.Service))
	case *core.PersistentVolumeClaim:
		fill(&o.Spec.VolumeName, wanted.(*core.PersistentVolumeClaim).Spec.VolumeName, "allocated")
		o.Status = core.PersistentVolumeClaimStatus{
			Phase: core.ClaimBound, Capacity: o.Spec.Resources.Requests, CurrentVolumeAttributesClassName: o.Spec.VolumeAttributesClassName,
		}
	case *core.Pod:
		spec := wanted.(*core.Pod).Spec
		fill(&o.Spec.NodeName, spec.NodeName)
		fill(&o.Spec.PriorityClassName, spec.PriorityClassName)
		fill(&o.Spec.Priority, spec.Priority)
		if spec.ServiceAccountName == "default" {
			fill(&o.Spec.ServiceAccountName, spec.ServiceAccountName)
		}
	}
}

// fill gives a field that is unset the first of the values that is set.
func fill[T comparable](field *T, candidates ...T) {
	*field = cmp.Or(*field, cmp.Or(candidates...))
}

// toInternal fails for a group of which only the public types are linked in.
func toInternal(obj values.Map) (runtime.Object, error) {
	versioned, err := withServerDefaults(obj)
	if err != nil {
		return nil, err
	}
	versioned.(metav1.Object).SetResourceVersion("1")
	return scheme().ConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

func toManifest(o runtime.Object, gvk schema.GroupVersionKind) (values.Map, error) {
	versioned, err := scheme().ConvertToVersion(o, gvk.GroupVersion())
	if err != nil {
		return nil, err
	}
	obj, err := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
	return withoutStatus(obj), err
}
