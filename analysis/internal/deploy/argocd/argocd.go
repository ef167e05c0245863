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

var (
	plugin          = &values.Cause{Name: "Argo CD plugin", Cure: "list the release's files under releases in .valuesls.yaml"}
	generator       = &values.Cause{Name: "ApplicationSet generator", Cure: "check the output of argocd appset generate -o yaml"}
	sourceOverrides = &values.Cause{Name: ".argocd-source.yaml", Cure: "move its parameters into the Application"}
)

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
	r.ReportTemplate(doc)
	if len(objects) > 0 && bytes.Contains(text, []byte("helm:")) {
		r.ReportSyntax(doc)
	}
}

// application returns the Application that an object is, or has as its template.
func application(o resource.Object) resource.Object {
	if o.Kind == "ApplicationSet" {
		dialect := o.Dialect
		dialect.Templated, dialect.ActionCause = true, generator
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
	if len(sources(application(o))) == 0 && overridesTemplate(o) {
		r.NotFollowed(o.Span(o.At("kind")), generator)
	}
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
			hidden := o.WhyIncomplete(o.Node)
			if r.IsPatched(o) || isPatch {
				hidden = tool.Patch
			} else if overridesTemplate(o) {
				hidden = generator
			}
			readSource(r, app, from, hidden)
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

// readSource reads one source of an application, if it is a chart. hidden is why it may have further values, or nil.
func readSource(r resource.Reader, app, from resource.Stack, hidden *values.Cause) {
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
	switch {
	case !isChart(r, from):
		reportUnreadSource(r, from, rel.ID.Declared)
		return
	case isFromGit(from):
		r.SetGitChart(rel, gitSource(r, from), from.Field("path"))
	default:
		r.SetChart(rel, packagedChart(from), tool.Fails)
	}
	files := from.Topmost("helm", "valueFiles")
	for _, file := range tool.Items(files.Node, "helm", "valueFiles") {
		rel.Layers = append(rel.Layers, valueFile(r, app, from, file, rel.Chart))
	}
	for _, part := range from {
		rel.Layers = append(rel.Layers, inlineValues(r, part)...)
	}
	readParameters(r, rel, from)
	if hasOverrides(r.Files, rel.Chart.Path, app.Field("metadata", "name")) {
		hidden = cmp.Or(hidden, sourceOverrides)
	}
	if hidden != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, "patches", hidden))
	}
	r.Add(rel)
}

// isFromGit reports whether a source is a folder of a Git repository, and not a packaged chart.
func isFromGit(from resource.Stack) bool {
	return !from.Has("chart") && !strings.HasPrefix(from.Field("repoURL"), "oci://")
}

func gitSource(r resource.Reader, from resource.Stack) resource.GitSource {
	git := r.GitSource(from.Field("repoURL"), from.Field("targetRevision"))
	if _, known := from.Lookup("targetRevision"); !known {
		return git.WithoutDownload()
	}
	return git
}

// isChart reports whether Argo CD hands a source to Helm. It tells a folder of a Git repository by its Chart.yaml.
func isChart(r resource.Reader, from resource.Stack) bool {
	switch path := from.Field("path"); {
	case from.Has("plugin") || from.Has("kustomize") || from.Has("directory"):
		return false
	case from.Has("helm") || from.Has("chart"):
		return true
	case !isFromGit(from) || path == "":
		return false
	default:
		git := gitSource(r, from)
		return release.IsChart(r.Files, filepath.Join(r.RootOf(git), path)) && !git.IsOther
	}
}

// reportUnreadSource records a source that is not known to be a chart, but may be one.
func reportUnreadSource(r resource.Reader, from resource.Stack, at source.Span) {
	path, known := from.Lookup("path")
	switch own := from[len(from)-1]; {
	case from.Has("kustomize") || from.Has("directory"):
	case from.Has("plugin"):
		r.NotFollowed(at, plugin)
	case !known && own.Templated:
		r.NotFollowed(at, generator)
	case !known:
		r.NotFollowed(at, tool.UnknownChart)
	case path != "" && isFromGit(from):
		r.ReportMissingFolder(at, gitSource(r, from), path)
	}
}

func packagedChart(from resource.Stack) release.ChartRef {
	url, name, named := from.Field("repoURL"), from.Field("chart"), from.Has("chart")
	version, versionKnown := from.Lookup("targetRevision")
	nameKnown := !named || name != ""
	switch {
	case url == "" || !versionKnown || !nameKnown:
		return release.ChartRef{}
	case strings.HasPrefix(url, "oci://") && (!named || strings.HasSuffix(url, "/"+name)):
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
