package overlay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Patch is a strategic-merge patch or a JSON patch.
type Patch struct {
	Doc    *tool.Doc
	Target any // the selector, or nil
	At     source.Span
}

// ParsePatch parses a patch that is written in a string.
func ParsePatch(text *embedded.Text) *tool.Doc {
	doc := tool.ParseDoc(text, Dialect)
	if doc.YAML.Err != nil { // In [${name}], the braces are no YAML until they are replaced.
		return tool.ParseDoc(Dialect.Mask(text), Dialect)
	}
	return doc
}

// maxDuplications limits the steps that can each double the size of an object.
const maxDuplications = 12

var (
	plugin         = &values.Cause{Name: "Kustomize plugin", Cure: "check the output of kustomize build"}
	unmatchedPatch = &values.Cause{Name: "patch of an object that is not in its kustomization", Cure: "correct its name, or list the object"}
	tooManyCopies  = &values.Cause{Name: fmt.Sprintf("kustomization that copies fields more than %d times", maxDuplications), Cure: "check the output of kustomize build"}
)

func (l level) addPatches(k resource.Object, added []Patch) {
	for _, item := range slices.Concat(tool.Items(k.Node, "patchesStrategicMerge"), tool.Items(k.Node, "patches")) {
		l.addPatch("patches", l.patchOf(k, item))
	}
	for _, p := range added {
		l.addPatch("patches", p)
	}
	// These are applied after the changes of name and namespace, as transformers are.
	for _, item := range tool.Items(k.Node, "patchesJson6902") {
		l.addPatch("transformers", l.patchOf(k, item))
	}
}

// patchOf reads an entry of a list of patches. The Doc is nil if the text cannot be read.
func (l level) patchOf(k resource.Object, item *values.Node) Patch {
	p := Patch{At: k.Span(cmp.Or(item.Child("path"), item))}
	if target := item.Child("target"); target != nil {
		p.Target = target.Value
	}
	if inline := resource.InlinePatch(item); inline != nil {
		p.Doc, p.At = ParsePatch(k.Text.Scalar(inline)), k.KeySpan(cmp.Or(item.Child("patch"), item.Parent))
		return p
	}
	if path, ok := l.locate(Listed{k.String(cmp.Or(item.Child("path"), item)), p.At}); ok {
		if text, ok := l.text(path, p.At); ok {
			p.Doc = l.parse(path, text)
		}
	}
	return p
}

var plainKind = regexp.MustCompile(`^\w+$`)

// selectsOtherKind reports whether a selector can match only objects that the tree does not have.
func (t *tree) selectsOtherKind(selector any) bool {
	found, _ := values.Get(selector, values.Keys("kind"))
	kind, _ := found.(string)
	return plainKind.MatchString(kind) && len(t.names[kind]) == 0
}

func (l level) addPatch(field string, p Patch) {
	switch {
	case l.selectsOtherKind(p.Target):
	case p.Doc == nil:
		l.hideIn(p.Target, p.At, unreadPath)
	case tool.Is(p.Doc.Root(), values.Array):
		l.addOperations(field, p)
	default:
		for _, o := range patchObjects(p) {
			l.addMergePatch(field, p, o)
		}
	}
	if p.Doc != nil && p.Doc.WhyIncomplete(p.Doc.Root()) != nil {
		l.hideIn(p.Target, p.At, p.Doc.WhyIncomplete(p.Doc.Root()))
	}
}

// patchObjects returns the documents of a strategic-merge patch. With a target, one needs no apiVersion.
func patchObjects(p Patch) []resource.Object {
	objects := resource.Objects(p.Doc)
	if len(objects) == 0 && p.Target != nil && tool.Is(p.Doc.Root(), values.Object) {
		return []resource.Object{{Doc: p.Doc, Node: p.Doc.Root()}}
	}
	return objects
}

func (l level) addMergePatch(field string, p Patch, o resource.Object) {
	if p.Target == nil && !l.isWanted(o) {
		return
	}
	// Kustomize would fail, but the object may come from a remote base or a chart, which the copy lacks.
	if p.Target == nil && !l.mayHave(o.Kind, o.Name) {
		l.notFollowed(p.At, unmatchedPatch)
		return
	}
	l.Used = append(l.Used, o.Span(o.Node))
	l.listPatch(field, p.Target, l.encode(o, l.mark(Part{Object: o})))
}

func (l level) addOperations(field string, p Patch) {
	// Kustomize reads a JSON patch as YAML 1.1.
	doc := p.Doc.With(resource.Dialect)
	var (
		operations []any
		parts      []Part
	)
	for _, n := range doc.Root().Children {
		if doc.String(n, "op") == "copy" && !l.mayDuplicate(p.At) {
			return
		}
		operations = append(operations, n.Value)
		if name := doc.String(n, "op"); name != "test" && name != "remove" && n.Child("path") != nil {
			parts = append(parts, Part{Object: resource.Object{Doc: doc, Node: n}, pointer: n.Child("path"), steps: pointerSteps(n.Child("path").Text)})
		}
	}
	l.listPatch(field, p.Target, l.toJSON(append(operations, markOperation(l.mark(parts...)))))
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pointerSteps(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = pointerEscapes.Replace(step)
	}
	return steps
}

