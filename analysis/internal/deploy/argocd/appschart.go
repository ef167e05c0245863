package argocd

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// AppsChartName is the chart that makes an Application or an ApplicationSet of each entry in its values, with the entry as its spec.
const AppsChartName = "argocd-apps"

// AppsChart reads the values of the argocd-apps chart, which need not be at hand.
var AppsChart = tool.Tool{
	Name: AppsChartName, FileNames: append([]string{"*.yaml.gotmpl"}, resource.FileNames...), Read: readAppsValues, ReadsValues: true,
	Takes: func(_ string, text []byte) bool {
		has := func(word string) bool { return source.Contains(text, word) }
		hasEntries := has("applications:") || has("applicationsets:")
		return hasEntries && slices.ContainsFunc([]string{"repoURL", "helm:", "generators:"}, has)
	},
}

func readAppsValues(base *tool.Reader, text []byte) {
	r := resource.NewReader(base, kinds)
	doc := r.ParseManifest(r.Path, text)
	if filepath.Ext(r.Path) == ".gotmpl" {
		doc = tool.ParseDoc(embedded.GoTemplate.Mask(embedded.Whole(r.Path, text)), resource.Dialect)
	}
	if chart := chartAround(r); chart != "" {
		readWrapperValues(r, doc, chart)
		return
	}
	for _, d := range doc.YAML.Documents {
		readEntries(r, doc, d.Root, nil)
		readEntries(r, doc, d.Root.Child(AppsChartName), nil)
		if bytes.Contains(text, []byte(AppsChartName)) {
			readInlineEntries(r, doc, d.Root)
		}
	}
}

// chartAround returns the folder of the chart whose values a file is taken to be, or "".
func chartAround(r resource.Reader) string {
	for _, dir := range []string{r.Dir(), filepath.Dir(r.Dir())} {
		if release.IsChart(r.Files, dir) && (dir == r.Dir() || strings.Contains(relative(dir, r.Path), "values")) {
			return dir
		}
	}
	return ""
}

// readWrapperValues reads the values that a chart passes to argocd-apps. A file other than its values.yaml is laid over that.
func readWrapperValues(r resource.Reader, doc *tool.Doc, chart string) {
	parse := func(name string) *tool.Doc {
		path := filepath.Join(chart, name)
		r.DependOn(path)
		text, _ := r.Read(path) // Loading the chart reports any failure.
		return r.ParseManifest(path, text)
	}
	metadata := parse("Chart.yaml")
	var places [][]string
	if metadata.String(metadata.Root(), "name") == AppsChartName {
		places = append(places, nil)
	}
	for _, dependency := range tool.Items(metadata.Root(), "dependencies") {
		if metadata.String(dependency, "name") == AppsChartName {
			places = append(places, []string{cmp.Or(metadata.String(dependency, "alias"), AppsChartName)})
		}
	}
	for _, keys := range places {
		var defaults *resource.Object
		if r.Path != filepath.Join(chart, "values.yaml") {
			lower := parse("values.yaml")
			defaults = &resource.Object{Doc: lower, Node: tool.At(lower.Root(), keys...)}
		}
		readEntries(r, doc, tool.At(doc.Root(), keys...), defaults)
	}
}

// readInlineEntries reads the values that a deploy tool's own file gives to a release of the chart.
func readInlineEntries(r resource.Reader, doc *tool.Doc, root *values.Node) {
	for n := range root.All() {
		isValues := slices.Contains([]any{"values", "valuesObject", "valuesInline"}, n.Step)
		isItemOfValues := n.Parent.Step == "values" && values.IsIndex(n.Step)
		switch {
		case isValues && tool.Is(n, values.String):
			inner := doc.Embedded(n)
			readEntries(r, inner, inner.Root(), nil)
		case isValues, isItemOfValues:
			readEntries(r, doc, n, nil)
		}
	}
}

// readEntries declares the releases in the chart's values, which may be nil. defaults are the values below them, or nil.
func readEntries(r resource.Reader, doc *tool.Doc, root *values.Node, defaults *resource.Object) {
	for _, key := range []string{"applications", "applicationsets"} {
		if root.Child(key) == nil {
			continue
		}
		for _, n := range root.Child(key).Children {
			spec := resource.Stack{{Doc: doc, Node: n}}
			if defaults != nil && !values.IsIndex(n.Step) && tool.Is(defaults.At(key, n.KeyText), values.Object) {
				spec = resource.Stack{{Doc: defaults.Doc, Node: defaults.At(key, n.KeyText)}, {Doc: asPatch(doc), Node: n}}
			}
			if decidesReleases(n) {
				readEntry(r, spec, key == "applicationsets")
			}
		}
	}
}

func readEntry(r resource.Reader, spec resource.Stack, isSet bool) {
	own := top(spec)
	var (
		inputs   []string
		instance string
	)
	if len(spec) > 1 {
		inputs, instance = []string{spec[0].Text.File}, filepath.Base(r.Path)
	}
	// Only an entry with all that the chart requires shows that the values are this chart's.
	switch hidden := own.WhyIncomplete(own.Node); {
	case isSet && spec.Has("generators") && !isPartialSet(spec[0].Node):
		set{Reader: r, spec: spec, hidden: hidden, inputs: inputs, instance: instance}.declare()
	case !isSet && spec.Has("project") && !isPartialSpec(spec[0].Node):
		name := own.Node.KeyText
		if values.IsIndex(own.Node.Step) || own.IsUnknown(name) { // Before version 2, the chart took lists.
			name = own.Field("name")
		}
		r.Expand(fmt.Sprint(own.Span(own.Node).Start), instance, func() {
			application{Reader: r, name: name, spec: spec, hidden: hidden, row: row{inputs: inputs}}.declare()
		})
	}
}
