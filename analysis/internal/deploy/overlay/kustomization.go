package overlay

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (t *tree) addRoot(request Request) {
	defer func() { t.Findings = t.reader.Findings }()
	l := t.newLevel(request.Dir, "")
	t.at, t.mayLackFiles, t.lacksParts = request.At, request.MayLackFiles, request.MayLackFiles
	if len(request.Files) > 0 {
		for _, path := range request.Files {
			l.addFile(path, request.At)
		}
		l.finish()
		return
	}
	file := t.kustomizationIn(request.Dir)
	if t.at = cmp.Or(t.at, source.Span{File: file}); file == "" {
		l.addFolder(request.Dir, request.At)
	}
	l.addKustomization(file, request)
}

// kustomizationIn returns the kustomization of a folder, or "".
func (t *tree) kustomizationIn(dir string) string {
	for _, name := range resource.KustomizationNames {
		if path := filepath.Join(dir, name); t.exists(path) {
			return path
		}
	}
	return ""
}

// addKustomization copies a kustomization, in the order in which Kustomize applies its fields. The file is "" if there is none.
func (l level) addKustomization(file string, added Request) {
	defer l.finish()
	l.stack = append(l.stack, l.dir)
	defer func() { l.stack = l.stack[:len(l.stack)-1] }()

	k := resource.Object{Doc: tool.ParseDoc(embedded.Whole("", nil), dialect)}
	if file != "" {
		l.Kustomizations = append(l.Kustomizations, file)
		if _, ok := l.text(file, l.at); ok {
			k.Doc = l.parse(file)
		}
	}
	k.Node = k.Root()
	l.namespace = cmp.Or(added.Namespace, k.Field("namespace"), l.namespace)
	l.copySettings(k, added)
	for _, listed := range slices.Concat(listedIn(k, "resources"), listedIn(k, "bases")) {
		l.addListed("resources", listed)
	}
	l.addGenerators(k)
	l.addHelmCharts(k)
	for _, n := range tool.Items(k.Node, "generators") {
		l.notFollowed(k.Span(n), plugin)
	}
	l.addComponents(k, added)
	l.addPatches(k, added.Patches)
	l.addReplacements(k)
	l.addTransformers(k)
	if cause := k.WhyIncomplete(k.Node); cause != nil {
		l.hide(nil, source.Span{File: file}, cause)
	}
}

// copySettings copies the fields that name no path, and the configurations.
func (l level) copySettings(k resource.Object, added Request) {
	for _, field := range []string{"kind", "namespace", "namePrefix", "nameSuffix", "labels", "commonAnnotations", "images", "generatorOptions"} {
		if n := k.At(field); n != nil {
			l.fields[field] = n.Value
		}
	}
	for field, text := range map[string]string{"namespace": added.Namespace, "namePrefix": added.NamePrefix, "nameSuffix": added.NameSuffix} {
		if text != "" {
			l.fields[field] = text
		}
	}
	images, _ := added.Images.([]any)
	for field, more := range map[string][]any{"images": images, "labels": commonLabels(k)} {
		if own, _ := l.fields[field].([]any); len(more) > 0 {
			l.fields[field] = slices.Concat(own, more)
		}
	}
	for _, listed := range listedIn(k, "configurations") {
		if _, text, ok := l.listedText(listed); ok {
			l.list("configurations", l.write(text))
		}
	}
}

// commonLabels returns the field as items of labels. Kustomize prints a warning for each deprecated field.
func commonLabels(k resource.Object) []any {
	if n := k.At("commonLabels"); n != nil {
		return []any{values.Map{"pairs": n.Value, "includeSelectors": true}}
	}
	return nil
}

func (l level) addComponents(k resource.Object, added Request) {
	isSkipped := func(listed Listed) bool {
		return added.SkipsMissingComponents && !l.exists(release.Resolve(l.dir, listed.Path))
	}
	for _, listed := range slices.Concat(listedIn(k, "components"), slices.DeleteFunc(slices.Clone(added.Components), isSkipped)) {
		if !l.addListed("components", listed) {
			l.hide(nil, listed.At, l.Gaps[len(l.Gaps)-1].Cause)
		}
	}
}

// addHelmCharts records the charts, which are left out of the copy. No overlay can change their values.
func (l level) addHelmCharts(k resource.Object) {
	for _, n := range tool.Items(k.Node, "helmCharts") {
		o := resource.Object{Doc: k.Doc, Node: n, Kind: HelmChart}
		value := values.Map{"kind": HelmChart, "metadata": values.Map{"namespace": cmp.Or(o.Field("namespace"), l.namespace)}}
		l.charts, l.Used = append(l.charts, &Object{Value: value, Parts: []Part{{Object: o}}}), append(l.Used, k.Span(n))
		l.lacksParts = true
	}
}
