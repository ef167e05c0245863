// Package kustomize reads the helmCharts of a kustomization, and records what else it lists.
package kustomize

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Tool is Kustomize.
var Tool = tool.Tool{
	Name: "Kustomize", FileNames: resource.KustomizationNames, Read: read,
	Takes: func(string, []byte) bool { return true },
}

var inflationGenerator = &values.Cause{Name: "helmChartInflationGenerator", Cure: "list the chart under helmCharts instead"}

func read(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, nil)
	doc := r.ParseManifest(r.Path, text)
	offerOverlay(r, doc)
	dependOnInputs(r, doc)
	for _, g := range resource.Generators(doc) {
		offerGenerator(r, g)
	}
	for _, item := range tool.Items(doc.Root(), "helmCharts") {
		r.Offer(resource.ReleasesKey(r.Path), "")
		if o, isAsWritten := cluster.AsWritten(r, resource.Object{Doc: doc, Node: item}); isAsWritten {
			declare(r, o, cmp.Or(o.Field("namespace"), o.String(o.Root(), "namespace")))
		}
	}
	if bytes.Contains(text, []byte("helmCharts:")) {
		r.ReportSyntax(doc)
		r.ReportTemplate(doc)
	}
	if n := doc.Root().Child("helmChartInflationGenerator"); n != nil {
		r.NotFollowed(doc.KeySpan(n), inflationGenerator)
	}
}

// offerOverlay records what the kustomization includes, which tells the overlays from their bases.
func offerOverlay(r resource.Reader, doc *tool.Doc) {
	if doc.String(doc.Root(), "kind") != "Component" {
		r.Offer(resource.OverlayKey(r.Path), "")
	}
	for _, field := range []string{"resources", "bases", "components"} {
		for _, n := range tool.Items(doc.Root(), field) {
			r.Offer(resource.ListedKey(r.RealFolder(release.Resolve(r.Dir(), n.Text))), "")
		}
	}
	for _, field := range []string{"patches", "patchesStrategicMerge"} {
		for _, item := range tool.Items(doc.Root(), field) {
			if name := doc.String(cmp.Or(item.Child("path"), item)); name != "" && resource.InlinePatch(item) == nil {
				r.Offer(resource.ListedKey(release.Resolve(r.Dir(), name)), "")
				r.Offer(resource.PatchFileKey(release.Resolve(r.Dir(), name)), "")
			}
		}
	}
}

// dependOnInputs lets the index notice a change in the listed files that hold no objects, such as JSON patches.
func dependOnInputs(r resource.Reader, doc *tool.Doc) {
	var items []*values.Node
	for _, field := range []string{"patches", "patchesJson6902", "replacements", "configurations", "transformers"} {
		items = append(items, tool.Items(doc.Root(), field)...)
	}
	for _, g := range resource.Generators(doc) {
		items = append(items, tool.Items(g.Node, "envs")...)
	}
	for _, item := range items {
		if name := doc.String(cmp.Or(item.Child("path"), item)); name != "" && resource.InlinePatch(item) == nil {
			r.DependOn(release.Resolve(r.Dir(), name))
		}
	}
}

func offerGenerator(r resource.Reader, g resource.Object) {
	if g.Text.IsWhole() { // A template may generate something else.
		r.OfferValues(g.Key(), g.Namespace)
	}
	for _, file := range g.GeneratorFiles() {
		r.Need(tool.FileKey(file.Path))
	}
}

// ReadInstall declares the release of an item of helmCharts, as an overlay gets it.
func ReadInstall(r *tool.Reader, in *cluster.Install) {
	namespace, _ := in.Raw(cluster.At("metadata", "namespace")).(string)
	o := in.Base()
	o.Doc = o.With(resource.Dialect) // A kustomization is read as YAML 1.1.
	declare(resource.NewReader(r, nil), o, namespace)
}

func declare(r resource.Reader, o resource.Object, namespace string) {
	if o.At("name") != nil {
		r.Declare(func() { readHelmChart(r, o, namespace) })
	}
}

// readHelmChart reads an item of helmCharts.
func readHelmChart(r resource.Reader, o resource.Object, namespace string) {
	rel := &release.Release{
		Name: o.Field("releaseName"), Namespace: namespace, Target: target(o), ID: release.ID{Declared: o.Span(o.At("name"))},
		Upgrade: release.Upgrade{Applier: release.ByOther},
	}
	r.SetChart(rel, chartOf(r, o), tool.Fails)
	rel.Layers = mainLayers(r, o, rel)
	for _, n := range tool.Items(o.Node, "additionalValuesFiles") {
		rel.Layers = append(rel.Layers, valuesFile(r, o, n, resource.Dialect))
	}
	rel.Layers = append(rel.Layers, o.HiddenParts(rel.ID.Declared)...)
	r.Add(rel)
}

