package overlay

import (
	"slices"
	"strconv"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	plugin       = &values.Cause{Name: "Kustomize plugin", Cure: "check the output of kustomize build"}
	customSchema = &values.Cause{Name: "kustomization with an OpenAPI schema", Cure: "check the output of kustomize build"}
	vars         = &values.Cause{Name: "kustomization with vars", Cure: "write them as replacements"}
)

// addTransformers copies the built-in transformers, and records the other things that may change an object.
func (l level) addTransformers(k resource.Object) {
	for _, n := range tool.Items(k.Node, "transformers") {
		objects := l.transformersIn(k, n)
		if len(objects) == 0 {
			l.hide(nil, k.Span(n), plugin)
		}
		for _, o := range objects {
			if !l.addBuiltIn(o) {
				l.hide(nil, k.Span(n), plugin)
			}
		}
	}
	// A schema can make lists merge, and vars reach a custom resource through configurations.
	if n := k.At("openapi", "path"); n != nil {
		l.hide(nil, k.Span(n), customSchema)
	}
	if n := k.At("vars"); n != nil && k.At("configurations") != nil {
		l.hide(nil, k.KeySpan(n), vars)
	}
}

// transformersIn returns those of an entry, and none for a folder.
func (l level) transformersIn(k resource.Object, item *values.Node) []resource.Object {
	if inline := resource.InlinePatch(item); inline != nil {
		return resource.Objects(ParsePatch(k.Text.Scalar(inline)))
	}
	listed := Listed{k.String(item), k.Span(item)}
	if path, ok := l.locate(listed); ok && !l.isFolder(path) {
		if doc := l.listedDoc(listed); doc != nil {
			return resource.Objects(doc)
		}
	}
	return nil
}

// pathlessTransformers are the built-in transformers that cannot name a file.
var pathlessTransformers = []string{
	"AnnotationsTransformer", "ImageTagTransformer", "LabelTransformer", "NamespaceTransformer",
	"PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer",
}

// addBuiltIn copies a transformer, and reports false for one that is not followed.
func (l level) addBuiltIn(o resource.Object) bool {
	switch {
	case o.Field("apiVersion") != "builtin":
		return false
	case o.Kind == "PatchTransformer":
		l.addPatch("transformers", l.patchOf(o.Doc, o.Node))
	case o.Kind == "ReplacementTransformer":
		l.addReplacements(o)
	case slices.Contains(pathlessTransformers, o.Kind):
		config, _ := values.Clone(o.Node.Value).(values.Map)
		l.listTransformer(o.Kind, config)
	default:
		return false
	}
	return true
}

func (l level) listTransformer(kind string, config values.Map) {
	// The rest of the user's metadata could name a program to run.
	metadata := values.Map{"name": "t" + strconv.Itoa(len(l.copies))}
	if namespace, found := values.Get(config, values.Keys("metadata", "namespace")); found {
		metadata["namespace"] = namespace
	}
	config["apiVersion"], config["kind"], config["metadata"] = "builtin", kind, metadata
	l.list("transformers", l.write(l.toJSON(config)))
}