func markOperation(mark string) values.Map {
	return values.Map{"op": "add", "path": "/" + mark, "value": ""}
}

func (l level) listPatch(field string, target any, text []byte) {
	entry := values.Map{"path": l.write(text), "target": target}
	if field == "patches" {
		l.list(field, entry)
		return
	}
	entry["apiVersion"], entry["kind"], entry["metadata"] = "builtin", "PatchTransformer", values.Map{"name": entry["path"]}
	l.list(field, l.write(l.toJSON(entry)))
}

// mayDuplicate counts a step that copies a part of an object, and reports false past the limit.
func (l level) mayDuplicate(at source.Span) bool {
	if l.duplications++; l.duplications > maxDuplications {
		l.hide(at, tooManyCopies)
	}
	return l.duplications <= maxDuplications
}

// hide records a step that is not followed, and may change any object of the kustomization.
func (l level) hide(at source.Span, cause *values.Cause) { l.hideIn(nil, at, cause) }

// hideIn is like hide for the objects that a selector matches. It may be nil.
func (l level) hideIn(selector any, at source.Span, cause *values.Cause) {
	if selector == nil {
		selector = values.Map{"name": ".*"}
	}
	mark := l.mark(Part{hidden: &hiddenStep{at, cause}})
	l.listPatch("patches", selector, l.toJSON([]any{markOperation(mark)}))
}

// addReplacements copies those that may write to an object of the tree.
func (l level) addReplacements(k resource.Object) {
	for _, item := range tool.Items(k.Node, "replacements") {
		if item.Child("path") == nil {
			l.addReplacement(resource.Object{Doc: k.Doc, Node: item})
			continue
		}
		listed := Listed{k.String(item, "path"), k.Span(item.Child("path"))}
		text, ok := l.listedText(listed)
		if !ok {
			l.hide(listed.At, unreadPath)
			continue
		}
		path, _ := l.locate(listed)
		doc := l.parse(path, text)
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
	var targets []any
	for _, target := range tool.Items(o.Node, "targets") {
		selector := target.Child("select")
		if selector == nil || l.selectsOtherKind(selector.Value) {
			continue
		}
		targets = append(targets, target.Value)
		var parts []Part
		for _, path := range tool.Items(target, "fieldPaths") {
			parts = append(parts, Part{Object: resource.Object{Doc: o.Doc, Node: target}, pointer: path, steps: strings.Split(path.Text, ".")})
		}
		l.listPatch("transformers", selector.Value, l.toJSON([]any{markOperation(l.mark(parts...))}))
	}
	from := cmp.Or(o.Field("source", "fieldPath"), "metadata.name")
	copiesString := strings.HasPrefix(from, "data.") || strings.HasPrefix(from, "metadata.name")
	if len(targets) == 0 || (!copiesString && !l.mayDuplicate(o.Span(o.Node))) {
		return
	}
	if kind := o.Field("source", "kind"); o.At("source") != nil && l.builder.kinds[kind] == "" {
		l.sourceKinds[kind] = true
	}
	replacement := values.Map{"targets": targets}
	for _, field := range []string{"source", "sourceValue"} {
		if n := o.At(field); n != nil {
			replacement[field] = n.Value
		}
	}
	l.list("replacements", replacement)
}

// metadataTransformers are the built-in transformers that change only metadata, and name no path.
var metadataTransformers = []string{"AnnotationsTransformer", "LabelTransformer", "NamespaceTransformer", "PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"}

// addPlugins reports the generators and transformers, which are never run, and the other fields that are left out.
func (l level) addPlugins(k resource.Object) {
	for _, n := range tool.Items(k.Node, "generators") {
		l.notFollowed(k.Span(n), plugin)
	}
	for _, n := range tool.Items(k.Node, "transformers") {
		if !l.addMetadataTransformers(k, n) {
			l.hide(k.Span(n), plugin)
		}
	}
	// A schema can make lists merge, and vars reach a custom resource through configurations.
	if n := k.At("openapi", "path"); n != nil {
		l.hide(k.Span(n), tool.Patch)
	}
	if n := k.At("vars"); n != nil && k.At("configurations") != nil {
		l.hide(k.KeySpan(n), tool.Patch)
	}
}

// addMetadataTransformers copies an entry of transformers, if it has no others.
func (l level) addMetadataTransformers(k resource.Object, item *values.Node) bool {
	if resource.InlinePatch(item) != nil {
		return false
	}
	path, ok := l.locate(Listed{k.String(item), k.Span(item)})
	if !ok || l.kustomizationIn(path) != "" {
		return false
	}
	text, ok := l.text(path, k.Span(item))
	if !ok {
		return false
	}
	objects := resource.Objects(l.parse(path, text))
	isOther := func(o resource.Object) bool {
		return o.Field("apiVersion") != "builtin" || !slices.Contains(metadataTransformers, o.Kind)
	}
	if slices.ContainsFunc(objects, isOther) {
		return false
	}
	for _, o := range objects {
		config, _ := values.Clone(o.Node.Value).(values.Map)
		// The metadata could name a program to run.
		config["metadata"] = values.Map{"name": o.Name}
		if o.Kind == "NamespaceTransformer" {
			config["metadata"] = values.Map{"name": o.Name, "namespace": o.Namespace}
		}
		l.list("transformers", l.write(l.toJSON(config)))
	}
	return true
}
