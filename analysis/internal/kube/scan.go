package kube

import (
	"bytes"
	"iter"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ScanCRDs finds the CRDs in a YAML stream, also inside a List, and labels them
// with source. Charts carry megabytes of CRDs and use few, so it parses no
// schema. The CRDs keep text, which the caller must not change.
func ScanCRDs(text []byte, source string) []*CRD {
	var crds []*CRD
	for doc := range documents(text) {
		if !bytes.Contains(doc, []byte(crdKind)) {
			continue
		}
		for path, obj := range crdsIn(decodeWithout(doc, isSchema), nil) {
			crd := &CRD{Group: textAt(obj, "spec", "group"), Kind: textAt(obj, "spec", "names", "kind"), Source: source, text: doc, at: path}
			if crd.Group != "" && crd.Kind != "" {
				crds = append(crds, crd)
			}
		}
	}
	return crds
}

// crdsIn yields obj if it is a CRD, or the CRDs that it lists.
func crdsIn(obj values.Map, at values.Path) iter.Seq2[values.Path, values.Map] {
	return func(yield func(values.Path, values.Map) bool) {
		if isCRD(kindOf(obj)) {
			yield(at, obj)
			return
		}
		items, _ := listItems(obj)
		for i, item := range items {
			inner, _ := item.(values.Map)
			for path, crd := range crdsIn(inner, at.Child("items", i)) {
				if !yield(path, crd) {
					return
				}
			}
		}
	}
}

func textAt(obj values.Map, keys ...string) string {
	v, _ := values.Get(obj, values.Keys(keys...))
	text, _ := v.(string)
	return text
}

// documents splits a YAML stream before each document marker.
func documents(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, end := 0, 0
		for line := range bytes.Lines(text) {
			if rest, ok := bytes.CutPrefix(line, []byte("---")); ok && (len(rest) == 0 || rest[0] <= ' ') {
				if !yield(text[start:end]) {
					return
				}
				start = end
			}
			end += len(line)
		}
		yield(text[start:])
	}
}

// A keyFilter picks entries of a YAML block by their key and the rest of its line.
type keyFilter func(key, rest []byte) bool

func isSchema(key, rest []byte) bool { return string(key) == "openAPIV3Schema" && len(rest) == 0 }

// isDescription picks a description that is text. It leaves alone a property of that name:
//
//	properties:
//	  description:
//	    type: string
func isDescription(key, rest []byte) bool {
	return string(key) == "description" && len(rest) > 0 && !bytes.ContainsAny(rest[:1], "{&*#!")
}

// decodeWithout parses a document, but saves the cost of the entries that drop
// picks by giving them the value "-". It returns nil if the document is broken.
func decodeWithout(doc []byte, drop keyFilter) values.Map {
	var kept []byte
	droppedIndent := -1 // of the key whose lines are being skipped
	for line := range bytes.Lines(doc) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if droppedIndent >= 0 && (indent > droppedIndent || isBlankOrComment(content)) {
			continue
		}
		droppedIndent = -1
		if key, rest, ok := bytes.Cut(content, []byte(":")); ok && drop(key, bytes.TrimSpace(rest)) {
			kept = append(append(kept, line[:indent+len(key)]...), ": '-'\n"...)
			droppedIndent = indent
			continue
		}
		kept = append(kept, line...)
	}
	obj, err := Decode(kept)
	if err != nil { // an anchor or part of a flow collection may have gone
		obj, _ = Decode(doc)
	}
	return obj
}

func isBlankOrComment(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0 || bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("#"))
}
