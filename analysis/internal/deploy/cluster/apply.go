package cluster

import (
	"fmt"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// applyFolder builds what a Kustomization applies, and gives the objects its variables.
func (f follower) applyFolder(k Object, dir string) *applied {
	a := f.unchanged(k, dir)
	if a == nil {
		a = f.applyAnew(k, dir)
	}
	f.byKustomization[applyKey{k.Object, k.variables, dir}], f.builds[a.key] = a, func() *overlay.Build { return a.Build }
	maps.Copy(f.inputs, a.Inputs)
	return a
}

func (f follower) applyAnew(k Object, dir string) *applied {
	request := f.requestOf(k, dir)
	a := &applied{Build: f.build(request.key, request.Request), key: request.key, dir: dir, by: &k, referenced: f.referencedBy(k)}
	v, unseen := f.variablesOf(k), k.Hidden(request.At)
	if len(unseen) > 0 { // It may have further patches and variables.
		v = &variables{open: unseen[0].Gaps[0].Cause}
	}
	a.variables = v
	for _, o := range a.Objects {
		if len(unseen) > 0 {
			o = o.HiddenBy(unseen[0].Gaps[0])
		}
		applies := Object{Object: o, variables: v, inPatches: request.inPatches}
		if optsOutOfSubstitution(o) {
			applies.variables = &variables{literal: true}
		}
		a.objects = append(a.objects, applies)
	}
	return a
}

func optsOutOfSubstitution(o *overlay.Object) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		value, _ := values.Get(o.Value, values.Keys("metadata", field, "kustomize.toolkit.fluxcd.io/substitute"))
		return value == "disabled"
	})
}

// request is what a Kustomization adds to the kustomization at its path.
type request struct {
	overlay.Request
	key buildKey
	// inPatches holds the variables that were replaced in its patches.
	inPatches substitutions
}

func (f follower) requestOf(k Object, dir string) request {
	key := applyKey{k.Object, k.variables, dir}
	if _, known := f.requests[key]; !known {
		f.requests[key] = f.newRequest(k, dir)
	}
	return f.requests[key]
}

func (f follower) newRequest(k Object, dir string) request {
	inPatches := substitutions{}
	r := overlay.Request{
		Dir: dir, At: k.Span(At("spec", "path")), Images: k.variables.value(k.Raw(At("spec", "images"))),
		Namespace: k.name("spec", "targetNamespace"), NamePrefix: k.name("spec", "namePrefix"), NameSuffix: k.name("spec", "nameSuffix"),
		SkipsMissingComponents: k.Field("spec", "ignoreMissingComponents") == "true",
	}
	r.MayLackFiles = slices.ContainsFunc(f.scope().Referenced(k, At("spec", "sourceRef")), func(from Object) bool { return from.Has("spec", "include") })
	for _, item := range k.Items("spec", "patches") {
		written := k.Origin(item.Child("patch"))
		patch := overlay.Patch{
			Target: k.variables.value(k.Raw(item.Child("target"))),
			At:     written.KeySpan(written.Node), NameAt: k.Span(item.Child("target", "name")),
		}
		if text := k.Text(item.Child("patch")); text != nil {
			patch.Doc = overlay.ParsePatch(k.variables.fill(text, inPatches))
		}
		r.Patches = append(r.Patches, patch)
	}
	for _, item := range k.Items("spec", "components") {
		r.Components = append(r.Components, overlay.Listed{Path: k.Field(item...), At: k.Span(item)})
	}
	// The rest of the request is fixed by the Kustomization itself, in which only variables can differ.
	said := []any{dir, r.Namespace, r.NamePrefix, r.NameSuffix, r.Images, r.Components, r.SkipsMissingComponents, r.MayLackFiles, inPatches.summary()}
	for _, p := range r.Patches {
		said = append(said, p.Target)
	}
	return request{r, buildKey{k.Object, fmt.Sprintf("%#v", said)}, inPatches}
}

// variablesOf returns the variables of a Kustomization, or nil if Flux has none to substitute.
func (f follower) variablesOf(k Object) *variables {
	v := &variables{defined: map[string]Scalar{}}
	for _, reference := range k.Items("spec", "postBuild", "substituteFrom") {
		found := f.scope().Referenced(k, reference)
		if len(found) != 1 || len(found[0].Hidden(source.Span{})) > 0 {
			v.addUnread(MissingObject)
			continue
		}
		for _, name := range found[0].Keys() {
			v.define(name, found[0].EntryText(name))
		}
	}
	table, _ := k.Raw(At("spec", "postBuild", "substitute")).(values.Map)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		v.define(name, k.Resolve(At("spec", "postBuild", "substitute", name)))
	}
	if len(v.defined) == 0 && v.open == nil {
		return nil
	}
	return v
}
