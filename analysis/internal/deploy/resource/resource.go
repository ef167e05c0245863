// Package resource reads Kubernetes objects, for the deploy tools whose releases
// are such objects or are made from them: Argo CD, Flux and Kustomize.
package resource

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// FileNames are the patterns of the files that can hold objects.
var FileNames = []string{"*.yaml", "*.yml"}

// vaultPath is what the Argo CD Vault plugin replaces.
var vaultPath = tool.Placeholder{
	Sign: "<path:", Pattern: lazyregexp.New(`<path:[^>\n]*>`),
	Cause: &values.Cause{Name: "secret in a vault", Encrypted: true},
}

// Dialect is that of a manifest, and of the values files that one lists.
var Dialect = tool.Dialect{Placeholders: []tool.Placeholder{tool.Variable, vaultPath}}

// Kinds maps the kinds of object that a tool reads to how their apiVersion begins.
type Kinds map[string]string

// AppearIn reports, without parsing, whether a file may hold an object of one of the kinds.
func (k Kinds) AppearIn(path string, text []byte) bool {
	if IsKustomization(path) {
		return false
	}
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	isList := has("kind: List")
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if isList {
			line = bytes.TrimLeft(line, " -")
		}
		kind, ok := bytes.CutPrefix(line, []byte("kind:"))
		if !ok {
			continue
		}
		kind, _, _ = bytes.Cut(kind, []byte("#"))
		if group := k[string(bytes.Trim(kind, " \t\r\n\"'"))]; group != "" && has(group) {
			return has("apiVersion:") && has("metadata:")
		}
	}
	return false
}

// Objects returns the objects of a document that have one of the kinds.
func (k Kinds) Objects(doc *tool.Doc) []Object {
	return slices.DeleteFunc(Objects(doc), func(o Object) bool { return !k.Has(o) })
}

// Has reports whether an object has one of the kinds.
func (k Kinds) Has(o Object) bool {
	group, wanted := k[o.Kind]
	return wanted && (o.Generated || strings.HasPrefix(o.Field("apiVersion"), group))
}

// Object is a Kubernetes object, or an entry of a kustomization that makes one.
type Object struct {
	*tool.Doc
	Node *values.Node
	// Name keeps its placeholders, which references to the object repeat.
	Kind, Name, Namespace string
	Generated             bool
}

// Objects returns the objects of a document, those in a List included. For a kustomization, they are its generators.
func Objects(doc *tool.Doc) []Object {
	if IsKustomization(doc.Text.File) && doc.Text.IsWhole() {
		return Generators(doc)
	}
	var objects []Object
	for _, d := range doc.YAML.Documents {
		for _, n := range append([]*values.Node{d.Root}, tool.Items(d.Root, "items")...) {
			o := Object{Doc: doc, Node: n}
			o.Kind, o.Name, o.Namespace = o.Field("kind"), tool.RawText(o.At("metadata", "name")), o.Field("metadata", "namespace")
			if o.Kind != "" && o.Field("apiVersion") != "" {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// Key returns the key under which the object is offered.
func (o Object) Key() tool.Key { return tool.Key{Kind: o.Kind, Name: o.Name} }

// At returns the node at the given keys, or nil.
func (o Object) At(keys ...string) *values.Node { return tool.At(o.Node, keys...) }

// Field returns the text of the scalar at the given keys, or "" if it is missing or unknown.
func (o Object) Field(keys ...string) string { return o.String(o.Node, keys...) }

// Label names a part of the object for people.
func (o Object) Label(part string) string { return part + " in " + filepath.Base(o.Text.File) }

// HiddenParts returns an opaque layer if a template or a syntax error may hide parts of the object.
func (o Object) HiddenParts(at source.Span) []*release.Layer {
	if cause := o.WhyIncomplete(o.Node); cause != nil {
		return []*release.Layer{release.UnreadLayer(at, o.Label("other values"), cause)}
	}
	return nil
}
