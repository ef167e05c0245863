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
			crd := &CRD{Names: namesIn(obj), Source: source, text: doc, place: path}
			crd.define = func(version string, documented bool) *definition { return definitionIn(doc, path, version, documented) }
			if crd.Group != "" && crd.Kind != "" {
				crds = append(crds, crd)
			}
		}
	}
	return crds
}

// Varies ends each line that a template's values may change, in the text for [ScanTemplatedCRDs].
const Varies = "\x00"

// ScanTemplatedCRDs is like [ScanCRDs] for a template without its actions. It leaves out a CRD whose schema varies.
func ScanTemplatedCRDs(text []byte, source string) (crds []*CRD) {
	mark := []byte(Varies)
	for doc := range documents(text) {
		if bytes.Count(withoutEntries(doc, holdsSchema), mark) == bytes.Count(doc, mark) {
			crds = append(crds, ScanCRDs(bytes.ReplaceAll(withoutEntries(doc, isOftenTemplated), mark, nil), source)...)
		}
	}
	return crds
}

func namesIn(crd values.Map) Names {
	names := Names{Group: textAt(crd, "spec", "group"), Kind: textAt(crd, "spec", "names", "kind")}
	listed, _ := values.Get(crd, values.Keys("spec", "versions"))
	entries, _ := listed.([]any)
	for _, entry := range entries {
		entry, _ := entry.(values.Map)
		names.Versions = append(names.Versions, textAt(entry, "name"))
		if entry["served"] == false {
			names.unserved = append(names.unserved, textAt(entry, "name"))
		}
	}
	if len(entries) == 0 {
		names.Versions = []string{textAt(crd, "spec", "version")}
	}
	return names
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

// A keyFilter picks entries of a YAML block by their indent, their key and the rest of its line.
type keyFilter func(indent int, key, rest []byte) bool

// isOftenTemplated picks the parts of a CRD that judge no object, and that are seldom valid YAML without their actions.
func isOftenTemplated(indent int, key, _ []byte) bool {
	const maxSpecIndent = 4 // the keys of a schema lie deeper
	switch string(key) {
	case "metadata":
		return indent == 0
	case "conversion":
		return indent <= maxSpecIndent
	}
	return false
}

func isSchema(_ int, key, rest []byte) bool {
	return string(key) == "openAPIV3Schema" && len(rest) == 0
}

// holdsSchema picks a schema in any style of writing.
func holdsSchema(_ int, key, rest []byte) bool {
	return string(key) == "openAPIV3Schema" || bytes.Contains(rest, []byte("openAPIV3Schema"))
}

// isDescription picks a description that is text. It leaves alone a property of that name:
//
//	properties:
//	  description:
//	    type: string
func isDescription(_ int, key, rest []byte) bool {
	return string(key) == "description" && len(rest) > 0 && !bytes.ContainsAny(rest[:1], "{&*#!")
}

// decodeWithout parses a document, but saves the cost of the entries that drop
// picks by giving them the value "-". It returns nil if the document is broken.
func decodeWithout(doc []byte, drop keyFilter) values.Map {
	obj, err := Decode(withoutEntries(doc, drop))
	if err != nil { // an anchor or part of a flow collection may have gone
		obj, _ = Decode(doc)
	}
	return obj
}

// withoutEntries returns a document in which the entries that drop picks have the value "-".
func withoutEntries(doc []byte, drop keyFilter) (kept []byte) {
	droppedIndent := -1 // of the key whose lines are being skipped
	for line := range bytes.Lines(doc) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if droppedIndent >= 0 && (indent > droppedIndent || isBlankOrComment(content)) {
			continue
		}
		droppedIndent = -1
		if key, rest, ok := bytes.Cut(content, []byte(":")); ok && drop(indent, key, bytes.TrimSpace(rest)) {
			kept = append(append(kept, line[:indent+len(key)]...), ": '-'\n"...)
			droppedIndent = indent
			continue
		}
		kept = append(kept, line...)
	}
	return kept
}

func isBlankOrComment(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0 || bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("#"))
}
