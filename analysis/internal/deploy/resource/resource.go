// Package resource reads Kubernetes objects, for the deploy tools whose releases
// are such objects or are made from them: Argo CD, Flux and Kustomize.
package resource

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// FileNames are the patterns of the files that can hold objects.
var FileNames = []string{"*.yaml", "*.yml"}

var (
	// placeholder matches what Flux, envsubst and the Argo CD Vault plugin replace.
	placeholder = regexp.MustCompile(tool.Variable.String() + `|<path:[^>\n]*>`)
	// Dialect is that of a manifest, and of the values files that one lists.
	Dialect = tool.Dialect{Placeholder: placeholder}
)

// Kinds maps the kinds of object that a tool reads to how their apiVersion begins.
type Kinds map[string]string

// AppearIn reports, without parsing, whether a file may hold an object of one of the kinds.
func (k Kinds) AppearIn(path string, text []byte) bool {
	if IsKustomization(path) {
		return false
	}
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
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
	return slices.DeleteFunc(Objects(doc), func(o Object) bool {
		group, wanted := k[o.Kind]
		inGroup := o.Generated || strings.HasPrefix(o.Field("apiVersion"), group)
		return !wanted || !inGroup
	})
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
			o.Kind, o.Name, o.Namespace = o.Field("kind"), RawText(o.At("metadata", "name")), o.Field("metadata", "namespace")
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

// IsIncomplete reports whether parts of the object may be hidden by a template or a syntax error.
func (o Object) IsIncomplete() bool { return o.HasTemplatedLines(o.Node) || o.YAML.Err != nil }

// RawText returns a scalar as it is written, with its placeholders. n may be nil.
func RawText(n *values.Node) string {
	if n == nil {
		return ""
	}
	return n.Text
}
