package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func isKustomization(path string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(path))
}

func (r reader) readKustomization(doc *host.Doc) {
	r.offerPatches(doc, doc.Root())
	for _, g := range generators(doc) {
		if behavior := g.text("behavior"); behavior == "merge" || behavior == "replace" {
			r.Offer(patchKey(g.kind, g.name), "")
		}
		for _, file := range host.Items(g.node, "files") {
			_, path := g.fileSource(file)
			r.Needs = append(r.Needs, host.Ref{Key: host.FileKey(path)})
		}
	}
	for _, item := range host.Items(doc.Root(), "helmCharts") {
		if item.Child("name") != nil {
			r.Declare(func() { r.readHelmChart(object{Doc: doc, node: item}) })
		}
	}
}

// generators returns the ConfigMaps and Secrets that a kustomization makes.
func generators(doc *host.Doc) []object {
	var objects []object
	for _, list := range []struct{ key, kind string }{{"configMapGenerator", "ConfigMap"}, {"secretGenerator", "Secret"}} {
		for _, n := range host.Items(doc.Root(), list.key) {
			objects = append(objects, object{
				Doc: doc, node: n, generated: true,
				kind: list.kind, name: written(n.Child("name")), namespace: doc.String(n, "namespace"),
			})
		}
	}
	return objects
}

// fileSource reads a generator's "key=path" or "path".
func (o object) fileSource(n *values.Node) (key, path string) {
	key, path, named := strings.Cut(n.Text, "=")
	if !named {
		key, path = filepath.Base(key), key
	}
	return key, release.Resolve(filepath.Dir(o.Text.File), path)
}

// generatedFrom returns the file that a generator puts under a key.
func (o object) generatedFrom(key string) (host.Listing, bool) {
	for _, file := range host.Items(o.node, "files") {
		if k, path := o.fileSource(file); k == key && o.generated {
			return host.Listing{Path: path, At: o.Place(file), Dialect: substituted}, true
		}
	}
	return host.Listing{}, false
}

// readHelmChart reads an item of helmCharts.
func (r reader) readHelmChart(o object) {
	rel := &release.Release{
		Name: o.text("releaseName"), Namespace: cmp.Or(o.text("namespace"), o.String(o.Root(), "namespace")),
		KubeVersion: o.text("kubeVersion"), ID: release.ID{Declared: o.Place(o.at("name"))},
	}
	rel.Chart = r.Chart(r.inflatedChart(o), rel.ID.Declared)
	file, inline, mode := o.at("valuesFile"), o.at("valuesInline"), o.text("valuesMerge")
	if inline == nil || len(inline.Children) == 0 {
		mode = "" // There is nothing to merge.
	}
	if inline != nil {
		// In a merge, a null takes the key out of the file's values and never reaches Helm.
		rel.Layers = append(rel.Layers, r.Map(o.With(host.Dialect{Placeholder: placeholder, Patch: mode != "replace"}), inline))
	}
	switch {
	case mode == "merge" && file == nil && rel.Chart.Path != "":
		rel.Layers = append(rel.Layers, r.Load(host.Listing{Path: filepath.Join(rel.Chart.Path, "values.yaml"), At: rel.ID.Declared, Optional: true}))
	case mode == "merge" && file == nil:
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "the chart's values.yaml"))
	case file == nil:
	case mode == "merge":
		rel.Layers = append(rel.Layers, r.listed(o, file))
	case mode == "replace":
		r.Report(o.replacedFile(file))
	default:
		rel.Layers = slices.Insert(rel.Layers, 0, r.listed(o, file))
	}
	for _, n := range host.Items(o.node, "additionalValuesFiles") {
		rel.Layers = append(rel.Layers, r.listed(o, n))
	}
	if o.isIncomplete() {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, o.label("other values")))
	}
	r.Add(rel)
}

func (o object) replacedFile(file *values.Node) finding.Finding {
	note := finding.Finding{
		Code: finding.IgnoredValues, Span: o.KeyPlace(file), Severity: finding.Warning,
		Message: "Kustomize ignores valuesFile, as valuesMerge is replace: write override to use both",
	}
	host.Suggest(&note, finding.Suggestion{Title: "Set valuesMerge to override"}, func() (source.Edits, error) {
		return o.Edits(o.node, values.SetTo(values.Keys("valuesMerge"), "override"))
	})
	return note
}

func (r reader) listed(o object, file *values.Node) *release.Layer {
	name := o.String(file)
	if name == "" || strings.Contains(name, "://") {
		return release.OpaqueLayer(o.Place(file), o.label("a values file"))
	}
	return r.Load(host.Listing{Path: release.Resolve(r.Dir(), name), At: o.Place(file), Dialect: substituted})
}

// inflatedChart prefers the copy in the chart home, as Kustomize does.
func (r reader) inflatedChart(o object) release.ChartRef {
	name := o.text("name")
	repo, repoKnown := o.Lookup(o.node, "repo")
	version, versionKnown := o.Lookup(o.node, "version")
	if name == "" || !repoKnown || !versionKnown {
		return release.ChartRef{}
	}
	home := release.Resolve(r.Dir(), cmp.Or(o.String(o.Root(), "helmGlobals", "chartHome"), "charts"))
	if repo != "" && version != "" {
		home = filepath.Join(home, name+"-"+version)
	}
	if dir := filepath.Join(home, name); repo == "" || release.IsChart(r.Files, dir) {
		return release.ChartRef{Path: dir}
	}
	return release.InRepository(repo, name, version)
}
