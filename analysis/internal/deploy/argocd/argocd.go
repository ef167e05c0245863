// Package argocd reads the Applications and ApplicationSets of Argo CD.
package argocd

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var kinds = resource.Kinds{"Application": "argoproj.io/", "ApplicationSet": "argoproj.io/"}

// Tool is Argo CD.
var Tool = tool.Tool{Name: "Argo CD", FileNames: resource.FileNames, Takes: kinds.AppearIn, Read: read}

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, kinds)
	doc := r.ParseManifest(r.Path, text)
	objects := kinds.Objects(doc)
	for _, o := range objects {
		r.OfferRelease(o, isPartialApplication(o))
		readApplication(r, o)
	}
	if len(objects) > 0 && bytes.Contains(text, []byte("helm:")) {
		r.ReportSyntax(doc)
	}
}

// application returns the Application that an object is, or has as its template.
func application(o resource.Object) resource.Object {
	if o.Kind == "ApplicationSet" {
		dialect := o.Dialect
		dialect.Templated = true
		o.Doc, o.Node = o.With(dialect), o.At("spec", "template")
	}
	return o
}

func sources(o resource.Object) []*values.Node {
	if several := tool.Items(o.Node, "spec", "sources"); len(several) > 0 {
		return several
	}
	if one := o.At("spec", "source"); one != nil {
		return []*values.Node{one}
	}
	return nil
}

// isPartialApplication reports whether o lacks what Argo CD requires, and so must be a patch.
func isPartialApplication(o resource.Object) bool {
	app := application(o)
	return app.At("spec", "destination") == nil || !slices.ContainsFunc(sources(app), func(n *values.Node) bool { return n.Child("repoURL") != nil })
}

func readApplication(r resource.Reader, o resource.Object) {
	for _, n := range sources(application(o)) {
		r.Declare(func() {
			s, isPatch := r.StackOf(o, isPartialApplication(o))
			var app, from resource.Stack
			for _, part := range s {
				part = application(part)
				app = append(app, part)
				// A patch replaces a list of sources, and merges into a single one.
				part.Node = part.At("spec", "source")
				if values.IsIndex(n.Step) {
					part.Node = n
					from = nil
				}
				from = append(from, part)
			}
			patched := isPatch || r.IsPatched(o) || overridesTemplate(o)
			readSource(r, app, from, patched || o.IsIncomplete())
		})
	}
}

// overridesTemplate reports whether an ApplicationSet patches its template, or lets a generator do so.
func overridesTemplate(o resource.Object) bool {
	for n := range o.At("spec", "generators").All() {
		if n.Step == "template" {
			return true
		}
	}
	return o.At("spec", "templatePatch") != nil
}

// readSource reads one source of an application, if it is a chart.
func readSource(r resource.Reader, app, from resource.Stack, incomplete bool) {
	own := from[len(from)-1]
	rel := &release.Release{
		Name:        app.Field("metadata", "name"),
		Namespace:   cmp.Or(from.Field("helm", "namespace"), app.Field("spec", "destination", "namespace")),
		KubeVersion: from.Field("helm", "kubeVersion"),
		SkipSchema:  from.Field("helm", "skipSchemaValidation") == "true",
		ID:          release.ID{Declared: own.KeySpan(cmp.Or(own.At("helm"), own.Node))},
	}
	if named := cmp.Or(own.At("chart"), own.At("path")); named != nil {
		rel.ID.Declared = own.Span(named)
	}
	if from.Has("helm", "releaseName") {
		rel.Name = from.Field("helm", "releaseName")
	}
	rel.Chart = chartOf(r, from, rel.ID.Declared)
	usesOtherRenderer := from.Has("plugin") || from.Has("kustomize") || from.Has("directory")
	isChart := rel.Chart.Path != "" || from.Has("helm") || from.Has("chart")
	if usesOtherRenderer || !isChart {
		return
	}
	files := from.Topmost("helm", "valueFiles")
	for _, file := range tool.Items(files.Node, "helm", "valueFiles") {
		rel.Layers = append(rel.Layers, valueFile(r, app, from, file, rel.Chart))
	}
	for _, part := range from {
		rel.Layers = append(rel.Layers, inlineValues(r, part)...)
	}
	readParameters(r, rel, from)
	if incomplete || hasOverrides(r.Files, rel.Chart.Path, app.Field("metadata", "name")) {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "patches"))
	}
	r.Add(rel)
}

func chartOf(r resource.Reader, from resource.Stack, at source.Span) release.ChartRef {
	url, name, named := from.Field("repoURL"), from.Field("chart"), from.Has("chart")
	version, versionKnown := from.Lookup("targetRevision")
	nameKnown := !named || name != ""
	isOCI := strings.HasPrefix(url, "oci://")
	switch {
	case !named && !isOCI:
		return r.GitChart(from.Field("path"), at)
	case url == "" || !versionKnown || !nameKnown:
		return release.ChartRef{}
	case isOCI && (!named || strings.HasSuffix(url, "/"+name)):
		return release.ChartAtURL(url, version)
	case !strings.Contains(url, "://"): // Argo CD takes "ghcr.io/org/charts" for a registry.
		url = "oci://" + url
	}
	return release.InRepository(url, name, version)
}

// hasOverrides reports whether a chart's folder, which may be "", holds parameters that Argo CD lays over the application's.
func hasOverrides(files source.Files, chart, app string) bool {
	return chart != "" && slices.ContainsFunc([]string{".argocd-source.yaml", ".argocd-source-" + app + ".yaml"}, func(name string) bool {
		return files.Exists(filepath.Join(chart, name))
	})
}

// valueFile returns the layer of an item of valueFiles:
//
//   - prod.yaml                # in the chart's folder
//   - /envs/prod.yaml          # from the root of the chart's repository
//   - $values/envs/prod.yaml   # from the root of the source with "ref: values"
func valueFile(r resource.Reader, app, from resource.Stack, file *values.Node, chart release.ChartRef) *release.Layer {
	owner := from.Topmost("helm", "valueFiles")
	name, dir := owner.Path(file.Text), chart.Path
	first, rest, _ := strings.Cut(name, "/")
	top := app.Topmost("spec", "sources")
	switch {
	case slices.ContainsFunc(sources(top), func(n *values.Node) bool { return "$"+top.String(n, "ref") == first }):
		name, dir = rest, r.Root
	case first == "" && dir != "":
		dir = r.Root
	}
	isOneLocalFile := name != "" && !strings.ContainsAny(name, "$*?[") && !strings.Contains(name, "://")
	if dir == "" || !isOneLocalFile {
		return release.OpaqueLayer(owner.Span(file), owner.Label("valueFiles"))
	}
	return r.Load(tool.ValuesFile{
		Path: filepath.Join(dir, name), At: owner.Span(file), Dialect: resource.Dialect,
		Optional: from.Field("helm", "ignoreMissingValueFiles") == "true",
	})
}
