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
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Patch is a strategic-merge patch or a JSON patch.
type Patch struct {
	Doc    *tool.Doc // nil if the text cannot be read
	Target any       // the selector, or nil
	// At is where the patch is listed, and NameAt where its target has a name.
	At, NameAt source.Span
	options    any
}

// ParsePatch parses a patch that is written in a string.
func ParsePatch(text *embedded.Text) *tool.Doc {
	doc := tool.ParseDoc(text, dialect)
	if doc.YAML.Err != nil { // In [${name}], the braces are no YAML until they are replaced.
		return tool.ParseDoc(dialect.Mask(text), dialect)
	}
	return doc
}

func (l level) addPatches(k resource.Object, added []Patch) {
	for _, item := range slices.Concat(tool.Items(k.Node, "patchesStrategicMerge"), tool.Items(k.Node, "patches")) {
		l.addPatch("patches", l.patchOf(k.Doc, item))
	}
	for _, p := range added {
		l.addPatch("patches", p)
	}
	// These are applied after the changes of name and namespace, as transformers are.
	for _, item := range tool.Items(k.Node, "patchesJson6902") {
		l.addPatch("transformers", l.patchOf(k.Doc, item))
	}
}

// patchOf reads an entry of a list of patches.
func (l level) patchOf(doc *tool.Doc, item *values.Node) Patch {
	named := cmp.Or(item.Child("path"), item)
	p := Patch{At: doc.Span(named), Target: valueOf(item.Child("target")), options: valueOf(item.Child("options"))}
	if name := tool.At(item, "target", "name"); name != nil {
		p.NameAt = doc.Span(name)
	}
	if inline := resource.InlinePatch(item); inline != nil {
		p.Doc, p.At = ParsePatch(doc.Text.Scalar(inline)), doc.KeySpan(cmp.Or(item.Child("patch"), item.Parent))
	} else {
		p.Doc = l.listedDoc(Listed{doc.String(named), p.At})
	}
	return p
}

func valueOf(n *values.Node) any {
	if n == nil {
		return nil
	}
	return n.Value
}

var plainKind = lazyregexp.New(`^\w+$`)

// selectsOtherKind reports whether a selector can match only objects that the tree does not have.
func (t *tree) selectsOtherKind(selector any) bool {
	found, _ := values.Get(selector, values.Keys("kind"))
	kind, _ := found.(string)
	return plainKind.MatchString(kind) && len(t.names[kind]) == 0
}

func (l level) addPatch(field string, p Patch) {
	if l.selectsOtherKind(p.Target) {
		return
	}
	if p.Doc == nil {
		l.hide(p.Target, p.At, unreadPath)
		return
	}
	l.reportMisspeltTarget(p)
	if l.inspect(p.Doc); tool.Is(p.Doc.Root(), values.Array) {
		l.addOperations(field, p)
	} else {
		for _, o := range patchObjects(p) {
			l.addMergePatch(field, p, o)
		}
	}
	if cause := p.Doc.WhyIncomplete(p.Doc.Root()); cause != nil {
		l.hide(p.Target, p.At, cause)
	}
}

// reportMisspeltTarget reports a target that selects nothing, which Kustomize passes over in silence.
func (l level) reportMisspeltTarget(p Patch) {
	selector, _ := p.Target.(values.Map)
	kind, _ := selector["kind"].(string)
	name, _ := selector["name"].(string)
	if isPattern := name != regexp.QuoteMeta(name); name == "" || isPattern {
		return
	}
	// A patch that several overlays share may be for an object that only some of them have.
	if l.lacksParts || l.mayHave(kind, name) || l.reader.IsOffered(tool.Key{Kind: kind, Name: name}) {
		return
	}
	if meant := tool.Misspelt(name, l.names[kind]); meant != "" {
		l.reader.Report(finding.Finding{
			Code: finding.IgnoredValues, Severity: finding.Warning, Span: p.NameAt,
			Message: fmt.Sprintf("no %s has this name, so Kustomize skips the patch: did you mean %s?", kind, meant),
		})
	}
}

