package overlay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// addReplacements copies those that may write to an object of the tree.
func (l level) addReplacements(k resource.Object) {
	for _, item := range tool.Items(k.Node, "replacements") {
		path := item.Child("path")
		if path == nil {
			l.addReplacement(resource.Object{Doc: k.Doc, Node: item})
			continue
		}
		doc := l.listedDoc(Listed{k.String(path), k.Span(path)})
		if doc == nil {
			l.hide(nil, k.Span(path), unreadPath)
			continue
		}
		replacements := tool.Items(doc.Root())
		if replacements == nil {
			replacements = []*values.Node{doc.Root()}
		}
		for _, n := range replacements {
			l.addReplacement(resource.Object{Doc: doc, Node: n})
		}
	}
}

func (l level) addReplacement(o resource.Object) {
	for _, target := range tool.Items(o.Node, "targets") {
		selector := valueOf(target.Child("select"))
		if selector == nil || l.selectsOtherKind(selector) {
			continue
		}
		if kind := o.Field("source", "kind"); o.At("source") != nil && l.builder.kinds[kind] == "" {
			l.sourceKinds[kind] = true
		}
		sources := l.sourcesOf(o)
		copiesCollection := slices.ContainsFunc(sources, func(s resource.Object) bool { return values.TypeOf(s.Node.Value).Collection() })
		s := step{at: o.KeySpan(target.Child("select")), changes: true, selector: selector}
		if mayCopyCollection := copiesCollection || sources == nil; mayCopyCollection && !l.mayDuplicate(s.at) {
			continue
		}
		if !l.admits(s) {
			continue
		}
		var parts []Part
		for _, path := range tool.Items(target, "fieldPaths") {
			parts = append(parts, Part{
				Object: resource.Object{Doc: o.Doc, Node: target}, pointer: path, steps: fieldSteps(path.Text),
				sources: sources, copiesSecret: l.mayReadSecret(o),
			})
		}
		l.listPatch("transformers", Patch{Target: selector}, l.toJSON([]any{l.markOperation(parts...)}))
		// As a transformer, it keeps its place after patchesJson6902.
		l.listTransformer("ReplacementTransformer", values.Map{"replacements": []any{
			values.Map{"source": valueOf(o.At("source")), "sourceValue": valueOf(o.At("sourceValue")), "targets": []any{target.Value}},
		}})
	}
}

func (l level) mayReadSecret(replacement resource.Object) bool {
	kind, name := replacement.Field("source", "kind"), replacement.Field("source", "name")
	readsName := strings.HasPrefix(cmp.Or(replacement.Field("source", "fieldPath"), "metadata.name"), "metadata.")
	mayBeSecret := kind == "Secret" || (kind == "" && l.mayHave("Secret", name))
	return mayBeSecret && !readsName
}

func fieldSteps(path string) []string { return utils.SmarterPathSplitter(path, ".") }

// sourcesOf returns the places where the value that a replacement copies may be written, the last first.
func (l level) sourcesOf(o resource.Object) (sources []resource.Object) {
	if n := o.At("sourceValue"); n != nil {
		return []resource.Object{{Doc: o.Doc, Node: n}}
	}
	kind, name := o.Field("source", "kind"), o.Field("source", "name")
	var path values.Path
	for _, step := range fieldSteps(cmp.Or(o.Field("source", "fieldPath"), "metadata.name")) {
		if index, _ := strconv.Atoi(step); isIndex(step) {
			path = path.Child(index)
		} else {
			path = path.Child(step)
		}
	}
	for _, parts := range slices.Backward(l.marked) {
		for _, p := range parts {
			// An operation does not tell which object it is for.
			hasOtherKind, hasOtherName := kind != "" && p.Kind != kind, name != "" && !strings.Contains(name, p.Name)
			if p.Kind != "" && (hasOtherKind || hasOtherName) {
				continue
			}
			if text := p.entries[path.Key()].Text; text != nil && len(path) == 2 {
				sources = append(sources, stringAt(text))
			}
			for _, n := range p.nodesAt(path) {
				sources = append(sources, resource.Object{Doc: p.Doc, Node: n})
			}
		}
	}
	return sources
}

// stringAt returns a text that is no YAML as a string.
func stringAt(text *embedded.Text) resource.Object {
	n := &values.Node{File: text.File, Value: text.String(), Text: text.String(), Range: source.Range{End: len(text.Bytes)}}
	return resource.Object{Doc: &tool.Doc{Text: text}, Node: n}
}

// sourceOf returns where the value is written that a replacement has put at path.
func (p Part) sourceOf(path values.Path, value any) (resource.Object, bool) {
	for _, s := range p.sources {
		for _, n := range nodesAt(s.Node, path[len(p.steps):]) {
			// A replacement keeps the type of its target, so that "2" may become 2.
			if values.Equal(n.Value, value) || (n.Text != "" && n.Text == toText(value)) {
				return resource.Object{Doc: s.Doc, Node: n}, true
			}
		}
	}
	return resource.Object{}, false
}
