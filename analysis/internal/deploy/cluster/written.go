package cluster

import (
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Workspace is that of a reader which is to leave the objects that Kustomize changes to [Deployments.Read].
type Workspace interface {
	Deployments() *Deployments
}

func deploymentsOf(r resource.Reader) *Deployments {
	if w, ok := r.Workspace.(Workspace); ok {
		return w.Deployments()
	}
	return &Deployments{}
}

// AsWritten returns an object of the reader's file as its tool gets it. It reports false for one that is read as a part of installs instead.
func AsWritten(r resource.Reader, o resource.Object) (resource.Object, bool) {
	d := deploymentsOf(r)
	if d.isUnchanged(placeOf(o)) {
		dialect := o.Dialect
		dialect.YAML12 = true
		o.Doc = o.With(dialect)
		return o, true
	}
	return o, !d.isBuilt(placeOf(o))
}

var notBuilt = &values.Cause{Name: "resource of a kustomization that is not built", Cure: "include it in an overlay that kustomize build accepts"}

// WhyIncomplete returns the cause if patches may change an object that is read as it is written, and otherwise nil.
func WhyIncomplete(r resource.Reader, o resource.Object, isPatch bool) *values.Cause {
	switch d := deploymentsOf(r); {
	case isPatch:
		return tool.Patch
	case !d.isUnchanged(placeOf(o)) && r.IsOffered(resource.ListedKey(r.Path)):
		return notBuilt
	default:
		return d.unappliedPatches(r.Path).Cause
	}
}

// IsLeftOver reports whether nothing installs the objects of the reader's file that are not built.
func IsLeftOver(r resource.Reader) bool { return deploymentsOf(r).isLeftOver(r.Root, r.Path) }