// patchObjects returns the documents of a strategic-merge patch. With a target, one needs no apiVersion.
func patchObjects(p Patch) []resource.Object {
	objects := resource.Objects(p.Doc)
	if len(objects) == 0 && p.Target != nil && tool.Is(p.Doc.Root(), values.Object) {
		o := resource.Object{Doc: p.Doc, Node: p.Doc.Root()}
		o.Kind, o.Name = o.Field("kind"), tool.RawText(o.At("metadata", "name"))
		return []resource.Object{o}
	}
	return objects
}

func (l level) addMergePatch(field string, p Patch, o resource.Object) {
	s := step{at: p.At, changes: true, selector: p.Target}
	if o.Kind == "" || o.Name == "" {
		s.message = "Kustomize refuses a patch without kind and metadata.name, although it takes any name beside a target"
	}
	if p.Target == nil {
		// The object may come from a remote base or a chart, which the copy lacks.
		isOfUnseenObject := l.lacksParts && !l.mayHave(o.Kind, o.Name)
		if !l.isWanted(o) || isOfUnseenObject {
			return
		}
		s.selector = values.Map{"kind": o.Kind, "name": regexp.QuoteMeta(o.Name)}
		s.message = "Kustomize cannot apply this patch: it takes exactly one " + o.Kind + " with the same apiVersion, name and namespace"
	}
	if l.admits(s) {
		if o.Field("$patch") == "delete" { // It leaves no object that could show its mark.
			l.Used = append(l.Used, o.Span(o.Node))
		}
		l.listPatch(field, p, l.encode(o, l.mark(Part{Object: o})))
	}
}

func (l level) addOperations(field string, p Patch) {
	// Kustomize reads a JSON patch as YAML 1.1.
	doc := p.Doc.With(resource.Dialect)
	var (
		operations []any
		parts      []Part
	)
	for _, n := range doc.Root().Children {
		name, pointer := doc.String(n, "op"), n.Child("path")
		if name == "copy" && !l.mayDuplicate(p.At) {
			return
		}
		s := step{at: doc.Span(cmp.Or(pointer, n)), changes: true, selector: p.Target}
		if doc.String(pointer) != "" && p.Target != nil {
			s.message = refusedOperations[name]
		}
		if !l.admits(s) {
			continue
		}
		operations = append(operations, n.Value)
		if name != "test" && name != "remove" && pointer != nil {
			parts = append(parts, Part{Object: resource.Object{Doc: doc, Node: n}, pointer: pointer, steps: pointerSteps(pointer.Text)})
		}
	}
	if len(operations) > 0 {
		l.listPatch(field, p, l.toJSON(append(operations, l.markOperation(parts...))))
	}
}

var refusedOperations = map[string]string{
	"add":     "Kustomize cannot apply this operation: its target lacks the map or list that it adds to",
	"replace": "Kustomize cannot apply this operation: its target has nothing to replace at this path",
	"remove":  "Kustomize cannot apply this operation: its target has nothing to remove at this path",
	"test":    "Kustomize stops here: the target does not pass this test",
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pointerSteps(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = pointerEscapes.Replace(step)
	}
	return steps
}

func (l level) listPatch(field string, p Patch, text []byte) {
	entry := values.Map{"path": l.write(text), "target": p.Target, "options": p.options}
	if field == "patches" {
		l.list(field, entry)
	} else {
		l.listTransformer("PatchTransformer", entry)
	}
}

// maxDuplications limits the steps that can each double the size of an object.
const maxDuplications = 12

var tooManyCopies = &values.Cause{Name: fmt.Sprintf("kustomization that copies maps or lists more than %d times", maxDuplications), Cure: "check the output of kustomize build"}

// mayDuplicate counts a step that copies a part of an object, and reports false past the limit.
func (l level) mayDuplicate(at source.Span) bool {
	if l.duplications++; l.duplications > maxDuplications {
		l.hide(nil, at, tooManyCopies)
	}
	return l.duplications <= maxDuplications
}
