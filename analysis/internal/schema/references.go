package schema

import (
	"net/url"
	"slices"
	"strings"
)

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

// Load implements [jsonschema.URLLoader]. A document that is not downloaded accepts anything.
func (l *loader) Load(address string) (any, error) {
	text, ok := l.cached(address)
	if !ok {
		l.noteUnresolved(address)
		return true, nil
	}
	document, err := decode(text)
	l.dropUnresolved(document)
	return document, err
}

func (l *loader) noteUnresolved(address string) {
	// Helm too lets an unknown URN accept anything.
	if !strings.HasPrefix(address, "urn:") && !slices.Contains(l.schema.Unresolved, address) {
		l.schema.Unresolved = append(l.schema.Unresolved, address)
		slices.Sort(l.schema.Unresolved)
	}
}

// dropUnresolved removes references into remote documents that are not downloaded.
// Loading "true" in place of such a document would fail on a pointer into it:
//
//	"$ref": "https://example.com/types.json#/definitions/port"
func (l *loader) dropUnresolved(document any) {
	embedded := map[string]bool{}
	eachObject(document, func(object map[string]any) {
		id, _ := object["$id"].(string)
		embedded[strings.TrimSuffix(id, "#")] = true
	})
	eachObject(document, func(object map[string]any) {
		ref, _ := object["$ref"].(string)
		address, _, _ := strings.Cut(ref, "#")
		isMetaSchema := strings.Contains(address, "://json-schema.org/") // the library has these
		if !Remote(address) || embedded[address] || isMetaSchema {
			return
		}
		if _, ok := l.cached(address); !ok {
			l.noteUnresolved(address)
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
