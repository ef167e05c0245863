package argocd

import (
	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ReadInstall declares the releases of an Application or ApplicationSet as Kustomize builds it.
func ReadInstall(base *tool.Reader, in *cluster.Install) {
	r, spec := resource.NewReader(base, kinds), in.Stack(cluster.At("spec"))
	var hidden *values.Cause
	if layers := in.Hidden(source.Span{}); len(layers) > 0 {
		hidden = layers[0].Gaps[0].Cause
	}
	if in.Kind() == "ApplicationSet" {
		set{Reader: r, spec: spec, hidden: hidden, place: in.Scope(r).Place()}.declare()
		return
	}
	a := application{Reader: r, name: in.Field("metadata", "name"), spec: spec, hidden: hidden, place: in.Scope(r).Place(), isBuilt: true}
	// An operation can change one item of the list, so each has parts of its own.
	for _, item := range in.Items("spec", "sources") {
		if from := in.Stack(item); len(from) > 0 {
			a.builtSources = append(a.builtSources, from)
		}
	}
	a.declare()
}