// target says what becomes of an item of helmCharts. Kustomize runs "helm template", and something else applies the result.
func target(o resource.Object) release.Target {
	t := release.Target{
		APIVersions: o.Strings(o.Node, "apiVersions"), Kustomized: true,
		Apply: release.ClientSide, WhyApply: "Kustomize only renders the chart",
	}
	t.StateKubeVersion(o.Field("kubeVersion"), "the kustomization's kubeVersion")
	return t
}

// mainLayers returns those of valuesFile and valuesInline.
func mainLayers(r resource.Reader, o resource.Object, rel *release.Release) (layers []*release.Layer) {
	file, inline := o.At("valuesFile"), o.At("valuesInline")
	if inline == nil || len(inline.Children) == 0 { // There is nothing to merge, and Helm reads the file itself.
		if file != nil {
			layers = append(layers, valuesFile(r, o, file, resource.Dialect))
		}
		if inline != nil {
			layers = append(layers, r.Map(o.Doc, inline))
		}
		return layers
	}
	own := r.Map(o.Doc, inline)
	reread := tool.Dialect{Placeholders: resource.Dialect.Placeholders, YAML12: true}
	switch mode := o.Field("valuesMerge"); {
	case mode == "replace" && file != nil:
		r.Report(replacedFile(o, file))
		fallthrough
	case mode == "replace":
		return []*release.Layer{own}
	case mode != "merge" && file == nil:
		return merged(nil, own)
	case mode != "merge":
		return merged(valuesFile(r, o, file, reread), own)
	case file != nil:
		return merged(own, valuesFile(r, o, file, reread))
	case rel.Chart.Path == "":
		return []*release.Layer{own, release.UnreadLayer(rel.ID.Declared, "the chart's values.yaml", tool.InRemoteChart)}
	}
	// The chart's own file stands in for valuesFile, and outranks valuesInline.
	defaults := r.Load(tool.ValuesFile{Path: filepath.Join(rel.Chart.Path, "values.yaml"), At: rel.ID.Declared, Dialect: tool.Dialect{YAML12: true}, Absence: tool.Skipped})
	return merged(own, defaults)
}

func replacedFile(o resource.Object, file *values.Node) finding.Finding {
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: o.KeySpan(file), Severity: finding.Warning,
		Message: "Kustomize ignores valuesFile, as valuesMerge is replace: write override to use both",
	}
	tool.Suggest(&found, finding.Suggestion{Title: "Set valuesMerge to override"}, func() (source.Edits, error) {
		return o.Edits(o.Node, values.SetTo(values.Keys("valuesMerge"), "override"))
	})
	return found
}

func valuesFile(r resource.Reader, o resource.Object, file *values.Node, dialect tool.Dialect) *release.Layer {
	name := o.String(file)
	if name == "" || strings.Contains(name, "://") {
		return release.UnreadLayer(o.Span(file), o.Label("a values file"), cmp.Or(o.WhyUnknown(file.Text), tool.RemoteFile))
	}
	listed := tool.ValuesFile{Path: release.Resolve(r.Dir(), name), At: o.Span(file), Dialect: dialect}
	// Kustomize downloads the chart into its home first, so a release may list a file of it.
	if o.At("repo") != nil && source.Under(chartHome(r, o), listed.Path) {
		listed.Absence = tool.MayBeElsewhere
	}
	return r.Load(listed)
}

func chartHome(r resource.Reader, o resource.Object) string {
	return release.Resolve(r.Dir(), cmp.Or(o.String(o.Root(), "helmGlobals", "chartHome"), "charts"))
}

// chartOf prefers the copy in the chart home, as Kustomize does.
func chartOf(r resource.Reader, o resource.Object) release.ChartRef {
	name := o.Field("name")
	repo, repoKnown := o.Lookup(o.Node, "repo")
	version, versionKnown := o.Lookup(o.Node, "version")
	_, homeKnown := o.Lookup(o.Root(), "helmGlobals", "chartHome")
	placeKnown := repoKnown && (repo != "" || homeKnown)
	if name == "" || !placeKnown || !versionKnown {
		return release.ChartRef{}
	}
	home := chartHome(r, o)
	if repo != "" && version != "" {
		home = filepath.Join(home, name+"-"+version)
	}
	if dir := filepath.Join(home, name); repo == "" || release.IsChart(r.Files, dir) {
		return release.ChartRef{Path: dir}
	}
	return release.InRepository(repo, name, version)
}
