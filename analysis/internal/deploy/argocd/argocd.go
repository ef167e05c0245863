// Package argocd reads the Applications of Argo CD, and works out those that its ApplicationSets generate.
package argocd

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var kinds = resource.Kinds{"Application": "argoproj.io/", "ApplicationSet": "argoproj.io/"}

// Tool is Argo CD.
var Tool = tool.Tool{
	Name: "Argo CD", FileNames: resource.FileNames, Read: read,
	Takes: func(path string, text []byte) bool {
		return kinds.AppearIn(path, text) || mayDeclareCluster(path, text)
	},
}

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, kinds)
	doc := r.ParseManifest(r.Path, text)
	offerClusters(r, doc)
	objects := kinds.Objects(doc)
	for _, o := range objects {
		r.OfferRelease(o, isPartial(o))
		if own, isAsWritten := cluster.AsWritten(r, o); isAsWritten {
			readObject(r, own)
		}
	}
	r.ReportTemplate(doc)
	if len(objects) > 0 && bytes.Contains(text, []byte("helm:")) {
		r.ReportSyntax(doc)
	}
}

// isPartial reports whether an object names no repository, and so must be a patch.
func isPartial(o resource.Object) bool {
	if o.Kind == "ApplicationSet" {
		return isPartialSet(o.At("spec"))
	}
	return isPartialSpec(o.At("spec"))
}

func isPartialSpec(spec *values.Node) bool {
	hasURL := func(n *values.Node) bool { return n.Child("repoURL") != nil }
	return !hasURL(spec.Child("source")) && !slices.ContainsFunc(tool.Items(spec, "sources"), hasURL)
}

func isPartialSet(spec *values.Node) bool {
	if spec.Child("template") == nil {
		return true
	}
	for n := range spec.Child("generators").All() {
		if n.Step == "template" {
			return false // It may have the rest.
		}
	}
	return spec.Child("templatePatch") == nil && isPartialSpec(tool.At(spec, "template", "spec"))
}

func readObject(r resource.Reader, o resource.Object) {
	stack, isPatch := r.StackOf(o, isPartial(o))
	hidden := cmp.Or(cluster.WhyIncomplete(r, o, isPatch), o.WhyIncomplete(o.Node))
	// A patch is no release of its own.
	defer func(first int) {
		for _, rel := range r.Releases[first:] {
			rel.Guessed = rel.Guessed || isPatch
		}
	}(len(r.Releases))
	if spec := o.At("spec"); isPatch && !decidesReleases(spec) {
		return
	}
	if o.Kind == "ApplicationSet" {
		set{Reader: r, spec: below(stack, "spec"), hidden: hidden}.declare()
		return
	}
	application{Reader: r, name: stack.Field("metadata", "name"), spec: below(stack, "spec"), hidden: hidden}.declare()
}

// decidesReleases reports whether the spec in a patch has a part that its releases are worked out from.
func decidesReleases(spec *values.Node) bool {
	hasSource := func(spec *values.Node) bool { return spec.Child("source") != nil || spec.Child("sources") != nil }
	generates := spec.Child("generators") != nil || spec.Child("templatePatch") != nil
	return generates || hasSource(spec) || hasSource(tool.At(spec, "template", "spec"))
}

// below returns the parts of a stack that have the given keys, at those keys. It is empty if none has.
func below(stack resource.Stack, keys ...string) (parts resource.Stack) {
	for _, o := range stack {
		if o.Node = o.At(keys...); o.Node != nil {
			parts = append(parts, o)
		}
	}
	return parts
}

func top(stack resource.Stack) resource.Object { return stack[len(stack)-1] }

// asPatch returns a document in which a null deletes a key of what lies below it.
func asPatch(doc *tool.Doc) *tool.Doc {
	dialect := doc.Dialect
	dialect.Patch = true
	return doc.With(dialect)
}
