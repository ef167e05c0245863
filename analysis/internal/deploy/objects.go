package deploy

import (
	"bytes"
	"cmp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// referredKind matches the kinds that a pod or a route refers to by name, and those from which an operator makes a Secret.
var referredKind = lazyregexp.New(`(?m)^kind: *["']?(\w*Secret|ConfigMap|PersistentVolumeClaim|Service|ServiceAccount|Certificate)\b`)

// objectName is the kind and name of an object that a plain manifest makes.
type objectName struct{ kind, name string }

// maxNamedDocument is the size from which a document is not parsed for its name. Such a one holds dashboards or the like.
const maxNamedDocument = 16 << 10

func holdsReferredObject(text []byte) bool {
	if !bytes.Contains(text, []byte("apiVersion:")) {
		return false
	}
	// A pattern that starts at any line is slow on a whole file.
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("kind:")) && referredKind.Match(line) {
			return true
		}
	}
	return false
}

// objectNames returns the names of the objects in the files, by kind.
func objectNames(files source.Files, records []*record) map[string][]string {
	names := map[string][]string{}
	for _, r := range records {
		if !r.hasObjects {
			continue
		}
		text, _ := files.Read(r.path) // The next scan notices a file that is gone.
		for _, o := range objectNamesIn(text) {
			names[o.kind] = append(names[o.kind], o.name)
		}
	}
	return names
}

func objectNamesIn(text []byte) (names []objectName) {
	for document := range bytes.SplitSeq(text, []byte("\n---")) {
		if len(document) > maxNamedDocument || !referredKind.Match(document) {
			continue
		}
		var o struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     struct {
				SecretName string
				Target     struct{ Name string }
			}
		}
		if yaml.Unmarshal(document, &o) != nil {
			continue
		}
		if o.Kind == "Certificate" || strings.HasSuffix(o.Kind, "Secret") {
			o.Kind = "Secret"
		}
		names = append(names, objectName{o.Kind, cmp.Or(o.Spec.SecretName, o.Spec.Target.Name, o.Metadata.Name)})
	}
	return names
}

// NamesMade returns the names of the objects of a kind that the workspace's plain manifests make. The caller must not change the result.
func (f *Finder) NamesMade(files source.Files, kind string) []string {
	return f.indexed(files).names()[kind]
}
