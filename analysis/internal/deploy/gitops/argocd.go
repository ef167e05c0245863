package gitops

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// application returns the Application that an object is, or has as its template.
func (o object) application() object {
	if o.kind == "ApplicationSet" {
		dialect := o.Dialect
		dialect.Templated = true
		o.Doc, o.node = o.With(dialect), o.at("spec", "template")
	}
	return o
}

func (o object) sources() []*values.Node {
	if several := host.Items(o.node, "spec", "sources"); len(several) > 0 {
		return several
	}
	if one := o.at("spec", "source"); one != nil {
		return []*values.Node{one}
	}
	return nil
}

func (o object) isPartialApplication() bool {
	app := o.application()
	return app.at("spec", "destination") == nil || !slices.ContainsFunc(app.sources(), func(n *values.Node) bool { return n.Child("repoURL") != nil })
}

func (r reader) readApplication(o object) {
	for _, n := range o.application().sources() {
		r.Declare(func() {
			s, isPatch := r.stackOf(o, o.isPartialApplication())
			var app, from stack
			for _, part := range s {
				part = part.application()
				app = append(app, part)
				// A patch replaces a list of sources, and merges into a single one.
				if part.node = part.at("spec", "source"); values.IsIndex(n.Step) {
					part.node = n
					from = nil
				}
				from = append(from, part)
			}
			r.readSource(app, from, isPatch || r.isPatched(o) || o.isIncomplete() || o.overridesTemplate())
		})
	}
}

// overridesTemplate reports whether an ApplicationSet patches its template, or lets a generator do so.
func (o object) overridesTemplate() bool {
	for n := range o.at("spec", "generators").All() {
		if n.Step == "template" {
			return true
		}
	}
	return o.at("spec", "templatePatch") != nil
}

// readSource reads one source of an application, if it is a chart.
func (r reader) readSource(app, from stack, incomplete bool) {
	own := from[len(from)-1]
	has := func(keys ...string) bool { return from.holder(keys...).at(keys...) != nil }
	rel := &release.Release{
		Name:        app.text("metadata", "name"),
		Namespace:   cmp.Or(from.text("helm", "namespace"), app.text("spec", "destination", "namespace")),
		KubeVersion: from.text("helm", "kubeVersion"),
		SkipSchema:  from.text("helm", "skipSchemaValidation") == "true",
		ID:          release.ID{Declared: own.KeyPlace(cmp.Or(own.at("helm"), own.node))},
	}
	if named := cmp.Or(own.at("chart"), own.at("path")); named != nil {
		rel.ID.Declared = own.Place(named)
	}
	if has("helm", "releaseName") {
		rel.Name = from.text("helm", "releaseName")
	}
	rel.Chart = r.argoChart(from, has("chart"), rel.ID.Declared)
	if has("plugin") || has("kustomize") || has("directory") || rel.Chart.Path == "" && !has("helm") && !has("chart") {
		return
	}
	files := from.holder("helm", "valueFiles")
	for _, file := range host.Items(files.node, "helm", "valueFiles") {
		rel.Layers = append(rel.Layers, r.valueFile(app, from, file, rel.Chart))
	}
	for _, part := range from {
		rel.Layers = append(rel.Layers, r.inlineValues(part)...)
	}
	r.readParameters(rel, from)
	if incomplete || rel.Chart.Path != "" && hasOverrides(rel.Chart.Path, app.text("metadata", "name")) {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "patches"))
	}
	r.Add(rel)
}

func (r reader) argoChart(from stack, named bool, at source.Span) release.ChartRef {
	url, name := from.text("repoURL"), from.text("chart")
	version, known := from.lookup("targetRevision")
	switch {
	case !named && !strings.HasPrefix(url, "oci://"):
		return r.gitChart(from.text("path"), at)
	case url == "" || !known || named && name == "":
		return release.ChartRef{}
	case strings.HasPrefix(url, "oci://") && (!named || strings.HasSuffix(url, "/"+name)):
		return release.ChartAtURL(url, version)
	case !strings.Contains(url, "://"):
		url = "oci://" + url
	}
	return release.InRepository(url, name, version)
}

// hasOverrides reports whether a chart's folder holds parameters that Argo CD lays over the application's.
func hasOverrides(chart, app string) bool {
	return slices.ContainsFunc([]string{".argocd-source.yaml", ".argocd-source-" + app + ".yaml"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(chart, name))
		return err == nil
	})
}

func (r reader) valueFile(app, from stack, file *values.Node, chart release.ChartRef) *release.Layer {
	holder := from.holder("helm", "valueFiles")
	name, dir := holder.Path(file.Text), chart.Path
	first, rest, _ := strings.Cut(name, "/")
	top := app.holder("spec", "sources")
	switch {
	case slices.ContainsFunc(top.sources(), func(n *values.Node) bool { return "$"+top.String(n, "ref") == first }):
		name, dir = rest, r.Root
	case first == "" && dir != "":
		dir = r.Root
	}
	if name == "" || dir == "" || strings.ContainsAny(name, "$*?[") || strings.Contains(name, "://") {
		return release.OpaqueLayer(holder.Place(file), holder.label("valueFiles"))
	}
	return r.Load(host.Listing{
		Path: filepath.Join(dir, name), At: holder.Place(file), Dialect: substituted,
		Optional: from.text("helm", "ignoreMissingValueFiles") == "true",
	})
}
