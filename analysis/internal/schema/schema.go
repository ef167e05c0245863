// Package schema validates values against JSON Schema as Helm does, but
// offline, and reduces the outcome to one fault for each mistake.
package schema

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

// base is the address that Helm gives a chart's schema.
const base = "file:///values.schema.json"

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	Path string // of its file; empty if it is built in
	Text []byte
	// Unresolved lists the references that could not be followed, and that accept anything.
	Unresolved []string

	root *jsonschema.Schema
}

// Options says how to compile a schema.
type Options struct {
	// Downloaded returns a remote schema that is in the cache. It may be nil.
	Downloaded func(url string) ([]byte, bool)
	// Extra enables the x-quantity keyword, which Helm does not know.
	Extra bool
}

// Compile compiles a schema, written as JSON or YAML. It opens no file and no connection.
func Compile(path string, text []byte, o Options) (s *Schema, err error) {
	defer func() {
		// Helm guards the library in the same way.
		if r := recover(); r != nil {
			s, err = nil, fmt.Errorf("%v", r)
		}
	}()
	document, err := decode(text)
	if err != nil {
		return nil, err
	}
	s = &Schema{Path: path, Text: text}
	l := &loader{schema: s, downloaded: o.Downloaded}
	l.dropUnresolved(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(l)
	if o.Extra {
		compiler.RegisterVocabulary(quantityVocabulary)
		compiler.AssertVocabs()
	}
	if err := compiler.AddResource(base, document); err != nil {
		return nil, err
	}
	if s.root, err = compiler.Compile(base); err != nil {
		return nil, errors.New(strings.ReplaceAll(strings.Join(strings.Fields(err.Error()), " "), base, ""))
	}
	return s, nil
}

// Title returns the schema's own name for what it describes.
func (s *Schema) Title() string { return s.root.Title }

func decode(text []byte) (any, error) {
	if !isJSON(text) {
		var err error
		if text, err = yaml.YAMLToJSON(text); err != nil {
			return nil, err
		}
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

func isJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// loader serves references from the download cache alone.
type loader struct {
	schema     *Schema
	downloaded func(string) ([]byte, bool)
}

func (l *loader) cached(address string) ([]byte, bool) {
	if l.downloaded == nil || !Remote(address) {
		return nil, false
	}
	return l.downloaded(address)
}

func (l *loader) Load(address string) (any, error) {
	text, ok := l.cached(address)
	if !ok {
		l.unresolved(address)
		return true, nil
	}
	document, err := decode(text)
	l.dropUnresolved(document)
	return document, err
}

func (l *loader) unresolved(address string) {
	// Helm too lets an unknown URN accept anything.
	if !strings.HasPrefix(address, "urn:") && !slices.Contains(l.schema.Unresolved, address) {
		l.schema.Unresolved = append(l.schema.Unresolved, address)
		slices.Sort(l.schema.Unresolved)
	}
}

// dropUnresolved removes references into remote documents that are not at hand.
// A stand-in for the whole document would lack the part that they point to.
func (l *loader) dropUnresolved(document any) {
	own := map[string]bool{}
	eachObject(document, func(object map[string]any) {
		id, _ := object["$id"].(string)
		own[strings.TrimSuffix(id, "#")] = true
	})
	eachObject(document, func(object map[string]any) {
		ref, _ := object["$ref"].(string)
		address, _, _ := strings.Cut(ref, "#")
		if !Remote(address) || own[address] || strings.Contains(address, "://json-schema.org/") {
			return
		}
		if _, ok := l.cached(address); !ok {
			l.unresolved(address)
			// Before draft 2019 a reference hides its siblings, so they must not start to count.
			clear(object)
		}
	})
}

func eachObject(document any, visit func(map[string]any)) {
	switch document := document.(type) {
	case map[string]any:
		visit(document)
		for _, item := range document {
			eachObject(item, visit)
		}
	case []any:
		for _, item := range document {
			eachObject(item, visit)
		}
	}
}

// Remote reports whether a reference could be downloaded.
func Remote(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

//go:embed builtin
var builtin embed.FS

// Builtin returns the text of the extra schema that is shipped for charts of this name.
func Builtin(chart string) ([]byte, bool) {
	text, err := builtin.ReadFile("builtin/" + chart + ".yaml")
	return text, err == nil
}
