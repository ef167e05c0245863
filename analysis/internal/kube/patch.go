package kube

import (
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// send returns what the stored object becomes, before validation, when obj follows the installed manifest.
func (s Server) send(installed, stored, obj values.Map) (values.Map, error) {
	var err error
	switch {
	case s.Replace:
	case s.ServerSideApply:
		obj, err = applyServerSide(installed, stored, obj)
	default:
		obj, err = patchThreeWay(installed, stored, obj)
	}
	if err != nil {
		return nil, err
	}
	internal, err := toInternal(obj)
	if err != nil {
		return nil, err
	}
	return toManifest(internal, kindOf(stored))
}

// patchThreeWay sends the patch of Helm and kubectl: it sets what obj has, and removes what only the installed manifest had.
func patchThreeWay(installed, stored, obj values.Map) (values.Map, error) {
	typed, err := scheme().New(kindOf(obj))
	if err != nil {
		return nil, err
	}
	lists, metaErr := strategicpatch.NewPatchMetaFromStruct(typed)
	original, originalErr := json.Marshal(installed)
	current, currentErr := json.Marshal(stored)
	modified, modifiedErr := json.Marshal(obj)
	if err := errors.Join(metaErr, originalErr, currentErr, modifiedErr); err != nil {
		return nil, err
	}
	const overwrite = true
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, lists, overwrite)
	if err != nil {
		return nil, err
	}
	patched, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, lists)
	if err != nil {
		return nil, err
	}
	return Decode(patched)
}

// applyServerSide applies the installed manifest to learn which fields Helm owns, and then obj over the stored object.
func applyServerSide(installed, stored, obj values.Map) (values.Map, error) {
	const owner, force = "helm", true
	gvk := kindOf(obj)
	manager, err := managedfields.NewDefaultFieldManager(applyconfigurations.NewTypeConverter(scheme()), scheme(), scheme(), scheme(), gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	live, err := scheme().New(gvk)
	if err != nil {
		return nil, err
	}
	live.GetObjectKind().SetGroupVersionKind(gvk)
	first, err := manager.Apply(live, &unstructured.Unstructured{Object: values.Clone(installed)}, owner, force)
	if err != nil {
		return nil, err
	}
	if err := decodeInto(withoutEmptyDefaults(stored, installed), live); err != nil {
		return nil, err
	}
	live.(metav1.Object).SetManagedFields(first.(metav1.Object).GetManagedFields())
	applied, err := manager.Apply(live, &unstructured.Unstructured{Object: values.Clone(obj)}, owner, force)
	if err != nil {
		return nil, err
	}
	return toManifest(applied, gvk)
}

// withoutEmptyDefaults takes out the empty maps that nobody owns, such as the emptyDir of a volume without a source. Some servers drop them.
func withoutEmptyDefaults(stored, installed values.Map) values.Map {
	var empty []values.Path
	for path, v := range values.All(stored) {
		table, isMap := v.(values.Map)
		isEmptyField := isMap && len(table) == 0 && path.Key() != ""
		if _, isOwned := values.Get(installed, path); isEmptyField && !isOwned {
			empty = append(empty, path)
		}
	}
	return without(stored, empty)
}
